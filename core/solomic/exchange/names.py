"""Reads the positions that file names state in so many words, such as az012.5_el10 or -45deg."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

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
    # In rec1_deg-30 the unit belongs to the number after it.
    rf"(?:(?:[\s_-](?!deg(?:rees)?[-+]\d))?(?P<unit>{_UNITS})(?![^\W_]))?"
)
# What may turn an angle round, be a further coordinate, or name one microphone of several.
_SIDES = (
    "l|r|left|right|m|n|p|neg|minus|up|down|front|back|rear|cw|ccw|e|d|h|v|phi|theta|height|mic|ch|channel|tr|track"
)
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
    named = [name for name, _ in stated]
    # Beside an elevation or a distance alone, any other number that varies may be the azimuth.
    complete = any(found.keys() - {PASS, "elevation_deg", "distance_m"} for _, found in stated)
    _check_unread(named, _UNREAD if complete else re.compile(rf"{_UNREAD.pattern}|\d+"))
    _check_rivals(named)
    _check_underscores(named)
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


def _is_axis(match: re.Match[str]) -> bool:
    return _field(match) not in (None, PASS)


def _has_word(match: re.Match[str]) -> bool:
    """Whether a word before the number explains it."""
    return bool(match["word"] or match["unit_first"])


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
    first = next(filter(_is_axis, _TERM.finditer(name)))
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


def _check_rivals(names: list[str]) -> None:
    """A word between two numbers, as in 001_deg_30 or 30az10el, may belong to either."""
    rivals: dict[str, str] = {}
    for name in names:
        for first, second in pairwise(_TERM.finditer(name)):
            if _is_axis(second) and _has_word(second) and not _field(first):
                rival, between = first, name[first.end() : second.start()]
                own = re.sub(r"[^\W_]", "", name[second.start() : second.start("dash")])
            elif _is_axis(first) and not _has_word(first) and not _field(second):
                rival, between = second, name[first.end() : second.start("digits")]
                own = name[first.end("digits") : first.start("unit")]
            else:
                continue
            if len(between) <= len(own) and not between.isalpha():
                rivals[rival["digits"]] = name
                if len(rivals) > 1 or not between:
                    raise Unclear(f"In '{name}', a word stands between two numbers, and could belong to either.")


def _check_underscores(names: list[str]) -> None:
    """az12_5 may be 12.5°, or the fifth take at 12°; 12_5deg may be 12.5°, or 5° in room 12."""
    tails: dict[int, str] = {}
    fractions: dict[str, str] = {}
    for name in names:
        for match in filter(_is_axis, _TERM.finditer(name)):
            if not match["digits"].isdecimal():
                continue
            units = "|".join(UNITS[Axis(str(_field(match))).unit])
            tail = re.match(rf"_(\d{{1,3}})(?:{units})?(?![^\W_])", name[match.end() :])
            if tail and not match["unit"]:
                tails[int(tail[1])] = name
            if not (_has_word(match) or match["sign"]) and re.search(r"\d_$", name[: match.start()]):
                fractions[match["digits"]] = name
    is_counter = not tails or (min(tails) <= 1 and max(tails) - min(tails) < len(tails))
    could_be_fractions = fractions and all(len(digits) == 1 or int(digits) % 25 == 0 for digits in fractions)
    if not is_counter or could_be_fractions:
        name = fractions[max(fractions)] if could_be_fractions else tails[max(tails)]
        raise Unclear(f"In '{name}', an underscore could stand for a decimal point.")
