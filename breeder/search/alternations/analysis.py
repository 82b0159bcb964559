"""A problem with its lexicon and grammar, which between them produce words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from breeder.document.tableau import COLUMNS
from breeder.experiment.gen import WIDTH, Gen, input_of, output_of
from breeder.runs import layout
from breeder.runs.competition import Competition, Explained, input_key, shares_by_input
from breeder.runs.results import Results, reading
from breeder.search.alternations.morphemes import Form, Lexicon, Morpheme, rows_of
from breeder.search.alternations.problem import Problem, read_problem
from breeder.search.alternations.underlying import derivation, first_stems, likeliest_stems
from phonology.errors import InputError
from phonology.grammar import Grammar
from phonology.roles import IN_FOOT, STARTS_FOOT
from phonology.tables import read_table
from phonology.words import Word

Outputs = list[tuple[Word, float]]


class Derivation(NamedTuple):
    """An observed word with its input, and what the grammar makes of that input.

    `share` is the word's part in the observations of its input. A word is derived if it is the
    likeliest output, or among the likeliest k where the input has k outputs.
    """

    word: Word
    share: float
    probability: float
    best: Word
    rival: Word | None  # the next best
    is_derived: bool


@dataclass(frozen=True)
class Analysis:
    problem: Problem
    lexicon: Lexicon
    grammar: Grammar

    @classmethod
    def saved(cls, results: Results, run: int | None = None) -> "Analysis":
        """That of a run, by default the best."""
        if results.kind != layout.PROBLEM_KIND:
            raise InputError(f"{results.folder} does not come from `breeder solve`.")
        run = best_run(results) if run is None else run
        with reading(results.folder / layout.PROBLEM) as path:
            problem = replace(read_problem(path, results.chart), name=results.name)
        with reading(results.file(run, layout.MORPHEMES)) as path:
            rows = read_table(path, composed=False).records("kind", "name", "segments")
            lexicon = {Morpheme(r["kind"], r["name"]): (*r["segments"].split(),) for r in rows}
            analysis = cls(problem, lexicon, results.history(run).grammar().heaviest_first())
            analysis.words  # noqa: B018 (a morpheme that is missing is damage to this file)
        return analysis

    @cached_property
    def words(self) -> list[Word]:
        """Each word of the problem with its input."""
        return [derivation(form, self.lexicon) for form in self.problem.forms]

    @cached_property
    def gen(self) -> Gen:
        return self.problem.gen(self.words)

    def outputs(self, inputs: Sequence[Word], width: int = WIDTH) -> list[Outputs]:
        """The likeliest outputs of each input. They do not depend on the other inputs."""
        return by_new_segments(
            inputs, self.gen, lambda new: self.problem.gen(self.words, new), self.grammar, width
        )

    @cached_property
    def derivations(self) -> list[Derivation]:
        given = [input_of(word, self.problem.chart) for word in self.words]
        distinct = {each[1:3]: each for each in given}
        found = self.outputs([*distinct.values()])
        outputs = dict(zip(distinct, found, strict=True))
        counts: dict[object, dict[object, float]] = defaultdict(lambda: defaultdict(float))
        for word, each, form in zip(self.words, given, self.problem.forms, strict=True):
            counts[each[1:3]][output_of(word)] += form.count
        derivations = []
        for word, each in zip(self.words, given, strict=True):
            made, seen, own = outputs[each[1:3]], counts[each[1:3]], output_of(word)
            chances = {output_of(output): probability for output, probability in made}
            share, is_derived = seen[own] / sum(seen.values()), own in [*chances][: len(seen)]
            best, rival = made[0][0] if made else each, made[1][0] if made[1:] else None
            derivations.append(
                Derivation(word, share, chances.get(own, 0.0), best, rival, is_derived)
            )
        return derivations

    def tableaux(
        self, words: Sequence[Word], also: Sequence[Word] = (), columns: int = COLUMNS
    ) -> list[Explained]:
        """The tableau of each word's input, with the probabilities that `outputs` gives.

        A word is one of `words`, any other candidate, or an input alone. The candidates in `also`
        are shown in the tableaux of their inputs.
        """
        chart, grammar = self.problem.chart, self.grammar
        inputs, found = [input_of(word, chart) for word in words], []
        for word, given, outputs in zip(words, inputs, self.outputs(inputs), strict=True):
            key = input_key(given, chart)
            asked = [w for w in (word, *also) if w.source and input_key(w, chart) == key]
            rivals = Competition(given, outputs, self._shares.get(key, {}), asked, chart)
            marks = grammar.marks(rivals.words)
            found.append(rivals.explained(*grammar, marks, self.parse, columns=columns))
        return found

    @cached_property
    def _shares(self) -> dict[object, dict[Word, float]]:
        counts = (form.count for form in self.problem.forms)
        return shares_by_input(self.words, counts, self.problem.chart)

    def parse(self, word: Word) -> str:
        """A candidate with its syllables and morphemes, and its feet if a constraint sees them."""
        if not self._sees_feet:
            word = word._replace(
                roles=tuple(role & ~(STARTS_FOOT | IN_FOOT) for role in word.roles)
            )
        return word.transcription(chart=self.problem.chart)

    @cached_property
    def _sees_feet(self) -> bool:
        nodes = (node for tree in self.grammar.trees for node in tree.view().walk())
        return any(n.level == "Ft" or {"footed", "unfooted"} & {*n.properties} for n in nodes)

    def with_stems(self, forms: Sequence[Form]) -> "Analysis":
        """With the likeliest underlying forms of some new stems."""
        gen = self.problem.gen(self.words, [form.word for form in forms])
        known = [stem for stem, row in rows_of(self.problem.forms).items() if len(row) > 1]
        lexicon = first_stems(forms, self.lexicon, self.problem.chart) | self.lexicon
        stems = likeliest_stems(forms, lexicon, known, gen, self.grammar)
        return Analysis(self.problem, self.lexicon | stems, self.grammar)


def best_run(results: Results) -> int:
    """The one with the least cost."""
    with reading(results.file(None, layout.RESULT)):
        return min(results.finished(), key=lambda run: results.result(run)["cost"])


def by_new_segments(
    inputs: Sequence[Word],
    gen: Gen,
    knowing: Callable[[Iterable[Word]], Gen],
    grammar: Grammar,
    width: int,
) -> list[Outputs]:
    """A new segment widens Gen, but only for the inputs that have it."""
    groups = defaultdict(list)
    for at, word in enumerate(inputs):
        groups[frozenset(word.segments).difference(gen.inventory.symbols)].append(at)
    outputs: dict[int, Outputs] = {}
    for new, places in groups.items():
        some = [inputs[at] for at in places]
        found = (knowing(some) if new else gen).produce(grammar, some, width)
        outputs.update(zip(places, found, strict=True))
    return [outputs[at] for at in range(len(inputs))]
