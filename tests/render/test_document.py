"""Text, its labels and its references, apart from any study."""

import pytest

from survreport.render.document import (
    Absent,
    Document,
    Label,
    Paragraph,
    Remark,
    Section,
    Text,
    outline,
    ref,
    row,
    see,
    strong,
    table,
    text,
)
from survreport.render.document.reading import read_text
from survreport.render.outcome import is_death, within_sentence
from survreport.study.report import Numbering

AGE = Label("Age", "age")


def completed(*blocks):
    outline.complete(
        Document("Title", Text(), Text(), b"", [], [Section("one", text("One"), list(blocks))]), Numbering()
    )
    return blocks


def test_text_is_the_same_after_passing_through_a_template():
    source = text('<b> & "x" ', strong("a ", AGE), Absent("not reached", 'a "reason"'), see("a", "b"), ref("c"))
    assert read_text(source.__html__()) == source


def test_references_name_what_exists_and_drop_the_rest():
    paragraph, *_ = completed(
        Paragraph(text("A", see("gone", "second", "one"), ", b", see("gone"), ", ", Remark(ref("gone"), "c"))),
        table("first", text("First."), ["x"], [row("y")]),
        table("second", text("Second."), ["x"], [row("y")]),
    )
    assert str(paragraph.text) == "A (Table 2, Section 1), b, c"


def test_a_table_lists_each_reason_for_a_missing_number_once():
    cells = [Absent("not estimable", why) for why in ("no events", "one group", "no events")]
    (explained,) = completed(table("t", text("T."), ["", "", "", ""], [row("x", *cells)], "A note."))
    assert str(explained.note) == "A note. Not estimable: no events; or one group."


def test_a_label_keeps_its_capital_only_where_it_opens_a_sentence():
    (paragraph,) = completed(Paragraph(text(strong(AGE, " kept:"), " with ", AGE, ". ", AGE, " stays.")))
    assert paragraph.text.__html__() == "<strong>Age kept:</strong> with age. Age stays."


@pytest.mark.parametrize("label", ["Age", "Follow-up visits", "Tumour size (Longest)", "Serum LDH", "Œdema"])
def test_common_words_go_into_lower_case(label):
    assert within_sentence(label, ()) == label[0].lower() + label[1:]


@pytest.mark.parametrize(
    "label",
    [
        "ECOG score",
        "Hb",
        "Her2",
        "HbA1c",
        "Karnofsky score",
        "Paget’s disease",
        "Child–Pugh",
        "New York",
        "Ishak score",
    ],
)
def test_names_and_abbreviations_stay(label):
    assert within_sentence(label, ["Ishak"]) == label


def test_only_death_from_any_cause_makes_a_curve_one_of_survival():
    assert all(map(is_death, ["Death", "Overall Survival (months)", "All-cause mortality", "OS"]))
    assert not any(map(is_death, ["Recurrence or death", "Death from cancer", "Progression-free survival", "Event"]))
