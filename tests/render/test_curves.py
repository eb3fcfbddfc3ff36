"""`report.curves`, and the counts under the curves. Times and heights are those of Gehan's published table."""

from io import BytesIO

import numpy as np
import pytest
import yaml
from PIL import Image

from support import EXAMPLES, analyse, public_data
from survreport.errors import InputError
from survreport.render.compose import compose
from survreport.render.drawing.canvas import Canvas
from survreport.render.drawing.painting import paint
from survreport.render.own_files import OwnFiles

GEHAN = yaml.safe_load((EXAMPLES / "trial-small.yaml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def main_figure(run_info):
    def drawn(study=GEHAN, frame=None, **curves):
        results = analyse(study | {"report": {"curves": curves}}, public_data("gehan") if frame is None else frame)
        return compose(results, run_info, OwnFiles()).figures[0]

    return drawn


def plot_of(figure):
    return figure.redraw.args[0]


def line_of(figure, name):
    """The texts on the lines that begin with this name."""
    texts = figure.picture.texts
    rows = [text.y for text in texts if text.text == name]
    return [[text.text for text in texts if text.y == y and text.text != name] for y in rows]


def test_a_curve_stops_where_censoring_leaves_few_and_an_uncensored_one_runs_to_zero(main_figure):
    figure = main_figure()
    placebo, treated = plot_of(figure).panel.series
    # The five longest times under 6-MP are 25+, 32+, 32+, 34+ and 35+.
    assert (placebo.x[-1], placebo.y[-1], treated.x[-1]) == (23, 0, 25)
    assert "fewer than 5 are at risk, unless no one in the group was censored" in str(figure.caption)
    whole = main_figure(fewest_at_risk=1)
    assert plot_of(whole).panel.series[1].x[-1] == 35
    assert "stop" not in str(whole.caption)


def test_each_setting_is_honoured(main_figure, text_faults):
    figure = main_figure(
        censor_marks=True,
        bands=False,
        direction="up",
        x_limits=[0, "147 days"],
        x_ticks=[0, 7, 14, 21],
        y_limits=[0, 0.6],
        y_ticks=[0, 0.3, 0.6],
        colours=["black", "#AA0000"],
    )
    plot, shapes = plot_of(figure), figure.picture.shapes
    placebo, treated, _, marks = plot.panel.series
    assert (plot.x.low, plot.x.high, list(plot.y.ticks.values())) == (0, 21, ["0%", "30%", "60%"])
    assert line_of(figure, "At risk") == [["21", "12", "4", "2"], ["21", "17", "11", "7"]]
    assert marks.x == (6, 9, 10, 11, 17, 19, 20)
    assert marks.y[0] == pytest.approx(3 / 21, abs=1e-5)
    # Placebo passes 60% at 8 weeks, and leaves the plot there.
    assert (placebo.x[-1], treated.x[-1]) == (8, 21)
    assert treated.y[-1] == pytest.approx(1 - 0.627, abs=1e-3)
    assert "area" not in {shape.kind for shape in shapes}
    assert {shape.pen.colour for shape in shapes if shape.pen.width == 1.25} == {"#000000", "#aa0000"}
    assert str(figure.caption).startswith("Cumulative incidence of relapse (one minus Kaplan–Meier)")
    assert "Shading" not in str(figure.caption)
    assert list(text_faults(figure.picture)) == []


def test_limits_that_hold_no_curve_give_an_empty_plot(main_figure):
    assert paint(main_figure(x_limits=[100, 200], y_limits=[0.99, 0.995], censor_marks=True).picture, "svg")


@pytest.mark.parametrize(
    ("curves", "message"),
    [
        ({"y_limits": [0, 100]}, "Write 50% as 0.5"),
        ({"x_limits": [10, 0]}, "a greater upper one"),
        ({"x_limits": [0, 10], "x_ticks": [20]}, "outside `x_limits`"),
        ({"colours": ['red" onload="x']}, "a colour's name"),
    ],
)
def test_a_setting_that_cannot_be_drawn_is_refused(main_figure, curves, message):
    with pytest.raises(InputError, match=message):
        main_figure(**curves)


def test_an_incidence_with_competing_events_cannot_be_turned_into_survival():
    study = yaml.safe_load((EXAMPLES / "competing-risks.yaml").read_text(encoding="utf-8"))
    with pytest.raises(InputError, match="no survival"):
        analyse(study | {"report": {"curves": {"direction": "down"}}})


def test_standardised_curves_count_those_at_risk_among_the_rows_of_their_model(main_figure):
    frame = public_data("veteran")
    frame["karno"] = np.where(frame.index % 3, frame.karno, np.nan)
    study = {
        "type": "exposure-effect",
        "outcome": {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]},
        "variables": {"trt": {"type": "categorical", "levels": [1, 2]}, "karno": {"type": "continuous"}},
        "exposure": "trt",
        "forced": ["karno"],
    }
    figure = main_figure(study, frame, x_ticks=[0, 100], direction="up")
    assert str(figure.caption).startswith("Standardised cumulative incidence")
    known = frame.dropna()
    expected = [[str(((known.trt == arm) & (known.time >= time)).sum()) for time in (0, 100)] for arm in (1, 2)]
    assert line_of(figure, "At risk") == expected


def test_right_to_left_labels_read_from_the_right():
    """A tall alef and then a low beh: the tall letter must be the rightmost."""
    canvas = Canvas(40, 80)
    canvas.text(40, 20, "اب", "center", size=24)
    ink = np.array(Image.open(BytesIO(paint(canvas, "png"))).convert("L")) < 128
    top_row, columns = ink[ink.any(axis=1)][0], np.flatnonzero(ink.any(axis=0))
    assert np.flatnonzero(top_row).min() > columns.min() + 0.7 * np.ptp(columns)
    # As outlines, since the PDF would set text letter by letter from the left.
    assert b"<text" not in paint(canvas, "svg")
