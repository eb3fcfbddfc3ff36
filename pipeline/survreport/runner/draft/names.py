"""What a column's name says of it. A draft only suggests, so a wrong guess costs its reader one line."""

import re

from survreport.study.units import TimeUnit, unit_named


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()))


_ENDPOINT = "os pfs dfs rfs efs dss dfi pfi css ttp"
_ENDING = "dead deaths? died deceased expired? mort mortality relapsed? recur(rence|red)? progress(ion|ed)"
_ENDS = _any_of(f"{_ENDING} {_ENDPOINT} surviv(al|ed)")
_STATUS = _any_of(
    rf"{_ENDING} {_ENDPOINT} (f|fu|p|v|mort|vital|surv|os|rfs)?stat(us)? events? cens(or(ed|ing)?)? cnsr "
    "outcome fail(ed|ure)? delta alive survived"
)
_TIME = _any_of(
    rf"{_ENDPOINT} (fu|surv|event|death|os|pfs|dfs|rfs|[rdpset])?(time|days|months|years) lenfol permth "
    "t t?stop exit surv(ival)? follow(up)? fup? duration (day|week|month|hour|minute)s? lifetime"
)
# What else the name of an outcome's column may have. With any other word, it is the status or time of something else.
_NEUTRAL = _any_of(
    r"\d+ of to in at the from until since last final first overall all cause any free disease specific vital "
    "patient up flag ind(icator)? recode study cutoff used hospital total length len obs(erved|ation)? contact "
    "known or is int exm dys? yrs? year mos? wks? hrs? [dmy] survival follow(up)? fu days months time status event"
)
_EARLIER = _any_of("history hx family prior previous baseline father mother birth age")
_LATER = _any_of("cod ucod dod los dstat discharge[d]? follow(up)? readmi.* autopsy lenfol permth")
_LATER_PHRASE = re.compile(r"length of stay|last (contact|seen|visit|known|alive)|new tumou?r event|outcome|time to ")
_SURVEY_PARTS = {
    "weights": re.compile(
        r"^(wt(int|mec|saf|dr|sb|ph|fa)\w*|_?(per|samp|svy|fin|final|llcp|p|s)(wt|wgt|weight)|s?ipt?w|ipcw)$"
        r"|(sampl(e|ing)|survey|design|probability|analysis) (weight|wt)"
    ),
    "strata": re.compile(r"^(sdmvstra|p?strat(a|um)?|_?ststr)$|(sampl(e|ing)|survey|design) strat"),
    "cluster": re.compile(r"^\w*psu$|sampling unit"),
    "other": re.compile(r"^sdmv\w+$|replicate (weight|wt)"),
}
_BOOKKEEPING = re.compile(r"^redcap_|_complete$|_timestamp$|^_(st|t0|origin|merge)$|^(unnamed: 0|row_?names|\.\.\.1)$")
_TREATMENT = _any_of("trt(01)?p? treat(ment)? arm rx group allocation randomi[sz]ed")


def words_of(name: str) -> list[str]:
    """Of `demographic.daysToDeath`: days, to, death."""
    name = re.sub(r"^(cases|demographic|diagnoses|follow_ups)\.", "", name)
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _has(name: str, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, words_of(name)))


def _has_only(name: str, *patterns: re.Pattern[str]) -> bool:
    return all(any(pattern.fullmatch(word) for pattern in patterns) for word in words_of(name))


def names_a_status(name: str) -> bool:
    """`Vital status` does, and `Marital status` does not."""
    return _has(name, _STATUS) and _has_only(name, _STATUS, _NEUTRAL)


def names_a_time(name: str) -> bool:
    """`OS_MONTHS` does, and `pack_years` does not."""
    return _has(name, _TIME) and _has_only(name, _TIME, _STATUS, _NEUTRAL)


def names_what_came_later(name: str) -> bool:
    """Such as a cause of death, which a model must not be given."""
    is_later = _has(name, _ENDS) or _has(name, _LATER) or _LATER_PHRASE.search(" ".join(words_of(name)))
    return bool(is_later or words_of(name) == ["cause"]) and not _has(name, _EARLIER)


def survey_part(name: str) -> str | None:
    """The key of a study that this column may belong under. A plain `weight` is more often a body's."""
    spellings = name.lower(), " ".join(words_of(name))
    return next((part for part, pattern in _SURVEY_PARTS.items() if any(map(pattern.search, spellings))), None)


def names_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.search(name.lower()))


def names_a_treatment(name: str) -> bool:
    return bool(words_of(name)) and _has_only(name, _TREATMENT, re.compile(r"\d+|planned|assigned|study"))


def unit_in(*names: str | None) -> TimeUnit | None:
    """The one unit of time that these names or labels mention."""
    words = [word for name in names for word in words_of(name or "") if len(word) > 1]
    units = {"months" if word == "permth" else unit_named(word) for word in words} - {None}
    return units.pop() if len(units) == 1 else None
