"""Patterns that say where a file's name holds its position, such as `spk_{azimuth}_take{pass}`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product, takewhile

from solomic.data.space import Axis
from solomic.errors import InputError
from solomic.io.quantities import AXIS_WORDS, UNITS

PASS = "pass"
KEYWORDS = {**AXIS_WORDS, **dict.fromkeys(["take", "pass", "rep", "repeat", "run"], PASS)}
Fields = dict[str, tuple[float, str]]
"""What a name says: for each axis, and for the pass, a number with its unit if it has one."""

DIGITS = r"\d+(?:[.,p]\d+)?"
_DECIMAL_MARKS = "_-"  # that a name may use in place of a point
_MAX_FIELDS = 12
_ALL_UNITS = sorted({*UNITS["°"], *UNITS["m"]}, key=len, reverse=True)
_NEGATIVE = ("-", "minus", "neg", "m", "n")
_SIGN_WORDS = "(?:minus|neg|plus|pos)_?|[mnp]"


def to_number(sign: str, digits: str) -> float:
    """Return the value of a sign and digits as names write them, such as 'm' and '12p5'."""
    value = float(re.sub("[,p_-]", ".", digits))
    return -value if sign.rstrip("_") in _NEGATIVE and value else value


@dataclass(frozen=True)
class Pattern:
    """A compiled pattern, which reads the numbers of a name.

    `{axis}` and `{pass}` are numbers to read, `{}` is any number, and `*` is any text. `{x:cm}` gives a unit, and
    `{azimuth:_}` reads 12_5 as 12.5, as `{azimuth:-}` does 12-5.
    """

    regex: re.Pattern[str]
    units: dict[str, str]  # by field, in order

    @classmethod
    def of(cls, text: str) -> "Pattern":
        """Compile a pattern as the user typed it."""
        parts = re.split(r"(\{[^{}]*\}|\*+)", text)
        if len(parts) > 2 * _MAX_FIELDS + 1 or len(re.findall(r"\*+", text)) > 4:
            raise InputError(f"The pattern '{text}' is too long. Use at most 4 of * and {_MAX_FIELDS} fields in all.")
        regex, units = re.escape(parts[0].lower()), {}
        for before, part, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            if part.startswith("*"):
                regex += ".*?"
            elif part == "{}":
                regex += DIGITS
            else:
                name, _, form = part[1:-1].partition(":")
                name = AXIS_WORDS.get(name, name)
                if name in units or form.strip(_DECIMAL_MARKS) not in ("", *_ALL_UNITS):
                    raise InputError(f"The pattern cannot have {part}. Name each axis once, with a unit such as :cm.")
                units[name] = form.strip(_DECIMAL_MARKS)
                # After a *, a letter may as well end a word: the m of room30 is no minus.
                signs = "[-+]" + (f"|{_SIGN_WORDS}" if before or not regex else "")
                digits = next((_marked(mark) for mark in _DECIMAL_MARKS if mark in form), DIGITS)
                regex += rf"((?:{signs})?)(?<!\d)(?<!\d[.])({digits})(?![.]?\d)"
            regex += re.escape(after.lower())
        if not units.keys() - {PASS}:
            raise InputError(f"The pattern '{text}' names no axis. Write one such as: spk_{{azimuth}}_take{{pass}}")
        return cls(re.compile(regex), units)

    def read(self, name: str) -> Fields | None:
        """Return the numbers in a path without its ending, or None if neither it nor its last part fits."""
        match = self.regex.fullmatch(name) or self.regex.fullmatch(name.rpartition("/")[2])
        if not match:
            return None
        numbers = map(to_number, match.groups()[::2], match.groups()[1::2])
        return {field: (number, unit) for (field, unit), number in zip(self.units.items(), numbers, strict=True)}


def candidates(names: Sequence[str], axis: str) -> Iterator[str]:
    """Yield patterns that each read one of the numbers that vary among these names as `axis`."""
    for digits, mark in ((DIGITS, ""), *((_marked(mark), mark) for mark in _DECIMAL_MARKS)):
        split = [re.split(f"({digits})", name) for name in names]
        usual = Counter(map(len, split)).most_common(1)[0][0]
        # Text and numbers in turn, each with all its spellings.
        columns = [sorted(set(column)) for column in zip(*(one for one in split if len(one) == usual), strict=True)]
        parts = [(_any_number if index % 2 else _text)(column) for index, column in enumerate(columns)]
        numbers = range(1, usual, 2)
        # A number that its word explains, such as el10 or take2, is read as that in every candidate.
        named = {index: name for index in numbers if (name := _keyword(columns[index - 1])) not in (None, axis)}
        for index, name in named.items():
            unit = "" if name == PASS else _unit_after(columns[index + 1])
            parts[index - 1 : index + 1] = [_leads(columns[index - 1])[-1], _field(name, unit)]
        for index in numbers:
            if index not in named and (len(columns[index]) > 1 or len(columns[index - 1]) > 1 or len(names) == 1):
                unit = _unit_after(columns[index + 1])
                for name, lead in product(_axes_in(unit, axis), _leads(columns[index - 1])):
                    yield "".join([*parts[: index - 1], lead, _field(name, unit + mark), *parts[index + 1 :]])


def _marked(mark: str) -> str:
    return rf"\d+(?:{mark}\d+)?"


def _field(name: str, form: str) -> str:
    return f"{{{name}:{form}}}" if form else f"{{{name}}}"


def _unit_after(tails: list[str]) -> str:
    """The unit that follows a number in every name, if one does."""
    words = {re.findall(r"^[ _]?([^\W\d_]+|°|)", tail)[0] for tail in tails}
    return words.pop() if len(words) == 1 and words <= set(_ALL_UNITS) else ""


def _axes_in(unit: str, usual: str) -> list[str]:
    """What a number in this unit can be: 30cm is no angle."""
    if not unit or unit in UNITS.get(Axis(AXIS_WORDS.get(usual, usual)).unit, ()):
        return [usual]
    return ["distance", "x"] if unit in UNITS["m"] else ["azimuth"]


def _keyword(leads: list[str]) -> str | None:
    found = {KEYWORDS.get(word) for lead in leads for word in re.findall(r"[^\W\d_]+", lead)[-1:] or [""]}
    name = found.pop() if len(found) == 1 else None
    return name and Axis(name).title


def _leads(spellings: list[str]) -> list[str]:
    """The ways to write what comes before a number, with any sign left to the number."""
    if all(spelling.endswith("-") for spelling in spellings):
        lead = _text([spelling[:-1] for spelling in spellings])
        return [lead, f"{lead}-"]
    unsigned = {re.sub(f"([-+]|{_SIGN_WORDS})$", "", spelling) for spelling in spellings}
    return [_text(list(unsigned) if len(spellings) > len(unsigned) == 1 else spellings)]


def _text(spellings: list[str]) -> str:
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*spellings, strict=False))
    return re.sub("[{}]", "*", "".join(letters[0] for letters in shared)) + "*" * (len(set(spellings)) > 1)


def _any_number(spellings: list[str]) -> str:
    return spellings[0] if len(spellings) == 1 else "{}"
