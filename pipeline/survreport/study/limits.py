"""Sizes past which input is refused. Each is well above real use."""

STUDY_BYTES = 1_000_000
STUDY_DEPTH = 12
MATRIX_STUDIES = 1_000
ANALYSES = 50
PERIOD_CUTS = 3
EXTRAPOLATED_TIMES = 100
DECLARED_LOOKS = 100
FILE_BYTES = 2_000_000_000
ROWS = 10_000_000
COLUMNS = 60_000
SHEET_CELLS = 50_000_000
HEADER_LINES = 100
LEVELS = 100
STRATA = 100_000
PARAMETERS = 500
STATES = 50
CANDIDATES = 50_000
COMPARED = 5
THRESHOLDS = 10
REPORT_TIMES = 50
RESAMPLES = 10_000
FORMULA_CHARACTERS = 2_000
FORMULA_DEPTH = 100
FORMULA_POWER = 100
MAGNITUDE = 1e30

# Of more candidates than the first number, a penalised study describes only the leading ones, up to the second.
DESCRIBED, LEADING = 16, 8

# Outside private/, no label, cell, bin or step of a curve rests on fewer subjects than this.
FEWEST_SUBJECTS = 5
# Declared models, in the main table of a cohort study.
MODELS = 12
