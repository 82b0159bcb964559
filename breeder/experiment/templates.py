"""Templates such as {p,t,k}V{b,d,g}, in which braces list options and a class stands for some."""

import itertools
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache

from breeder.experiment.settings import MAX_STIMULI
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.ipa import IPA, IpaChart

_BRACES = r"\{[^{}]*\}"


class Templates:
    """The words that templates stand for, given some classes.

    >>> Templates({"V": ["a", "i"]}).expand("{p,t}V{,n}")
    ['pa', 'pan', 'pi', 'pin', 'ta', 'tan', 'ti', 'tin']
    """

    def __init__(self, classes: Mapping[str, Sequence[str]], chart: Chart = IPA) -> None:
        for name, members in classes.items():
            if not members or not name.strip():
                raise InputError(f"the class {name!r} needs a name and at least one member.")
            if chart.symbol(name):
                raise InputError(f"the class {name!r} has the name of a segment. Rename it.")
        self.classes, self.chart, self._pieces = classes, chart, cache(chart.pieces)
        # The class S is no part of a chart's symbol SH.
        longer = [symbol for symbol in chart.table if any(name in symbol for name in classes)]
        names = sorted([*classes, *longer], key=len, reverse=True)
        self._slot = re.compile("(" + "|".join([_BRACES, *map(re.escape, names)]) + ")")

    def expand(self, template: str) -> list[str]:
        slots = [self._options(piece, template) for piece in self._slot.split(template)]
        if math.prod(map(len, slots)) > MAX_STIMULI:
            raise InputError(f"{template[:80]!r} has over {MAX_STIMULI:,} words, the limit.")
        return [tidy(self._joined(choice)) for choice in itertools.product(*slots)]

    def _options(self, piece: str, template: str) -> Sequence[str]:
        if re.fullmatch(_BRACES, piece):
            names = map(str.strip, piece[1:-1].split(","))
            return [member for name in names for member in self.classes.get(name, [name])]
        if "{" in piece or "}" in piece:
            raise InputError(f"the braces in {template!r} do not pair up, or are nested.")
        return self.classes.get(piece, [piece])

    def _joined(self, pieces: Sequence[str]) -> str:
        """Spaces keep S and H apart where a chart has SH as well, and t from ʃ."""
        word, chart = "".join(pieces), self.chart
        if " " in word and isinstance(chart, IpaChart):  # Its tokens say what is one segment.
            return word
        apart = [symbol for piece in pieces for symbol in self._pieces(piece)]
        are_whole = all(chart.symbol(s) or s in ".ˈˌ" for s in apart)
        if are_whole and apart != chart.pieces(word):
            return " ".join(apart)
        return word


def tidy(text: str) -> str:
    """Text as it would come back from a table."""
    return unicodedata.normalize("NFC", text.strip())
