from datetime import date, timedelta

import pytest

from inputs import cohort, notes, refusal, steps

DATED = {"time": None, "start": "start", "end": "end"}


def rows(*spans):
    lines = [f'{n},{"AB"[n % 2]},50,"{start}","{end}",{int(n != 1)}\n' for n, (start, end) in enumerate(spans)]
    return "id,arm,age,start,end,status\n" + "".join(lines)


def times(folder, *spans, **outcome):
    return cohort(folder, rows(*spans), outcome=DATED | outcome).time.tolist()


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y", "%d%b%Y"),
        *("%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%A, %B %dth, %Y", "%Y-%m-%d 00:00:00", "%Y-%m-%dT00:00:00+01:00"),
        *("%d%b%Y:00:00:00", "%m/%d/%Y 12:00 AM"),
    ],
)
def test_each_spelling_gives_the_same_days(tmp_path, spelling):
    start = date(1999, 12, 4)
    spans = [(start.strftime(spelling), (start + timedelta(days)).strftime(spelling)) for days in (0, 20, 90)]
    assert times(tmp_path, *spans) == [0, 20, 90]


def test_dates_that_read_either_way_need_a_format(tmp_path):
    spans = [("01/02/2020", "01/03/2020"), ("01/02/2020", "02/03/2020")]
    assert "column 'start' has '01/02/2020'" in refusal(times, tmp_path, *spans)
    assert times(tmp_path, *spans, date_format="%d/%m/%Y") == [29, 30]
    assert times(tmp_path, *spans, date_format="%m/%d/%Y") == [1, 32]


@pytest.mark.parametrize(
    ("span", "said"),
    [
        (("01/01/2020", "01/25/2020"), "another order"),
        (("01/01/2020", "31/02/2020"), "this is not a date"),
        (("01/01/2020", "March 2020"), "this is not a date"),
        (("01/01/2020", "43900"), "`excel`"),
        (("15/01/2020", "14/01/2020"), "before the date in 'start'"),
        (("15/01/2020", "31/12/9999"), "stand-in date"),
        (("15/01/1960", "15/01/65"), "two centuries"),
    ],
)
def test_a_doubtful_date_is_refused_with_its_line(tmp_path, span, said):
    message = refusal(times, tmp_path, ("13/01/2020", "14/01/2020"), ("13/01/2020", "15/01/2020"), span)
    assert said in message
    assert "line 4" in message


@pytest.mark.parametrize(("program", "new_year"), [("excel", 43831), ("sas", 21915), ("stata", 21915)])
def test_day_numbers(tmp_path, program, new_year):
    spans = [(new_year, new_year + 5), (new_year, new_year + 50)]
    assert times(tmp_path, *spans, date_format=program, cutoff="2020-01-11") == [5, 10]


def test_months_and_years_have_their_mean_length(tmp_path):
    spans = [("2020-01-01", "2024-01-01")] * 2
    assert times(tmp_path, *spans, unit="years") == [4, 4]
    assert times(tmp_path, *spans, unit="months") == [48, 48]


def test_times_of_day_count_only_if_both_ends_have_them(tmp_path):
    assert times(tmp_path, *[("2020-01-01 06:00", "2020-01-01 18:00")] * 2) == [0.5, 0.5]
    assert times(tmp_path, *[("2020-01-01 06:00", "2020-01-01")] * 2) == [0, 0]


def test_the_cutoff_censors_and_excludes(tmp_path):
    spans = [
        ("2020-01-01", "2020-01-31"),
        ("2020-01-01", "2020-01-05"),
        ("2020-01-11", "2020-02-01"),
        ("2020-02-01", "2020-03-01"),
    ]
    found = cohort(tmp_path, rows(*spans), outcome=DATED | {"cutoff": "31 Jan 2020"})
    assert (found.time.tolist(), found.cause.tolist()) == ([4, 20, 30], [0, 0, 1])
    assert (steps(found), notes(found)) == ([("after_cutoff", 1)], [("censored_at_cutoff", 1)])


def test_entry_may_be_a_date(tmp_path):
    content = "id,arm,age,start,in,end,status\n"
    content += "1,A,5,2020-01-01,2020-01-03,2020-01-09,1\n2,B,5,2020-01-01,2020-01-01,2020-01-21,0\n"
    assert cohort(tmp_path, content, outcome=DATED | {"entry": "in"}).entry.tolist() == [2, 0]


def test_censored_rows_with_no_end_date_are_not_just_dropped(tmp_path):
    spans = [("2020-01-01", "2020-01-31"), ("2020-01-01", ""), ("2020-01-01", "2020-01-31")]
    assert "no censored row has a time or end date" in refusal(times, tmp_path, *spans)


def test_keep_takes_dates(tmp_path):
    spans = [("13/01/2020", "14/01/2020"), ("14/01/2020", "16/01/2020"), ("15/01/2020", "18/01/2020")]
    found = cohort(tmp_path, rows(*spans), outcome=DATED, data={"keep": [{"column": "start", "max": "2020-01-14"}]})
    assert found.time.tolist() == [1, 2]


def test_dates_that_a_spreadsheet_half_converted_are_refused(tmp_path):
    # Day-first dates opened month-first: 03/02/2020 has become the cell 2020-03-02.
    spans = [(f"2020-0{day}-0{day - 1}", "25/12/2021") for day in range(2, 8)]
    assert len(times(tmp_path, *spans)) == 6
    said = refusal(times, tmp_path, *spans, ("13/02/2020", "25/12/2021"))
    assert "line 8: column 'start'" in said and "swapped" in said
    assert len(times(tmp_path, *spans, ("13/02/2020", "25/12/2021"), ("2020-02-14", "25/12/2021"))) == 8
