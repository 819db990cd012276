"""Reads the positions that file names state in so many words, such as az012.5_el10 or -45deg."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from solomic.data.space import ROOM_AXES, Axis
from solomic.errors import InputError
from solomic.io.joining import complete_tags, join_choice
from solomic.io.listing import natural
from solomic.io.options import Choice, ImportOptions, Question
from solomic.io.patterns import DIGITS, KEYWORDS, PASS, Fields, to_number
from solomic.io.quantities import UNITS, plain
from solomic.showing import some_of

_UNITS = "|".join(sorted({*UNITS["°"], "m", "cm", "mm"}, key=len, reverse=True))
_GAP = r"[\s_=]*"
_TERM = re.compile(
    rf"(?:(?<![^\W\d_])(?P<word>{'|'.join(KEYWORDS)}){_GAP})?"
    rf"(?:(?<![^\W\d_])(?P<unit_first>degrees|deg){_GAP})?"
    rf"(?P<dash>-??)(?P<sign>[-+]|(?:minus|neg|plus)[\s_-]?|)(?P<digits>{DIGITS})"
    # In rec1_deg-30 the unit belongs to the number after it.
    rf"(?:(?:[\s_-](?!deg(?:rees)?[-+]\d))?(?P<unit>{_UNITS})(?![^\W_]))?"
)
# Words, numbers and symbols. A hyphen only separates them, except at either end.
_TOKEN = re.compile(r"[^\W\d_]+\d*|\d+|[^\w\s.,/=()\[\]-]|^-|-$")
# A date from its year down, and perhaps the time of day, as recorders write them.
_STAMP = re.compile(r"(?<!\d)20\d\d([-_.]?)[01]\d\1[0-3]\d([ _t-]?[0-2]\d([-_.:]?)[0-5]\d\3[0-5]\d)?(?!\d)")
_MOST_SIDES = 3  # such as left, centre and right
_MOST_PASSES = 20
_IGNORE = Choice("it says nothing about the position: ignore it", "varying", "ignore")


class AmbiguousNames(Exception):
    """Raised when names can be read in several ways. `reading` is what they give if the doubt is ignored."""

    def __init__(self, text: str, choices: Sequence[Choice] = (), reading: Sequence[Fields | None] = ()) -> None:
        super().__init__(text)
        self.choices, self.reading = choices, reading


@dataclass(frozen=True)
class _Term:
    """A number in a name, with the word or the unit that says what it is."""

    field: str
    value: float
    unit: str
    hyphen: bool  # directly between a word and the number: a minus, or a mere separator
    separated: bool  # its hyphen is known to be no minus, as in az--30 or az-+30


def read_names(names: Sequence[str], options: ImportOptions) -> list[Fields | None]:
    """Return the numbers in each name, or None if it states no position. Names are lower case, with no ending."""
    if _p_marks_passes(names, options.letter_p):
        names = [re.sub(r"(.*\d)p(?=\d)", r"\1_pass", name) for name in names]
    terms = [_terms(name) for name in names]
    stated = [(name, found) for name, found in zip(names, terms, strict=True) if found.keys() - {PASS}]
    for name, found in stated:
        if found.keys() - {PASS} != stated[0][1].keys() - {PASS}:
            raise AmbiguousNames(f"'{stated[0][0]}' and '{name}' name different axes.")
    named = [name for name, _ in stated]
    _check_rivals(named)
    for field in stated[0][1].keys() - {PASS} if stated else ():
        if _hyphens_separate([(name, found[field]) for name, found in stated], options.hyphen):
            for _, found in stated:
                if found[field].hyphen:
                    found[field] = replace(found[field], value=abs(found[field].value))
    reading = [
        {field: (abs(term.value) if field == PASS else term.value, term.unit) for field, term in found.items()}
        if found.keys() - {PASS}
        else None
        for found in terms
    ]
    unread = {name: _unread(name) for name in named}
    if options.negative:
        negate(reading, names, options.negative)
        off_centre = {name for name, one in zip(names, reading, strict=True) if one and one[_first_axis(one)][0]}
        unread = _without_sides(unread, plain(options.negative), off_centre)
    if not options.varying and named:
        _check_varying(unread, reading, options)
        _check_fractions(unread, reading, options.join or ())
    return reading


def _p_marks_passes(names: Sequence[str], answer: str | None) -> bool:
    """Whether az30p1 is the first pass at 30°, and not 30.1°. It asks where the numbers after p could count passes."""
    if answer:
        return answer == "pass"
    doubtful = []
    for name in names:
        matches = list(_TERM.finditer(name))
        with_p = [match for match in matches if _is_axis(match) and "p" in match["digits"]]
        if len(with_p) > 1 or any(match["unit"] for match in with_p):
            return False
        if with_p and PASS not in map(_field, matches):
            whole, _, after = with_p[0]["digits"].partition("p")
            doubtful += [(name, whole, after)] * (after != "5" and 0 < int(after[:9]) <= _MOST_PASSES)
    if doubtful:
        name, whole, after = doubtful[0]
        raise Question(
            f"In '{name}', the p could mark a pass or be a decimal point. Which is it?",
            [
                Choice(f"a pass: {whole}, pass {int(after)}", "letter_p", "pass"),
                Choice(f"a decimal point: {whole}.{after}", "letter_p", "point"),
            ],
        )
    return False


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
            raise AmbiguousNames(f"'{name}' has two numbers that could be the {what}.")
    return terms


def _hyphens_separate(terms: list[tuple[str, _Term]], answer: str | None) -> bool:
    """Whether hyphens only separate. In spk_deg-30 it is a minus if another name lacks it, as spk_deg30 does."""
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
    """Return what comes before the first axis's number, less signs and other numbers."""
    first = next(filter(_is_axis, _TERM.finditer(name)))
    return re.sub(r"[-+\d\s_]", "", name[: first.start("dash")])


def _varying(unread: dict[str, list[str]]) -> list[str]:
    """Return the tokens that some names have and others lack or, failing that, those that change places."""
    sets = [set(tokens) for tokens in unread.values()]
    differing = set.union(*sets) - set.intersection(*sets)
    moved = (token for column in zip_longest(*unread.values()) if len(set(column)) > 1 for token in column if token)
    return sorted(differing or set(moved), key=natural)


def negate(reading: list[Fields | None], names: Sequence[str], word: str) -> None:
    """Make the first axis negative in the names that have this word."""
    having = [
        fields
        for name, fields in zip(names, reading, strict=True)
        if fields and plain(word) in {*_unread(name), *re.findall(r"[^\W\d_]+", name)}
    ]
    if not having:
        raise InputError(f"No name with a position has the word '{word}'. Give the whole word that means negative.")
    for fields in having:
        value, unit = fields[axis := _first_axis(fields)]
        fields[axis] = (0.0 - abs(value), unit)


def _first_axis(fields: Fields) -> str:
    return next(name for name in (*ROOM_AXES, *fields) if name in fields and name != PASS)


def _unread(name: str) -> list[str]:
    """Return the tokens of a name that are neither a term nor a date."""
    return _TOKEN.findall(_STAMP.sub(" ", _TERM.sub(_blank, name)))


def _without_sides(unread: dict[str, list[str]], word: str, off_centre: set[str]) -> dict[str, list[str]]:
    """Drop the word that means negative from the unread tokens, with its one opposite and any word at zero."""
    if not (example := next((tokens for tokens in unread.values() if word in tokens), None)):
        return unread
    place, alike = example.index(word), {name: one for name, one in unread.items() if len(one) == len(example)}
    if len({tokens[place] for name, tokens in alike.items() if name in off_centre}) > 2:
        return unread
    return unread | {name: [*tokens[:place], *tokens[place + 1 :]] for name, tokens in alike.items()}


def _check_varying(unread: dict[str, list[str]], reading: list[Fields | None], options: ImportOptions) -> None:
    """Raise if unread text differs between the names: left30deg and right30deg must not both become 30°."""
    if not (tokens := _varying(unread)):
        return
    choices = []
    words = [token for token in tokens if not token[-1].isdecimal()]
    if len(words) <= _MOST_SIDES and not options.negative:
        axis = Axis(_first_axis(next(filter(None, reading))))
        choices += [Choice(f"'{word}' makes the {axis.title} negative", "negative", word) for word in words]
    if not options.join:
        choices += _joining(list(unread), tokens)
    first = next(iter(unread))
    other = next(name for name in unread if unread[name] != unread[first])
    raise AmbiguousNames(
        f"Names such as '{first}' and '{other}' differ in text that was not understood "
        f"({some_of(tokens, 4)}), which may be part of the position.",
        [*choices, _IGNORE],
        reading,
    )


def _joining(names: list[str], tokens: list[str]) -> list[Choice]:
    """Offer to join files where every name has a partner for each token of a kind, such as mic1 and mic2."""
    kinds: dict[str, list[str]] = {}
    for token in tokens:
        kinds.setdefault(re.sub(r"\d+$", "#", token) if token[-1].isdecimal() else "", []).append(token)
    return list(map(join_choice, complete_tags([f"{name}.wav" for name in names], kinds.values())))


def _blank(match: re.Match[str]) -> str:
    return " " if _field(match) else match[0]


def _check_rivals(names: list[str]) -> None:
    """Raise if a word touches two numbers and may belong to either, as in 30az10el."""
    for name in names:
        for first, second in pairwise(_TERM.finditer(name)):
            if first.end() == second.start() and _is_axis(second) and _has_word(second) and not _field(first):
                raise AmbiguousNames(f"In '{name}', a word stands between two numbers, and could belong to either.")


def _check_fractions(names: Iterable[str], reading: list[Fields | None], microphones: Sequence[str]) -> None:
    """Raise if a second number may be decimals, as the 5 of az12-5 or of 12_5deg may."""
    for name in names:
        for match in filter(_is_axis, _TERM.finditer(name)):
            after = not match["unit"] and re.match(rf"[-_](\d{{1,3}})(?:{_UNITS})?(?![^\W_])", name[match.end() :])
            before = not _has_word(match) and re.search(r"(?<![^\W_])\d+[-_]$", name[: match.start("digits")])
            is_fraction = len(match["digits"]) == 1 or match["digits"][-2:] in ("25", "75")
            if match["digits"].isdecimal() and ((after and after[1] not in microphones) or (before and is_fraction)):
                raise AmbiguousNames(
                    f"In '{name}', a second number could be the decimals of the first.", [_IGNORE], reading
                )
