"""The question, who was analysed, and the answer in the form that suits the type of study."""

from survreport.render.document import Blocks, Paragraph, Text, joined
from survreport.render.document.inline import text
from survreport.render.facts import Facts
from survreport.render.lookup import Number
from survreport.render.page_one.association import association
from survreport.render.page_one.comparison import comparison
from survreport.render.page_one.description import description
from survreport.render.page_one.open_report import pooled_endpoints, preamble
from survreport.render.page_one.prediction import prediction
from survreport.render.pieces.phrases import named


def answer(facts: Facts, with_question: bool = True) -> Blocks:
    say, status = facts.wording("answer"), facts.answer.status
    if facts.is_primary:
        yield from preamble(facts)
    if with_question and not facts.is_open:
        yield Paragraph(_question(facts))
    yield Paragraph(_analysed(facts))
    if status == "described":
        yield from description(facts)
        yield from pooled_endpoints(facts)
        return
    if status != "answered":
        yield Paragraph(say(status), style="lead")
        return
    if facts.focus:
        yield from comparison(facts)
    elif facts.study.type == "association":
        yield from association(facts)
    else:
        yield from prediction(facts)
    if facts.study.multistate:
        yield Paragraph(say("from_any_state"))


def _question(facts: Facts) -> Text:
    say, study = facts.wording("answer"), facts.study
    if own := study.report.text.question:
        asked = text(own)
    elif not study.fits_models:
        asked = facts.wording("description")("question", study.by)
    elif facts.groups and (study.to_test.margin or (study.to_test.sides == 1 and study.to_test.kind != "rmst")):
        control, *others = (named(facts.labels, facts.focus, code) for code in facts.groups)
        pair = (others[0] if len(others) == 1 else say("each_arm")), control
        asked = (
            say("non_inferiority", *pair) if study.to_test.margin else say("one_sided", *pair, study.to_test.benefit)
        )
    elif facts.trial and len(facts.groups) == 2:
        control, treated = (named(facts.labels, facts.focus, code) for code in facts.groups)
        asked = say("two_arms", treated, control)
    elif facts.trial:
        asked = say("several_arms")
    elif facts.focus:
        asked = say("exposure", adjusted=bool(study.others))
    elif study.type == "association":
        asked = say("one_candidate", study.others) if len(study.others) == 1 else say("candidates")
    else:
        asked = say("published" if study.published else "prediction")
    name = facts.description.causes[0]
    return say("question", asked, endpoint=name if facts.names_endpoint and name != "Event" else "")


def _analysed(facts: Facts) -> Text:
    say, study, everyone = facts.wording("answer"), facts.study, facts.get("summary")
    chosen = any(step.rule == "keep" and step.rows and step.subjects != 0 for step in facts.description.exclusions)
    sentences = [
        say(
            "analysed",
            facts.sample,
            population=study.population,
            chosen=chosen and not study.population,
            landmark=study.outcome.landmark,
            clusters=_clusters(facts),
            competing_events=everyone["competing"] if facts.competing else None,
            follow_up=everyone["median_follow_up"] if everyone.has("median_follow_up") else None,
        )
    ]
    if study.outcome.cutoff and study.monitoring and facts.is_primary:
        sentences.append(facts.wording("study")("cutoff", study.outcome.cutoff))
    if study.outcome.landmark:
        sentences.append(say("from_the_landmark"))
    if facts.recurrent and not study.outcome.recurrent:
        sentences.append(say("taken_as_recurrent"))
    if facts.final and (complete := facts.get("complete_cases")) and complete["lost"]:
        sentences.append(say("complete_cases", facts.final))
    if facts.imputation and not facts.trial:
        sentences.append(say("imputed", facts.imputation))
    if facts.released and facts.is_primary:
        sentences.append(say("rounded", study.disclosure))
    return joined(sentences)


def _clusters(facts: Facts) -> Number | None:
    """Where they are not simply the subjects, as a patient is for two eyes."""
    sample = facts.sample
    are_named = facts.study.cluster and sample.has("clusters")
    return sample["clusters"] if are_named and sample["clusters"].value != sample["subjects"].value else None
