# Short phrases for labels, axes and legends. They may hold {unit}, {one_unit}, {outcome} and, on axes, {term}.

outline:
  section: Section
  appendix: Appendix
  table: Table
  figure: Figure
  omitted: the saved results
  or: "; or "
  answer: Summary page
  contents: Contents
  run: Run
  page: Page
  of: of
  draft: DRAFT

screen:
  index: All runs of this study
  compared: The run that this one is compared with
  enlarge: Enlarge
  scrolls: Scroll sideways for more →

# Around a table or figure that stands alone.
exhibits:
  protocol: "Protocol {protocol}: {title}"
  population: "Population: {population}"
  unnamed_population: subjects analysed
  cutoff: "Data cut-off: {cutoff}"
  unstated_cutoff: not stated
  source: "Source: {sources}."
  program: survreport {version}, run {run}
  continued: (continued)

units:
  minutes: minute
  hours: hour
  days: day
  weeks: week
  months: month
  years: year

contrasts:
  levels: "{level} vs {reference}"
  step: per {size}
  doubling: per doubling
  fold: per {size}-fold increase
  unit: unit
  units: units

periods:
  early: Early
  late: Late

quartile_groups:
  lowest: ≤ {high}
  between: "> {low} to {high}"
  highest: "> {low}"

levels:
  q25: lower quartile
  q50: median
  declared: reference value
  q75: upper quartile

# How an axis is scaled: as time, as a rate or count from zero, as a proportion, or as survival from 0 to 100%.
axis_kinds:
  time: time
  survival: survival
  incidence: proportion
  competing_incidence: proportion
  hazard: rate
  subjects: count
  mean_count: count

axes:
  time: Time ({unit})
  landmark_time: Time from the landmark ({unit})
  log_time: Time ({unit}, log scale)
  term: "{term}"
  survival: Event-free
  alive: Survival
  incidence: Cumulative incidence
  competing_incidence: Cumulative incidence
  mean_count: Mean number of events
  cumulative_hazard: Cumulative hazard
  hazard: Events per 100 person-{unit}
  log_log: log(−log S)
  log_cumulative_hazard: Log cumulative hazard
  subjects: Subjects

# Where events recur.
rate_axes:
  cumulative_hazard: Cumulative rate
  log_cumulative_hazard: Log cumulative rate
  schoenfeld: Log rate ratio

roles:
  event: With the event
  competing: With a competing event
  censored: Censored
  some_events: With at least one event
  no_event: Without the event

study_types:
  rct: Randomised trial
  exposure-effect: Exposure-effect study
  association: Association study
  prediction: Prediction study
  description: Descriptive study

tests:
  logrank: log-rank test
  wald: Wald test
  robust_wald: robust Wald test
  peto: Peto–Peto test
  stratified: stratified log-rank test
  gray: Gray’s test
  gray_stratified: Gray’s stratified test
  gray_robust: robust score test of incidence
  gray_robust_stratified: stratified robust score test of incidence
  robust_score: robust score test
  stratified_robust_score: stratified robust score test

# Fitted only for comparison, so without an entry in study/families.py.
families:
  generalised_gamma: generalised gamma

exclusions:
  other_endpoint: Rows of other endpoints
  keep: Did not meet the rule on {about}
  repeated_row: Repeated rows of a subject
  after_cutoff: Entered after the data cut-off
  after_horizon: Began after the end of the chosen follow-up
  missing_time: Follow-up time unknown
  missing_status: Outcome unknown
  missing_cluster: Cluster unknown
  zero_length: No time under observation
  zero_weight: Weight of zero
  not_at_landmark: Not at risk at the landmark
  missing_focus: "{about} unknown"

unknowns:
  missing_time: the follow-up time
  missing_status: the outcome
  missing_cluster: the cluster
  missing_focus: "{about}"

pango:
  missing: The PDF needs the Pango library, which is not installed.
  linux: >-
    Install it with `sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu)
    or `sudo dnf install pango` (Fedora, Red Hat), and run again.
  darwin: >-
    Install it with `brew install pango`, set `DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib`, and run again.
  win32: >-
    Install MSYS2 (msys2.org), enter `pacman -S mingw-w64-ucrt-x86_64-pango` in its shell, and run again.

faults:
  template: "report.templates: {where} cannot be rendered: {error}. Mend your template, or remove it."
  stray: "report.templates: {found} would replace nothing. The folder may hold: {known}."
  stray_macro: "report.templates: {where} has the macro {found}, which would replace nothing. Begin it as one of: {known}."
  bars: "report.templates: in {where}, the macro {found} needs {bars} bars (|), as the built-in one has. Write any other as &#124;."
  stray_import: >-
    report.templates: {where} uses {found}, but a section can import only macros.html. To change a built-in section's
    sentences, put their macros in a file under wording/ instead.
  outside_file: "report.templates: a template names a file or address ({error}). Embed it as a data: URL instead."
  no_exhibit: "report.numbering.fixed: this report has no {found}. Remove it, or give one of: {known}."
  logo: "report.logo: the file is not a PNG or JPEG image. Save it as one."

data_notes:
  unmatched_join: "Rows with no match in {about}: {rows}."
  missing_in_keep: "The exclusions include rows with no value of {about} ({rows})."
  censored_at_cutoff: "Rows censored at the cut-off: {rows}."
  unused_updates: "Rows of {about} that were not used: {rows}."
  rows_added: "Splitting follow-up where a value changes raised the number of rows by {rows}."
  rows_merged: "Rows merged at the landmark: {rows}."
  empty_level: "{about} has no subjects at the level {level}."
  no_role: "{about} is described, but is in no model."

other_tests:
  logrank: Without stratification, the log-rank test
  stratified: The stratified log-rank test
  robust_score: Without stratification, the robust score test
  peto: The Peto–Peto test, which gives early events more weight,
  gray: Gray’s test, which compares the cumulative incidences,
  gray_stratified: Gray’s stratified test, which compares the cumulative incidences,
  gray_robust: The robust score test of the cumulative incidences
  gray_robust_stratified: The stratified robust score test of the cumulative incidences

log_log:
  parallel: no clear drift
  crossing: crossing
  converging: converging
  diverging: diverging
  undetermined: too few events

# {curves} are the log cumulative hazards, or the rates of recurrent events.
log_log_sentences:
  parallel: The gap between the {curves} shows no clear drift from early to late
  crossing: The {curves} cross, which speaks against proportional hazards
  converging: The {curves} converge, which speaks against proportional hazards
  diverging: The {curves} diverge, which speaks against proportional hazards
  undetermined: There are too few events to judge proportional hazards by plot
