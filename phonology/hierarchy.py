"""The prosodic hierarchy: a table of the levels between the whole form and its segments."""

import re
from functools import cached_property
from typing import Any, Literal

import msgspec

from phonology.errors import InputError

# The number of each kind of node. Levels are counted up from the syllable, so that one added at
# the top renumbers none of those below. WORD is the top level, whatever its label.
WORD, FOOT, SYLLABLE, MORPHEME, ROOT = 0, 4, 5, 6, 7

_TAKEN = "[]{}…∅ˈˌ^'→/*,-√"


class Level(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One row of a `Hierarchy`.

    Parameters
    ----------
    label : str
        What its nodes are called in graphs.
    symbol, ascii : str
        What they are called in the notation.
    brackets : str
        How they are typed in words: an opening and a closing bracket, or one separator.
    dependents : tuple of str
        The levels that hang directly from it in a word. A constraint may leave levels out.
    head : {"stress", "first", "last", "root"}
        Which of its constituents are heads: those with primary stress, the first or the last of
        the form, or those that are no affix.

    >>> Level("Ft", "Ft", "Ft", "()", ("Syll",)).is_separated
    False
    """

    label: str
    symbol: str
    ascii: str
    brackets: str
    dependents: tuple[str, ...]
    head: Literal["stress", "first", "last", "root"] = "stress"

    @property
    def is_separated(self) -> bool:
        """Whether one sign stands between its constituents, which then cover the whole form."""
        return len(self.brackets) == 1


LEVELS = (
    Level("PrWd", "ω", "omega", "#", ("Ft", "Syll", "Morph")),
    Level("Ft", "Ft", "Ft", "()", ("Syll",)),
    Level("Syll", "σ", "sigma", ".", ("Root",)),
    Level("Morph", "Morph", "Morph", "+", ("Root",), "root"),
)


class Hierarchy(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """The levels of words and constraints, and the settings that decide a word's structure.

    Parameters
    ----------
    levels : tuple of Level
        From the top down to `Syll`, and then `Morph` if there are morphemes.
    moraic_codas : {"all", "sonorant", "none"}
        The codas that add to a syllable's weight. Vowels and glides always do.
    metathesis : bool
        If false, two segments that change places are aligned as two other edits.

    >>> phrase = Level("Phrase", "φ", "phi", "|", ("PrWd",))
    >>> Hierarchy((phrase, *Hierarchy().levels)).kinds
    {'Phrase': 0, 'PrWd': 3, 'Ft': 4, 'Syll': 5, 'Morph': 6, 'Root': 7}
    """

    levels: tuple[Level, ...] = LEVELS
    moraic_codas: Literal["all", "sonorant", "none"] = "all"
    metathesis: bool = True

    def __post_init__(self) -> None:
        labels = [level.label for level in self.levels]
        prosodic = labels[:-1] if labels[-1:] == ["Morph"] else labels
        if prosodic[-1:] != ["Syll"] or not 2 <= len(prosodic) <= SYLLABLE + 1:
            raise InputError(
                f"A hierarchy lists 1 to {SYLLABLE} levels from the top, then Syll, and then Morph "
                "if there are morphemes."
            )
        if self.moraic_codas not in ("all", "sonorant", "none"):
            raise InputError(f"moraic_codas is all, sonorant or none, not {self.moraic_codas!r}.")
        signs = ["Root", "Tier"]
        for at, level in enumerate(self.levels):
            _check(level, self.levels[:at], labels[at + 1 :])
            signs += [*{level.label, level.symbol, level.ascii}, *level.brackets]
        if repeated := [sign for sign in signs if signs.count(sign) > 1]:
            raise InputError(f"In the hierarchy, {repeated[0]!r} has two meanings.")

    @cached_property
    def by_kind(self) -> dict[int, Level]:
        """Each level under its number."""
        top, *others = self.levels
        last = MORPHEME if others[-1].label == "Morph" else SYLLABLE
        return {WORD: top} | dict(enumerate(others, last + 1 - len(others)))

    @cached_property
    def labels(self) -> dict[int, str]:
        """The label of each level, and of Roots, under its number."""
        return {kind: level.label for kind, level in self.by_kind.items()} | {ROOT: "Root"}

    @cached_property
    def kinds(self) -> dict[str, int]:
        """The number of each label."""
        return {label: kind for kind, label in self.labels.items()}

    @cached_property
    def below(self) -> dict[int, frozenset[int]]:
        """What may hang from each kind of node in a constraint."""
        below: dict[int, frozenset[int]] = {ROOT: frozenset()}
        for kind, level in reversed(self.by_kind.items()):
            direct = frozenset(self.kinds[label] for label in level.dependents)
            below[kind] = direct.union(*map(below.__getitem__, direct))
        return below

    def to_dict(self) -> dict[str, Any]:
        """Everything that `from_dict` needs, ready for JSON or TOML."""
        saved: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return saved

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Hierarchy":
        """The hierarchy that `to_dict` described. What is left out keeps its default."""
        try:
            return msgspec.convert(saved, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"Cannot read the hierarchy: {error}") from None


def _check(level: Level, above: tuple[Level, ...], later: list[str]) -> None:
    name, brackets = level.label, level.brackets
    if not all(re.fullmatch(r"[^\W\d_]+", text) for text in (name, level.symbol, level.ascii)):
        raise InputError(f"The label and the symbols of the level {name!r} must be letters.")
    if not level.ascii.isascii():
        raise InputError(f"The ASCII name of {name} is {level.ascii!r}, which is not ASCII.")
    is_lowest = name in ("Syll", "Morph")
    if len(brackets) not in ((1,) if is_lowest or not above else (1, 2)):
        pair = "" if is_lowest or not above else ", or an opening and a closing bracket"
        raise InputError(f"The brackets of {name} are one separator{pair}, not {brackets!r}.")
    if any(sign in _TAKEN or sign.isalnum() or sign.isspace() for sign in brackets):
        raise InputError(f"The brackets of {name} cannot be letters, digits or any of {_TAKEN}")
    allowed = ["Root"] if is_lowest else [label for label in later if label != "Morph"]
    if not is_lowest and "Morph" in later and level.is_separated:
        allowed.append("Morph")
    if allowed[0] not in level.dependents or not set(level.dependents) <= set(allowed):
        others = f", and may include {', '.join(allowed[1:])}" if allowed[1:] else ""
        raise InputError(f"The dependents of {name} must include {allowed[0]}{others}.")


HIERARCHY = Hierarchy()
