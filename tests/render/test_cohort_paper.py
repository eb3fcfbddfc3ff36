"""What a cohort paper's tables and page one say."""

import numpy as np
import pandas as pd

from support import analyse


def test_page_one_says_where_a_curve_is_raised_against_its_reference(page_of, text_of):
    random = np.random.default_rng(1)
    dose = random.uniform(0, 10, 600)
    rows = pd.DataFrame({"dose": dose, "time": random.exponential(np.exp(-0.4 * np.maximum(dose - 5, 0))), "died": 1})
    study = {
        "type": "exposure-effect",
        "outcome": {"label": "Death", "time": "time", "unit": "years", "status": "died", "event": [1], "censored": [0]},
        "variables": {"dose": {"type": "continuous", "unit": "mg", "spline": 4, "reference": 2}},
        "exposure": "dose",
    }
    said = text_of(page_of(analyse(study, rows)).body)
    assert "Against 2 mg, the hazard was clearly higher from" in said
    assert "mg upwards. There was evidence of a departure from a straight line" in said
    assert "Each quartile is compared with the reference value (2)" in said


def test_the_main_table_has_rates_models_and_tests(example, page_of, text_of):
    page = page_of(example("survey"))
    [table] = page.xpath("//*[@id='table-main']")
    rows = [text_of(row) for row in table.xpath(".//tr")]
    assert rows[0].endswith("Crude Model 1 Model 2")
    # The counts are the file's own.
    assert rows[1].startswith("Inactive 316/873")
    assert [row.split(" <")[0] for row in rows[-2:]] == ["p, overall", "p for trend"]
    assert "Model 2 adds smoking and body mass index to Model 1." in text_of(page.body)
