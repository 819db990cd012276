"""Reads the positions that file names state in so many words, such as az012.5_el10 or -45deg."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from solomic.exchange.patterns import DIGITS, KEYWORDS, PASS, Fields, to_number
from solomic.exchange.quantities import UNITS
from solomic.exchange.source import Choice, Question
from solomic.space import Axis

_UNITS = "|".join(sorted({*UNITS["°"], "m", "cm", "mm"}, key=len, reverse=True))
_GAP = r"[\s_=]*"
_TERM = re.compile(
    rf"(?:(?<![^\W\d_])(?P<word>{'|'.join(KEYWORDS)}){_GAP})?"
    rf"(?:(?<![^\W\d_])(?P<unit_first>degrees|deg){_GAP})?"
    rf"(?P<dash>-??)(?P<sign>[-+]|(?:minus|neg|plus)[\s_-]?|)(?P<digits>{DIGITS})"
    rf"(?:[\s_-]?(?P<unit>{_UNITS})(?![^\W_])(?![-+]\d+(?:[.,]\d+)?$))?"
)
# What may turn an angle round, be a further coordinate, or name one microphone of several.
_SIDES = "l|r|left|right|m|n|p|up|down|front|back|rear|cw|ccw|e|d|h|v|phi|theta|height|mic|ch|channel|tr|track"
_UNREAD = re.compile(rf"(?<![^\W\d_])(?:{_SIDES})(?![^\W\d_])(?:_?-?\d+)?|\d+[ _]?[cm]?m(?![^\W_])")


class Unclear(Exception):
    """The names can be read in more than one way. The message says why."""


@dataclass(frozen=True)
class _Term:
    field: str
    value: float
    unit: str
    hyphen: bool  # directly between a word and the number: a minus, or a mere separator
    separated: bool  # its hyphen is known to be no minus, as in az--30 or az-+30


def read_names(names: Sequence[str], hyphen: str | None) -> list[Fields | None]:
    """What each name says, or None if it states no position. Names are in lower case, without their extension."""
    terms = [_terms(name) for name in names]
    stated = [(name, found) for name, found in zip(names, terms, strict=True) if found.keys() - {PASS}]
    for name, found in stated:
        if found.keys() - {PASS} != stated[0][1].keys() - {PASS}:
            raise Unclear(f"'{stated[0][0]}' and '{name}' name different axes.")
    # Beside an elevation or a distance alone, any other number that varies may be the azimuth.
    complete = any(found.keys() - {PASS, "elevation_deg", "distance_m"} for _, found in stated)
    _check_unread([name for name, _ in stated], _UNREAD if complete else re.compile(rf"{_UNREAD.pattern}|\d+"))
    _check_underscores([name for name, _ in stated])
    for field in stated[0][1].keys() - {PASS} if stated else ():
        if _hyphens_separate([(name, found[field]) for name, found in stated], hyphen):
            for _, found in stated:
                if found[field].hyphen:
                    found[field] = replace(found[field], value=abs(found[field].value))
    return [
        {field: (abs(term.value) if field == PASS else term.value, term.unit) for field, term in found.items()}
        if found.keys() - {PASS}
        else None
        for found in terms
    ]


def _field(match: re.Match[str]) -> str | None:
    in_degrees = match["unit_first"] or match["unit"] in UNITS["°"]
    return KEYWORDS.get(match["word"]) or ("azimuth_deg" if in_degrees else None)


def _terms(name: str) -> dict[str, _Term]:
    terms: dict[str, _Term] = {}
    for match in _TERM.finditer(name):
        if not (field := _field(match)):
            continue
        lead = name[: match.start("sign")]
        term = _Term(
            field,
            to_number(match["sign"].rstrip(" -") or match["sign"], match["digits"]),
            "" if field == PASS else match["unit"] or match["unit_first"] or "",
            hyphen=match["sign"] == "-" and lead[-1:].isalnum(),
            separated=bool(match["dash"]),
        )
        if terms.setdefault(field, term).value != term.value:
            what = "pass" if field == PASS else Axis(field).title
            raise Unclear(f"'{name}' has two numbers that could be the {what}.")
    return terms


def _hyphens_separate(terms: list[tuple[str, _Term]], answer: str | None) -> bool:
    """In spk_deg-30 the hyphen is a minus if another name does without it, as spk_deg30 does."""
    if answer or any(term.separated for _, term in terms):
        return answer != "minus"
    unsigned = {_shape(name) for name, term in terms if not term.hyphen}
    if doubtful := [(name, term) for name, term in terms if term.hyphen and _shape(name) not in unsigned]:
        name, term = max(doubtful, key=lambda pair: abs(pair[1].value))
        number = abs(term.value)
        raise Question(
            f"In '{name}', a hyphen could be a minus or only a separator. Which is it?",
            [
                Choice(f"a minus: the {Axis(term.field).title} is -{number:g}", "hyphen", "minus"),
                Choice(f"a separator: the {Axis(term.field).title} is {number:g}", "hyphen", "separator"),
            ],
        )
    return False


def _shape(name: str) -> str:
    """What comes before the first axis's number, less signs and other numbers."""
    first = next(match for match in _TERM.finditer(name) if _field(match) not in (None, PASS))
    return re.sub(r"[-+\d\s_]", "", name[: first.start("dash")])


def _check_unread(names: list[str], telling: re.Pattern[str]) -> None:
    """Such as left30deg beside right30deg, which must not both become 30°."""
    sides = [set(telling.findall(_TERM.sub(_blank, name))) for name in names]
    for name, words in zip(names, sides, strict=True):
        if words != sides[0]:
            differing = "' and '".join(sorted(words ^ sides[0]))
            raise Unclear(f"'{names[0]}' and '{name}' differ in '{differing}', which may be part of the position.")


def _blank(match: re.Match[str]) -> str:
    return " " if _field(match) else match[0]


def _check_underscores(names: list[str]) -> None:
    """az12_5 may be 12.5°, or the fifth take at 12°; and so may 12_5deg."""
    for name in names:
        for match in _TERM.finditer(name):
            if _field(match) in (None, PASS) or not match["digits"].isdecimal():
                continue
            after = not match["unit"] and re.match(rf"_(5|25|75|50)(?:{_UNITS})?(?![^\W_])", name[match.end() :])
            bare = not (match["word"] or match["unit_first"] or match["sign"])
            before = bare and match["digits"] in ("5", "25", "75") and re.search(r"\d_$", name[: match.start()])
            if (after and not _is_counter(name, match.end(), names)) or (before and not _is_prefix(name, match, names)):
                raise Unclear(f"In '{name}', an underscore could stand for a decimal point.")


def _is_counter(name: str, end: int, names: list[str]) -> bool:
    """az12_5 beside az12_4 is a fifth take."""
    return any(re.match(r"_(4|24|74|49)(?!\d)", other[end:]) for other in names if other[:end] == name[:end])


def _is_prefix(name: str, match: re.Match[str], names: list[str]) -> bool:
    """room1_5deg beside room1_10deg is 5°."""
    lead = name[: match.start()]
    return any(re.match(r"-?(?!(0|5|25|50|75)\D)\d", other[len(lead) :]) for other in names if other.startswith(lead))
