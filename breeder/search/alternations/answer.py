"""An analysis written up as the answer to a problem set. It opens with how far to trust it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from breeder.document import Block, Bullets, Document, Heading, Paragraph, Table
from breeder.experiment.changes import AT_END, AT_START, IN_AFFIX, IN_ROOT
from breeder.experiment.gen import input_of
from breeder.runs import layout
from breeder.runs.results import Result, reading
from breeder.search.alternations import explanations, patterns, verdict
from breeder.search.alternations.saving import morphemes_of
from breeder.search.alternations.settings import SAMPLE
from breeder.search.alternations.solved import Account, Solved
from breeder.search.alternations.wugs import Wugs, WugTest
from breeder.wording import in_slashes
from phonology.describing.description import describe
from phonology.describing.english import gloss
from phonology.describing.evidence import Evidence
from phonology.grammar import Grammar
from phonology.tables import DataFrame, as_frame
from phonology.words import Word

_WORDS_SHOWN = 5  # of a stem
_PLACES = {
    IN_ROOT: "In roots",
    AT_START: "At the start of a root",
    AT_END: "At the end of a root",
    IN_AFFIX: "In affixes, or at their edges",
}


class Answer(Result):
    """What `solve` returns. It prints how well it predicts, and then its lexicon and grammar.

    Parameters
    ----------
    solved
        The run that it describes.
    notes
        Remarks to print with it.

    Attributes
    ----------
    held_out : float or None
        The share of hidden words that came out right.
    lexicon : dict
        The sounds of each stem, and of each cell's commonest affixes, by kind and name, as in
        `lexicon["suffix", "plural"]`.
    grammar : Grammar
        The heaviest constraint first.
    """

    def __init__(self, solved: Solved, notes: Sequence[str] = ()) -> None:
        self.solved, self.notes, self.results = solved, notes, solved.results
        self.problem, self.grammar = solved.problem, solved.grammar
        self.held_out = solved.committee.held_out.accuracy
        self.lexicon = morphemes_of(solved.analysis)

    @property
    def exceptions(self) -> list[Account]:
        """The words that the grammar does not derive."""
        return [each for each in self.solved.accounts if not each.is_derived]

    @cached_property
    def constraints(self) -> list[dict[str, Any]]:
        """A row for each, the heaviest first. It has a name only if the words could show it."""
        accounts = self.solved.accounts[:: 1 + len(self.problem.forms) // SAMPLE]
        words = [word for each in accounts for word in (each.best, each.rival) if word]
        evidence, rows = Evidence(words, self.problem.chart), []
        for tree, weight in zip(*self.grammar, strict=True):
            name = describe(tree, evidence, exact=True).name
            row = {"constraint": str(tree), "weight": round(float(weight), 4)}
            rows.append(row | {"name": name, "gloss": gloss(tree)})
        return rows

    def words(self) -> dict[str, list[Any]]:
        """The columns of words.csv."""
        rows, accounts = self.problem.observations, self.solved.accounts
        return {
            "stem": [row.stem for row in rows],
            "cell": [row.cell for row in rows],
            "input": [input_of(each.word, self.problem.chart).text for each in accounts],
            "word": [row.word for row in rows],
            "probability": [round(each.probability, 4) for each in accounts],
            "derived": ["yes" if each.is_derived else "no" for each in accounts],
            "best": [each.best.text for each in accounts],
            "rival": [each.rival.text if each.rival else "" for each in accounts],
        }

    def to_frame(self) -> DataFrame:
        """A row for each word of the problem."""
        return as_frame(self.words())

    def to_grammar(self, run: int | None = None) -> Grammar:
        """A run's trees and weights, heaviest first. By default the best run's."""
        return self.grammar if run is None else super().to_grammar(run)

    def document(self) -> Document:
        parts = (
            self._lexicon(),
            self._grammar(),
            self._alternations(),
            self._misfits(),
            self._wug_test(),
            self._stems(),
        )
        blocks = [*verdict.blocks(self.solved), *map(Paragraph, self.notes), *chain(*parts)]
        return Document(verdict.title(self.solved), blocks)

    @cached_property
    def _typed(self) -> dict[object, str]:
        pairs = zip(self.problem.forms, self.problem.observations, strict=True)
        return {form: row.word for form, row in pairs}

    def _lexicon(self) -> Iterator[Block]:
        if self.problem.has_paradigms:
            yield Heading("Exponents")
            yield from patterns.exponent_blocks(self.solved.analysis, self._typed)
            yield from patterns.choice_blocks(self.solved.analysis, self._typed)

    def _stems(self) -> Iterator[Block]:
        if not self.problem.has_paradigms:
            return
        glosses, rows = {row.stem: row.gloss for row in self.problem.observations}, []
        for name, entry in sorted(self.solved.analysis.entries.items()):
            words = [self._typed[form] for form in entry.forms]
            shown = words if len(words) <= _WORDS_SHOWN else [*words[:_WORDS_SHOWN], "…"]
            meaning = "" if glosses[name] == name else glosses[name]
            rows.append([name, f"/{''.join(entry.underlying)}/", ", ".join(shown), meaning])
        header = ["stem", "underlying", "words", "gloss" if any(row[3] for row in rows) else ""]
        yield from (Heading("Stems"), Table(header, rows, links=["stem", "words"]))

    def _grammar(self) -> Iterator[Block]:
        yield Heading("Grammar")
        numbered = {f"C{number}": row for number, row in enumerate(self.constraints, 1)}
        pairs = zip(numbered.items(), self.grammar.trees, strict=True)
        if rows := [[n, row["weight"], tree, row["name"]] for (n, row), tree in pairs]:
            yield Table(["no.", "weight", "constraint", "known as"], rows, most=None)
            yield Paragraph("\n".join(f"{n} marks {row['gloss']}." for n, row in numbered.items()))
        shown = self.solved.analysis.phonology.shown
        if links := dict(sorted(shown.links.items())):
            lines = []
            for place, where in _PLACES.items():
                wider = IN_ROOT if place in (AT_START, AT_END) else 0
                if own := [link for link, at in links.items() if at & place and not at & wider]:
                    lines.append(f"{where}: {explanations.changes_in_words(own)}")
            yield Bullets(
                lines, "Faithfulness is undominated, but for these changes and their like:"
            )
        elif not shown.metathesis:
            yield Paragraph("Faithfulness is undominated: the grammar changes no segment.")

    def _alternations(self) -> Iterator[Block]:
        if examples := list(explanations.examples(self.solved)):
            yield Heading("Alternations" if self.solved.analysis.phonology.links else "Tableaux")
        for caption, words in examples:
            tableau = self.solved.tableaux(words[:1], words[1:])[0].tableau
            tableau.caption = f"{tableau.caption} {caption}".strip()
            yield tableau

    def _misfits(self) -> Iterator[Block]:
        spelled, solved = self.problem.spelled, self.solved
        variable = [
            [self._input(each.word), spelled(each.word), each.share, each.probability]
            for each in solved.accounts
            if each.share < 1
        ]
        if variable:
            yield Heading("Variation")
            yield Table(["input", "word", "observed", "predicted"], variable, links=["input"])
        if odd := verdict.exceptional(solved):
            regular = solved.analysis.of_inputs([solved.regular_input(each) for each in odd])
            rows = [
                [
                    *each.key,
                    self._typed[each.form],
                    spelled(next(iter(own.values())).parse) if own else "",
                ]
                for each, own in zip(odd, regular, strict=True)
            ]
            header = ["stem", "cell"] if self.problem.has_paradigms else ["input", ""]
            yield Heading("Exceptions")
            yield Table([*header, "word", "if it were regular"], sorted(rows), links=["word"])

    def _wug_test(self) -> Iterator[Block]:
        if (self.results.folder / layout.WUGS).exists():
            with reading(self.results.folder / layout.WUGS) as path:
                test = WugTest(self.solved, Wugs.saved(path, self.problem))
            yield from (Heading("Wug test"), *test.blocks())

    def _input(self, word: Word) -> str:
        return in_slashes(input_of(word, self.problem.chart).text)
