"""An analysis written up as the answer to a problem set, for the terminal or for LaTeX."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from breeder.experiment.changes import (
    AT_END,
    AT_START,
    IN_AFFIX,
    IN_ROOT,
    Link,
    has_metathesis,
    links_of,
)
from breeder.experiment.gen import input_of, output_of
from breeder.grid import Grid, latex_row
from breeder.search.alternations.analysis import Analysis, Derivation
from breeder.search.alternations.morphemes import morphemes_of, rows_of
from breeder.search.settings import DECIMALS
from breeder.wording import aligned, counted
from phonology.describing.english import gloss
from phonology.describing.textbook import textbook_names
from phonology.latex import escape, preamble
from phonology.words import Word

WIDTH = 100
MOST_ROWS, MOST_TABLEAUX, LOSERS = 60, 12, 3

_PLACES = {
    IN_ROOT: "In roots",
    AT_START: "At the start of a root",
    AT_END: "At the end of a root",
    IN_AFFIX: "In affixes, or at their edges",
}


class Listing(NamedTuple):
    """A table with a row of names. `sides` is as for `aligned`."""

    rows: list[list[str]]
    sides: str

    def text(self) -> str:
        text, more = aligned(self.rows[: 1 + MOST_ROWS], self.sides), len(self.rows) - 1 - MOST_ROWS
        return f"{text}\n(and {more:,} more)" if more > 0 else text

    def latex(self) -> str:
        names, *rows = self.rows
        lines = [latex_row(names, "l" * len(names)) + r" \hline\endhead"]
        lines += [latex_row(row, self.sides) for row in rows]
        return "\n".join([rf"\begin{{longtable}}[l]{{{self.sides}}}", *lines, r"\end{longtable}"])


class Heading(str):
    """The title of a part of the answer."""

    __slots__ = ()


Part = str | Listing | Grid
Tableau = tuple[str, list[Word]]  # a caption, and a winner with its losers


class Answer:
    """What `solve` returns. It prints its lexicon, grammar, tableaux and exceptions.

    Parameters
    ----------
    analysis
        The underlying forms and the grammar that the solver found.
    notes
        Remarks to print with them.

    Attributes
    ----------
    lexicon : dict
        The segments of each morpheme, by its kind and name, as in `lexicon["suffix", "plural"]`.
    grammar : Grammar
        The heaviest constraint first.
    """

    def __init__(self, analysis: Analysis, notes: Sequence[str] = ()) -> None:
        self.analysis, self.notes = analysis, notes
        self.problem, self.grammar = analysis.problem, analysis.grammar
        self.lexicon = analysis.lexicon

    @property
    def exceptions(self) -> list[Derivation]:
        """The words that the grammar does not derive."""
        return [each for each in self.analysis.derivations if not each.is_derived]

    def text(self) -> str:
        def shown(part: Part) -> str:
            if isinstance(part, Heading):
                return part.upper()
            if isinstance(part, str):
                return "\n".join(textwrap.fill(line, WIDTH) for line in part.splitlines())
            return part.text()

        return "\n\n".join(map(shown, self._parts)) + "\n"

    __repr__ = text

    def latex(self) -> str:
        """A whole document."""

        def shown(part: Part) -> str:
            if isinstance(part, Grid):
                return f"\\adjustbox{{max width=\\linewidth}}{{%\n{part.latex()}}}"
            if isinstance(part, Listing):
                return part.latex()
            if isinstance(part, Heading):
                return rf"\section*{{{escape(part)}}}"
            return "\n\n".join(map(escape, part.splitlines()))

        body = "\n\n".join(map(shown, self._parts))
        packages = r"\usepackage[margin=2cm]{geometry}\usepackage{adjustbox,longtable,parskip}"
        head = [r"\documentclass{article}", preamble(body), packages, r"\begin{document}"]
        return "\n".join([*head, body, r"\end{document}", ""])

    @cached_property
    def constraints(self) -> list[dict[str, Any]]:
        """A row for each, the heaviest first."""
        evidence = [word for _, words in self._tableaux for word in words]
        evidence += [
            each.best for each in self.analysis.derivations[:: 1 + len(self.problem.forms) // 500]
        ]
        names = textbook_names(self.grammar.trees, evidence) if self.grammar.trees else []
        return [
            {
                "constraint": str(tree),
                "weight": round(float(weight), 4),
                "name": next(
                    (n.name for n in own if n.name != str(tree) and n.scope != "words"), ""
                ),
                "gloss": gloss(tree),
            }
            for tree, weight, own in zip(*self.grammar, names, strict=True)
        ]

    @cached_property
    def _parts(self) -> list[Part]:
        derivations = self.analysis.derivations
        derived = f"{sum(each.is_derived for each in derivations):,}"
        size = counted(len(self.grammar.trees), "constraint")
        title = f"{self.problem.name}: {derived} of {counted(len(derivations), 'word')} derived"
        parts = self._lexicon(), self._grammar(), self._alternations(), self._misfits()
        return [f"{title}, with {size}.", *self.notes, *(part for each in parts for part in each)]

    def _lexicon(self) -> Iterator[Part]:
        if not self.problem.has_paradigms:
            return
        lexicon, rows = self.analysis.lexicon, rows_of(self.problem.forms)
        affixes = [["cell", "affixes"]]
        for cell in dict.fromkeys(form.cell for form in self.problem.forms):
            prefix, _, suffix = ("".join(lexicon.get(m, ())) for m in morphemes_of("", cell))
            both = [f"/{prefix}-/"] * bool(prefix) + [f"/-{suffix}/"] * bool(suffix)
            affixes.append([cell, " ".join(both) or "∅"])
        glosses = {entry.stem: entry.gloss for entry in self.problem.entries}
        stems = [["stem", "underlying", "words"]]
        for stem, row in rows.items():
            meaning = f" ‘{glosses[stem.name]}’" * (glosses[stem.name] not in ("", stem.name))
            words = " ".join(form.word.text for form in row[:5]) + " …" * (len(row) > 5)
            stems.append([stem.name + meaning, f"/{''.join(lexicon[stem])}/", words])
        yield from (Heading("Lexicon"), Listing(affixes, "ll"), Listing(stems, "lll"))

    def _grammar(self) -> Iterator[Part]:
        yield Heading("Grammar")
        numbered = {f"C{number}": row for number, row in enumerate(self.constraints, 1)}
        rows = [[n, f"{r['weight']:.1f}", r["constraint"], r["name"]] for n, r in numbered.items()]
        if rows:
            yield Listing([["no.", "weight", "constraint", "known as"], *rows], "lrll")
            yield "\n".join(f"{n} marks {row['gloss']}." for n, row in numbered.items())
        if links := self.analysis.gen.changes.links:
            lines = ["Faithfulness is undominated, but for these changes:"]
            for place, where in _PLACES.items():
                wider = IN_ROOT * (place in (AT_START, AT_END))
                if own := [link for link, at in links.items() if at & place and not at & wider]:
                    lines.append(f"{where}: {_shown(own)}")
            yield "\n".join(lines)
        elif not self.analysis.gen.changes.metathesis:
            yield "Faithfulness is undominated: no segment changes."

    def _alternations(self) -> Iterator[Part]:
        if self._tableaux:
            yield Heading("Alternations" if self.analysis.gen.changes.links else "Tableaux")
        for caption, words in self._tableaux:
            yield from (caption, self._grid(words))

    def _misfits(self) -> Iterator[Part]:
        spelled, derivations = self.problem.spelled, self.analysis.derivations
        variable = {
            (self._input(each), spelled(each.word)): (each.share, each.probability)
            for each in derivations
            if each.share < 1
        }
        if variable:
            rows = [[a, b, f"{x:.2f}", f"{y:.2f}"] for (a, b), (x, y) in variable.items()]
            yield Heading("Variation")
            yield Listing([["input", "word", "observed", "predicted"], *rows], "llrr")
        if wrong := self.exceptions:
            rows = [[self._input(each), spelled(each.word), spelled(each.best)] for each in wrong]
            yield Heading("Exceptions")
            yield Listing([["input", "word", "predicted"], *rows], "lll")

    def _input(self, derivation: Derivation) -> str:
        return f"/{input_of(derivation.word, self.problem.chart).text}/"

    @cached_property
    def _tableaux(self) -> list[Tableau]:
        derived = [each for each in self.analysis.derivations if each.is_derived]
        changes = self.analysis.gen.changes
        tableaux = list(self._of_segments(derived))
        if changes.stresses:
            tableaux += self._of_lengths("Stress", derived)
        if changes.metathesis:
            swapped = [each for each in derived if has_metathesis(each.word, self.problem.chart)]
            tableaux += self._of_lengths("Metathesis", swapped)
        return tableaux

    def _of_segments(self, derived: Sequence[Derivation]) -> Iterator[Tableau]:
        """Each change is shown by its plainest word. Changes with one cause share a tableau."""
        chart, grammar = self.problem.chart, self.grammar
        changes = [(each, dict.fromkeys(links_of(each.word, chart))) for each in derived]
        counts: Counter[Link] = Counter()
        examples: dict[Link, Derivation] = {}
        for each, own in sorted(changes, key=lambda c: (len(c[1]), len(c[0].word.segments))):
            counts.update(own.keys())
            examples = dict.fromkeys(own, each) | examples
        commonest = [link for link, _ in counts.most_common(4 * MOST_TABLEAUX)]
        by_cause: dict[int | None, list[Link]] = defaultdict(list)
        shown: dict[int | None, list[Word]] = {}
        contests = self._contests([examples[link] for link in commonest])
        for link, words in zip(commonest, contests, strict=True):
            # The rival that shows the cause is the winner less this one change.
            rest = set(links_of(words[0], chart)) - {link}
            rival = min(words[1:] or words, key=lambda w: len(rest ^ {*links_of(w, chart)}))
            marks = grammar.marks([words[0], rival]).astype(int)
            gains = (grammar.weights * (marks[:, 1] - marks[:, 0])).round(DECIMALS)
            cause = int(gains.argmax()) if gains.max() > 0 else None
            by_cause[cause].append(link)
            chosen = [*dict.fromkeys([words[0], rival, *words])][: LOSERS + 1]
            shown.setdefault(cause, sorted(chosen, key=words.index))
        for cause, links in list(by_cause.items())[:MOST_TABLEAUX]:
            total = counted(sum(not own.keys().isdisjoint(links) for _, own in changes), "word")
            why = "" if cause is None else f", to satisfy C{cause + 1}, {grammar.trees[cause]}"
            yield f"{_shown(links)}, in {total}{why}:", shown[cause]

    def _of_lengths(self, title: str, derived: Sequence[Derivation]) -> Iterator[Tableau]:
        """Words of four syllables and of five show between them which way feet are built."""
        by_length = {len(each.word.syllables()): each for each in derived}
        lengths = sorted(by_length, key=lambda length: (abs(2 * length - 9), length))[:2]
        contests = self._contests([by_length[length] for length in lengths])
        for length, words in zip(lengths, contests, strict=True):
            yield f"{title} in a word of {counted(length, 'syllable')}:", words[: LOSERS + 1]

    def _contests(self, derivations: Sequence[Derivation]) -> Iterator[list[Word]]:
        """Each word as the grammar parses it, and then its losers, the closest first."""
        inputs = [input_of(each.word, self.problem.chart) for each in derivations]
        for each, outputs in zip(derivations, self.analysis.outputs(inputs), strict=True):
            words = [word for word, _ in outputs]
            yield sorted(words, key=lambda word: output_of(word) != output_of(each.word))

    def _grid(self, words: list[Word]) -> Grid:
        marks, harmony = self.grammar.marks(words), self.grammar.harmony(words)
        telling = np.flatnonzero(np.ptp(marks, axis=1))
        weights = self.grammar.weights[telling]
        names = [str(self.grammar.trees[at]) for at in telling]
        if sum(len(name) + 2 for name in names) > WIDTH - 35:  # a table that wraps is no use
            names = [f"C{at + 1}" for at in telling]
        rows = [
            [f"/{input_of(words[0], self.problem.chart).text}/", *names, "harmony"],
            ["weight", *(f"{weight:.1f}" for weight in weights), ""],
        ]
        for at, word in enumerate(words):
            label = ("→ " if at == 0 else "") + self.analysis.parse(word)
            cells = (str(-mark or "") for mark in marks[telling, at].tolist())
            rows.append([label, *cells, f"{harmony[at]:z.1f}"])
        return Grid(rows, "l".ljust(len(rows[0]), "r"))


def _shown(links: Sequence[Link]) -> str:
    """Changes with one outcome stand together.

    >>> _shown([("t", ""), ("b", "p"), ("d", "")])
    't d → ∅, b → p'
    """
    olds = defaultdict(list)
    for old, new in links:
        olds[new or "∅"].append(old or "∅")
    return ", ".join(f"{' '.join(each)} → {new}" for new, each in olds.items())
