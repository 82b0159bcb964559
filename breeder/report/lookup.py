"""What the page's look-up finds. The page has no matcher and no Gen, so all is counted here."""

import base64
import gzip
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from breeder.analysis.inspection.alternations import Derivations
from breeder.analysis.inspection.tableau import output_text
from breeder.document import Block, Document, Table
from breeder.document.html import MOST_IN_A_PAGE, as_html
from breeder.experiment.gen import input_of
from breeder.runs.competition import input_key
from phonology.words import Word

if TYPE_CHECKING:
    from breeder.analysis.inspection.fits import FitTableaux

MOST_TABLEAUX, MOST_OF_A_FIT = 5000, 50_000
_PACK = 200  # tableaux that are compressed together, and unpacked when one of them is looked up


def packed(data: Any) -> str:
    """Plain data and numpy arrays, as compressed JSON."""
    text = msgspec.json.encode(data, enc_hook=lambda array: array.tolist())
    return base64.b64encode(gzip.compress(text, 6, mtime=0)).decode()


def rendered(block: Block) -> list[str]:
    """A block's HTML, and the LaTeX that its button copies."""
    markup = as_html(block, in_page=True)
    if isinstance(block, Table):
        block = replace(block, rows=block.rows[:MOST_IN_A_PAGE])
    return [markup, Document("", [block]).latex(whole=False)]


class Ready(msgspec.Struct):
    """Whole tableaux, and how many more there was no room for.

    The `keys` of each are three lists: how its input is written, what else names it, such as its
    word or stem, and its losing candidates.
    """

    keys: list[list[list[str]]]
    tableaux: list[list[str]]
    omitted: int

    def packs(self) -> list[str]:
        """The keys, and then the tableaux in parts."""
        head = {"keys": self.keys, "omitted": self.omitted, "pack": _PACK}
        parts = (self.tableaux[at : at + _PACK] for at in range(0, len(self.tableaux), _PACK))
        return [packed(head), *map(packed, parts)]


def of_derivations(
    derivations: Derivations,
    added: Sequence[str],
    most: int,
    columns: int,
    first: Iterable[str] = (),
) -> Ready:
    """The tableau of each input. The `added` words come first, and then those named in `first`."""
    chart = derivations.chart
    names: dict[object, list[str]] = defaultdict(list)
    for word, own in zip(derivations.words, derivations.names, strict=True):
        names[input_key(word, chart)] += [*own, *_spellings(word)]
    wanted = set(first)
    known = sorted(derivations.words, key=lambda w: wanted.isdisjoint(names[input_key(w, chart)]))
    asked = [word for each in added for word in derivations.find(each)]
    words = derivations.distinct([*asked, *known])
    shown, keys, tableaux = words[: most + len(asked)], [], []
    explained = derivations.tableaux(shown, (), columns) if shown else []
    for word, (tableau, candidates, _) in zip(shown, explained, strict=True):
        winning, losing = [*names[input_key(word, chart)]], list[str]()
        for row, candidate in zip(tableau.rows, candidates, strict=True):
            (winning if row.is_winner else losing).extend(_spellings(candidate))
        groups = _spellings(input_of(word, chart)), winning, losing
        keys.append([list(dict.fromkeys(filter(None, texts))) for texts in groups])
        tableaux.append(rendered(tableau))
    return Ready(keys, tableaux, len(words) - len(shown))


def _spellings(word: Word) -> list[str]:
    """As it was typed, and in the chart's own symbols."""
    return [output_text(word.text), "".join(word.segments)]


def of_fit(fit: "FitTableaux") -> Ready:
    """The worst first."""
    places = fit.worst_first[:MOST_OF_A_FIT]
    keys = [[[fit.given.inputs[at]], [], list(fit.outputs(at))] for at in places]
    return Ready(keys, list(map(rendered, fit.blocks(places))), len(fit.worst_first) - len(places))
