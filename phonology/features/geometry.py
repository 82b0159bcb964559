"""The feature geometry: which nodes hang below a Root, and the bit that stands for each."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from phonology.errors import InputError, suggestion
from phonology.features import tone

MAX_FEATURES = 62

# Other names that phonologists use for the same feature, the first being ours.
SYNONYMS = [
    names.split()
    for names in (
        "syll syl syllabic",
        "cons consonantal",
        "son sonorant",
        "approx approximant",
        "cont continuant",
        "nas nasal",
        "lat lateral",
        "delrel del_rel delayed_release",
        "voice voi voiced",
        "sg spread spread_gl spread_glottis",
        "cg constr constr_gl constricted_glottis",
        "Lar laryngeal",
        "Lab labial",
        "Cor coronal",
        "Dor dors dorsal",
        "Rad radical",
        "ant anterior",
        "dist distr distributed",
        "strid strident",
        "high hi",
        "low lo",
        "back bk",
        "round rd",
        "tense atr",
    )
]
_USUAL_NAME = {name.casefold(): names[0] for names in SYNONYMS for name in names}

GREEK_NAMES = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta"]
_NOTATION_WORDS = {*GREEK_NAMES, "sigma", "omega", "nucleus", "root", "tier"}


@lru_cache(maxsize=1 << 12)
def typable(name: str) -> str:
    """A feature's name in a form that cannot be taken for any other part of the notation.

    >>> typable("[spread gl.]"), typable("F-1"), typable("nucleus")
    ('spread_gl', 'F1', 'nucleus_')
    """
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name))
    joined = re.sub(r"_(?=\d)", "", "_".join(words))
    if not joined or joined[0] in "αβγδεζησω":
        return f"f_{joined}" if joined else "f"
    return f"{joined}_" if joined.casefold() in _NOTATION_WORDS else joined


def is_well_known(name: str) -> bool:
    """Whether this is one of the features that have `SYNONYMS`."""
    return usual_name(name).casefold() in _USUAL_NAME


@lru_cache(maxsize=1 << 12)
def usual_name(name: str) -> str:
    """Our name for a feature.

    >>> usual_name("Spread gl"), usual_name("RTR")
    ('sg', 'rtr')
    """
    folded = typable(name).casefold()
    return _USUAL_NAME.get(folded, folded)


def bits(mask: int) -> Iterator[int]:
    """The indices of the set bits, lowest first."""
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


class Geometry:
    """A tree of nodes below `Root`, numbered from the top so that a set of them is a bit mask.

    A class node is there or not; every other node is a binary feature. Last comes `Tone` with its
    features, unless the geometry has one of their names or no room for them. The attribute `tone`
    is their mask.

    Parameters
    ----------
    dependents
        What hangs from `Root` and from each class node, by name.

    Examples
    --------
    >>> geometry = Geometry({"Root": ["nas", "Lar"], "Lar": ["voice"]})
    >>> geometry.names[:5], bin(geometry.path[geometry.index("voice")])
    (['Root', 'nas', 'Lar', 'voice', 'Tone'], '0b1101')
    """

    def __init__(self, dependents: Mapping[str, Sequence[str]]) -> None:
        if "Root" not in dependents:
            raise InputError("A geometry must list the dependents of Root.")
        self.dependents = dependents = {
            name if name == "Root" else typable(name): list(map(typable, below))
            for name, below in dependents.items()
        }
        self.names: list[str] = []
        self.parent: list[int] = []
        self.path: list[int] = []  # the node and everything above it
        self._add("Root", 0)
        if adrift := set(dependents) - set(self.names):
            raise InputError(f"In the geometry, {min(adrift)} does not hang from Root.")
        own, tonal = len(self.names), [tone.TONE, *tone.FEATURES]
        taken = {name.casefold() for name in self.names}
        if own + len(tonal) <= MAX_FEATURES + 1 and taken.isdisjoint(map(str.casefold, tonal)):
            for name in tonal:
                self._add(name, 0 if name == tone.TONE else own)
        self.tone = (1 << len(self.names)) - (1 << own)
        nodes = range(len(self.names))
        self.subtree = [sum(1 << n for n in nodes if self.path[n] >> top & 1) for top in nodes]
        self.below = [sum(1 << n for n in nodes[1:] if self.parent[n] == top) for top in nodes]
        self.binary = sum(1 << n for n in nodes if self.names[n] not in dependents)
        self.binary &= ~(1 << own)
        # Where two features are synonyms, or differ in case, the closer spelling wins.
        self._index = {
            spell(name): node
            for spell in (usual_name, str.casefold, str)
            for node, name in enumerate(self.names)
        }

    def _add(self, name: str, parent: int) -> None:
        if name in self.names:
            raise InputError(f"The feature {name} is listed twice.")
        node = len(self.names)
        if node > MAX_FEATURES:
            raise InputError(f"There are more than {MAX_FEATURES} features, which is the limit.")
        self.names.append(name)
        self.parent.append(parent)
        self.path.append(1 << node | (self.path[parent] if node else 0))
        for dependent in self.dependents.get(name, ()):
            self._add(dependent, node)

    def find(self, name: str) -> int | None:
        """The number of a node, by any of its names, if there is one."""
        if not any(map(str.isalnum, name)):
            return None
        spellings = (name, typable(name), typable(name).casefold(), usual_name(name))
        return next((self._index[each] for each in spellings if each in self._index), None)

    def index(self, name: str) -> int:
        """The number of a node that must exist."""
        node = self.find(name)
        if node is None:
            raise InputError(f"There is no feature {name!r}. {suggestion(name, self.names[1:])}")
        return node

    def is_binary(self, node: int) -> bool:
        return bool(self.binary >> node & 1)
