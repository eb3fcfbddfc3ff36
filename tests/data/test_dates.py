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
    assert "1 of 1 censored rows have no follow-up time" in refusal(times, tmp_path, *spans)


@pytest.mark.parametrize(("censored", "events", "analysed"), [(9, 0, None), (5, 1, None), (1, 0, 19), (5, 4, 11)])
def test_missing_times_must_not_fall_on_the_censored_alone(tmp_path, censored, events, analysed):
    lines = [f"c{n},{'AB'[n % 2]},50,{'' if n < censored else 9},0" for n in range(10)]
    lines += [f"e{n},{'AB'[n % 2]},50,{'' if n < events else 9},1" for n in range(10)]
    content = "\n".join(["id,arm,age,time,status", *lines])
    if analysed:
        assert len(cohort(tmp_path, content)) == analysed
    else:
        assert f"{censored} of 10 censored rows have no follow-up time" in refusal(cohort, tmp_path, content)


@pytest.mark.parametrize(
    ("start", "end", "stand_in", "listed", "spelling"),
    [
        ("2020-01-13", "2020-01-23", "2099-12-31 00:00:00", "2099-12-31", None),
        ("2020-01-13", "2020-01-23", "2099-12-31", "31/12/2099", None),
        ("13/01/2020", "23/01/2020", "12/31/2099", "2099-12-31", None),
        ("13/01/2020", "23/01/2020", "01/02/2099", "2099-02-01", None),
        ("13/01/2020", "23/01/2020", "01/02/2099", "2099-02-01", "%d/%m/%Y"),
        ("2020-01-13", "2020-01-23", "2099-12-31", "2099-12-31", "excel"),
        (43843, 43853, 73050, "2099-12-31", "excel"),
        (43843, 43853, 1, "1900-01-01", "excel"),
    ],
)
def test_a_stand_in_date_is_missing_in_any_spelling(tmp_path, start, end, stand_in, listed, spelling):
    content = rows((start, end), (start, end), (start, stand_in))
    found = cohort(tmp_path, content, outcome=DATED | {"date_format": spelling}, data={"missing": [listed]})
    assert (found.time.tolist(), steps(found)) == ([10, 10], [("missing_time", 1)])


def with_day(start, *days):
    lines = [f"{n},{'AB'[n]},50,{start},{start + 100 * (n + 1)},{1 - n},{day}\n" for n, day in enumerate(days)]
    return "id,arm,age,start,end,status,day\n" + "".join(lines)


@pytest.mark.parametrize("days", [(10, 30), (21925, 21945), (20200111, 20200131), ("11JAN2020", "31JAN2020")])
def test_beside_day_numbers_a_time_is_told_from_a_date(tmp_path, days):
    content, outcome = with_day(21915, *days), DATED | {"date_format": "sas"}
    assert cohort(tmp_path, content, outcome=outcome | {"entry": "day"}).entry.tolist() == [10, 30]
    updates = [{"path": "data.csv", "time": "day", "indicator": "treated"}]
    variables = {"treated": {"type": "categorical", "levels": [0, 1]}}
    found = cohort(tmp_path, content, outcome=outcome, data={"updates": updates}, variables=variables)
    assert found.time.tolist() == [10, 30, 100, 200]


def test_numbers_that_fit_as_times_and_as_dates_are_refused(tmp_path):
    said = refusal(cohort, tmp_path, with_day(20, 30, 50), outcome=DATED | {"date_format": "sas", "entry": "day"})
    assert "column 'day' has '30', '50': these could be days since the start or sas day numbers" in said


def test_keep_reads_written_dates_beside_day_numbers(tmp_path):
    content = with_day(21915, 20200301, 20200302) + "2,A,50,21915,21920,1,20200229\n"
    keep = [{"column": "day", "min": "2020-03-01"}]
    found = cohort(tmp_path, content, outcome=DATED | {"date_format": "sas"}, data={"keep": keep})
    assert found.time.tolist() == [100, 200]


def test_follow_up_dates_settle_the_order_for_keep(tmp_path):
    spans = [("01/02/2020", "21/02/2020"), ("01/03/2020", "11/03/2020"), ("01/04/2020", "03/04/2020")]
    found = cohort(tmp_path, rows(*spans), outcome=DATED, data={"keep": [{"column": "start", "min": "2020-03-01"}]})
    assert found.time.tolist() == [2, 10]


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
