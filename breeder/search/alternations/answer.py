"""An analysis written up as the answer to a problem set, for the terminal or for LaTeX."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from breeder.document import Block, Document, Heading, Paragraph, Shown, Table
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
from breeder.search.alternations.analysis import Analysis, Derivation
from breeder.search.alternations.morphemes import morphemes_of, rows_of
from breeder.search.settings import DECIMALS
from breeder.wording import counted
from phonology.describing.english import gloss
from phonology.describing.textbook import textbook_names
from phonology.words import Word

MOST_TABLEAUX, LOSERS = 12, 3

_PLACES = {
    IN_ROOT: "In roots",
    AT_START: "At the start of a root",
    AT_END: "At the end of a root",
    IN_AFFIX: "In affixes, or at their edges",
}


Example = tuple[str, list[Word]]  # a caption, and a winner with its losers


class Answer(Shown):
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

    __repr__ = Shown.__str__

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

    def document(self) -> Document:
        derivations = self.analysis.derivations
        derived = f"{sum(each.is_derived for each in derivations):,}"
        size = counted(len(self.grammar.trees), "constraint")
        title = f"{self.problem.name}: {derived} of {counted(len(derivations), 'word')} derived"
        parts = self._lexicon(), self._grammar(), self._alternations(), self._misfits()
        return Document(f"{title}, with {size}.", [*map(Paragraph, self.notes), *chain(*parts)])

    def _lexicon(self) -> Iterator[Block]:
        if not self.problem.has_paradigms:
            return
        lexicon, rows = self.analysis.lexicon, rows_of(self.problem.forms)
        affixes = []
        for cell in dict.fromkeys(form.cell for form in self.problem.forms):
            prefix, _, suffix = ("".join(lexicon.get(m, ())) for m in morphemes_of("", cell))
            both = [f"/{prefix}-/"] * bool(prefix) + [f"/-{suffix}/"] * bool(suffix)
            affixes.append([cell, " ".join(both) or "∅"])
        glosses = {entry.stem: entry.gloss for entry in self.problem.entries}
        stems = []
        for stem, row in rows.items():
            meaning = "" if glosses[stem.name] == stem.name else glosses[stem.name]
            words = ", ".join(form.word.text for form in row[:5]) + " …" * (len(row) > 5)
            stems.append([stem.name, f"/{''.join(lexicon[stem])}/", words, meaning])
        header = ["stem", "underlying", "words", "gloss" if any(row[3] for row in stems) else ""]
        yield from (Heading("Lexicon"), Table(["cell", "affixes"], affixes))
        yield Table(header, stems, links=["stem", "words"])

    def _grammar(self) -> Iterator[Block]:
        yield Heading("Grammar")
        numbered = {f"C{number}": row for number, row in enumerate(self.constraints, 1)}
        rows = [[n, r["weight"], r["constraint"], r["name"]] for n, r in numbered.items()]
        if rows:
            yield Table(["no.", "weight", "constraint", "known as"], rows, most=None)
            yield Paragraph("\n".join(f"{n} marks {row['gloss']}." for n, row in numbered.items()))
        if links := self.analysis.gen.changes.links:
            lines = ["Faithfulness is undominated, but for these changes:"]
            for place, where in _PLACES.items():
                wider = IN_ROOT * (place in (AT_START, AT_END))
                if own := [link for link, at in links.items() if at & place and not at & wider]:
                    lines.append(f"{where}: {_shown(own)}")
            yield Paragraph("\n".join(lines))
        elif not self.analysis.gen.changes.metathesis:
            yield Paragraph("Faithfulness is undominated: no segment changes.")

    def _alternations(self) -> Iterator[Block]:
        if self._tableaux:
            yield Heading("Alternations" if self.analysis.gen.changes.links else "Tableaux")
        for caption, words in self._tableaux:
            tableau = self.analysis.tableaux(words[:1], words[1:])[0].tableau
            tableau.caption = caption
            yield tableau

    def _misfits(self) -> Iterator[Block]:
        spelled, derivations = self.problem.spelled, self.analysis.derivations
        variable = {
            (self._input(each), spelled(each.word)): (each.share, each.probability)
            for each in derivations
            if each.share < 1
        }
        if variable:
            rows = [[a, b, x, y] for (a, b), (x, y) in variable.items()]
            yield Heading("Variation")
            yield Table(["input", "word", "observed", "predicted"], rows, links=["input"])
        if wrong := self.exceptions:
            rows = [[self._input(each), spelled(each.word), spelled(each.best)] for each in wrong]
            yield Heading("Exceptions")
            yield Table(["input", "word", "predicted"], rows, links=["input"])

    def _input(self, derivation: Derivation) -> str:
        return f"/{input_of(derivation.word, self.problem.chart).text}/"

    @cached_property
    def _tableaux(self) -> list[Example]:
        derived = [each for each in self.analysis.derivations if each.is_derived]
        changes = self.analysis.gen.changes
        tableaux = list(self._of_segments(derived))
        if changes.stresses:
            tableaux += self._of_lengths("Stress", derived)
        if changes.metathesis:
            swapped = [each for each in derived if has_metathesis(each.word, self.problem.chart)]
            tableaux += self._of_lengths("Metathesis", swapped)
        return tableaux

    def _of_segments(self, derived: Sequence[Derivation]) -> Iterator[Example]:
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

    def _of_lengths(self, title: str, derived: Sequence[Derivation]) -> Iterator[Example]:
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


def _shown(links: Sequence[Link]) -> str:
    """Changes with one outcome stand together.

    >>> _shown([("t", ""), ("b", "p"), ("d", "")])
    't d → ∅, b → p'
    """
    olds = defaultdict(list)
    for old, new in links:
        olds[new or "∅"].append(old or "∅")
    return ", ".join(f"{' '.join(each)} → {new}" for new, each in olds.items())
