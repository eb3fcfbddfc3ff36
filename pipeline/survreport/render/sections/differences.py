"""The table of absolute differences between the groups: in the restricted mean, and at each report time."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Content, Row, Table, group, row, table
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.phrases import DASH, by_level, interval
from survreport.render.words import words

# With more of both, the table keeps to page one's time.
MOST_GROUPS, MOST_DIFFERENCES = 3, 12


def differences(facts: Facts) -> Iterator[Table]:
    means, gaps = facts.find(facts.mean, term=facts.focus), facts.find(f"{facts.curve}_difference", term=facts.focus)
    if not gaps:
        return
    say, reference = facts.wording("time_to_event"), means[0].key.code if means else facts.groups[0]
    heights = _at_each_time if len(facts.groups) <= MOST_GROUPS or len(gaps) <= MOST_DIFFERENCES else _at_key_time
    rows = [*_means(facts, means), *heights(facts, gaps)]
    caption = say("differences_caption", facts.focus, reference, facts.results.answer.risk_source == "weighted")
    yield table("differences", caption, say.each("differences_columns"), rows)


def span_of(mean: Record) -> tuple[float, float]:
    """The times between which a restricted mean is taken."""
    return float(mean["origin"].value), float(mean["horizon"].value)


def _means(facts: Facts, means: Sequence[Record]) -> Iterator[Row]:
    if not means:
        return
    yield group(facts.wording("time_to_event")("means", *span_of(means[0])))
    for mean in means:
        is_reference = mean is means[0]
        gap = (words()["joints"]["reference"], "") if is_reference else (interval(mean, "difference"), _p(mean))
        yield row(facts.labels.level(facts.focus, mean.key.level), interval(mean, facts.mean), *gap, style="indent")


def _at_each_time(facts: Facts, gaps: Sequence[Record]) -> Iterator[Row]:
    say = facts.wording("time_to_event")
    for level, own in by_level(gaps).items():
        yield group(say("heights_of", facts.focus, level))
        yield from (_row(facts, say("at", gap.key.at), gap) for gap in own)


def _at_key_time(facts: Facts, gaps: Sequence[Record]) -> Iterator[Row]:
    yield group(facts.wording("time_to_event")("heights_at", facts.key_time))
    for gap in gaps:
        if gap.key.time == facts.key_time:
            yield _row(facts, facts.labels.level(facts.focus, gap.key.level), gap)


def _row(facts: Facts, name: Content, gap: Record) -> Row:
    height = facts.get(*gap.key._replace(analysis=facts.curve))
    return row(name, interval(height, facts.height), interval(gap, "difference"), _p(gap), style="indent")


def _p(gap: Record) -> Content:
    """A difference can be known without its test, and the table's note then gives the reason."""
    return gap["p"] if gap.has("difference") else DASH
