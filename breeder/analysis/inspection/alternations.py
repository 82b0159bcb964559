"""The words of a folder that have inputs: finding them, and the tableau of each input."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from breeder.analysis.inspection.columns import Columns, SavedGrammar, numbered
from breeder.document.tableau import COLUMNS
from breeder.experiment.gen import Gen, input_of, output_of
from breeder.experiment.production import WIDTH, Outputs
from breeder.experiment.stimuli import WINNER
from breeder.experiment.task import RIVAL
from breeder.runs.competition import Competition, Explained, input_key, shares_by_input
from breeder.runs.results import Results
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.words import Word, read_word


def by_input(words: Iterable[Word], chart: Chart) -> defaultdict[object, list[Word]]:
    """The candidates of each input, by its key. Words that have no input are under None."""
    groups = defaultdict(list)
    for word in words:
        groups[input_key(word, chart) if word.source else None].append(word)
    return groups


class Derivations:
    """`words` are the observed outputs, each with its input. `names` are what else each goes by."""

    chart: Chart
    words: Sequence[Word]
    names: Sequence[Sequence[str]]

    def tableaux(
        self, words: Sequence[Word], also: Sequence[Word] = (), columns: int = COLUMNS
    ) -> list[Explained]:
        """One for the input of each word. The candidates in `also` are shown under theirs."""
        raise NotImplementedError

    def distinct(self, words: Sequence[Word]) -> list[Word]:
        """The first of each input."""
        firsts: dict[object, Word] = {}
        for word in words:
            firsts.setdefault(input_key(word, self.chart), word)
        return list(firsts.values())

    def find(self, typed: Word | str) -> list[Word]:
        """The words that have this name, input or output. Anything else is a new input."""
        named = self._by_name.get(typed, [])
        try:
            word = read_word(typed, self.chart)
        except InputError:
            if named:  # by a gloss, which need not be a word
                return named
            raise
        if word.source:
            return [word]
        found = [
            each for each in self._by_segments.get(word.segments, []) if self._fits(word, each)
        ]
        return [*named, *found] or [word]

    def _fits(self, typed: Word, word: Word) -> bool:
        """Stress and morphemes count only where they are typed."""
        given, is_stressed = input_of(word, self.chart), any(s for _, s in output_of(typed))
        return any(
            typed.segments == side.segments
            and (not is_stressed or output_of(typed) == output_of(side))
            and (len(typed.morphemes()) == 1 or typed.morphemes() == side.morphemes())
            for side in (given, word)
        )

    @cached_property
    def _by_name(self) -> dict[object, list[Word]]:
        found: dict[object, list[Word]] = defaultdict(list)
        for word, names in zip(self.words, self.names, strict=True):
            for name in set(names):
                found[name].append(word)
        return found

    @cached_property
    def _by_segments(self) -> dict[tuple[str, ...], list[Word]]:
        found = defaultdict(list)
        for word in self.words:
            for segments in {word.segments, word.source or word.segments}:
                found[segments].append(word)
        return found


class SolvedDerivations(Derivations):
    """Those of a solved problem, by default in its best run."""

    def __init__(self, results: Results, run: int | None = None) -> None:
        from breeder.search.alternations.solved import Solved  # slow to import

        self.solved, self.chart = Solved(results, run), results.chart
        self.words = [each.word for each in self.solved.observed]
        self.names = [(entry.word, entry.stem) for entry in self.solved.problem.observations]
        entries = zip(self.words, self.solved.problem.observations, strict=True)
        self._cells = {word: f"{each.stem}, {each.cell}" for word, each in entries if each.cell}

    def tableaux(
        self, words: Sequence[Word], also: Sequence[Word] = (), columns: int = COLUMNS
    ) -> list[Explained]:
        found = self.solved.tableaux(words, also, columns)
        for word, (tableau, _, _) in zip(words, found, strict=True):
            tableau.caption = ". ".join(filter(None, [self._cells.get(word), tableau.caption]))
        return found


class TrainedDerivations(Derivations):
    """Those of an experiment, test items included, under one of its grammars.

    An input competes as it does in the experiment: with the losers that it was given, or else with
    all that Gen finds. So its probabilities are those of items.csv.
    """

    def __init__(self, grammar: SavedGrammar) -> None:
        self.grammar, self._task = grammar, grammar.study.results.experiment.task
        task, self.chart = self._task, self._task.chart
        rows = [row for row in task.stimuli if row.label != RIVAL]
        pairs = [(row, task.words[task.number[row.word]]) for row in rows]
        pairs = [(row, word) for row, word in pairs if word.source]
        seen = [(word, row.frequency) for row, word in pairs if row.label == WINNER]
        self.words = list(dict.fromkeys(word for row, word in pairs if row.label in (WINNER, "")))
        self.names = [() for _ in self.words]
        self._shares = shares_by_input([w for w, _ in seen], [n for _, n in seen], self.chart)
        self._given = by_input(dict.fromkeys(word for _, word in pairs), self.chart)

    def tableaux(
        self, words: Sequence[Word], also: Sequence[Word] = (), columns: int = COLUMNS
    ) -> list[Explained]:
        chart, asked = self.chart, by_input([*words, *also], self.chart)
        inputs = {input_key(word, chart): input_of(word, chart) for word in words}
        produced, competitions = self._produced(inputs), []
        for key, given in inputs.items():
            outputs = produced[key] if key in produced else self._listed(key, asked[key])
            shares = self._shares.get(key, {})
            competitions.append(Competition(given, outputs, shares, asked[key], chart))
        marks = self.grammar.raw.marks([word for each in competitions for word in each.words])
        ends = np.cumsum([len(each.words) for each in competitions])
        found = []
        for each, own in zip(competitions, np.split(marks, ends, axis=1), strict=False):
            split = Columns(self.grammar, each.words, own)
            table = split.trees, split.weights, split.marks
            found.append(each.explained(*table, self._label, columns=columns, named=split.named))
        return list(map(numbered, found))

    def _label(self, word: Word) -> str:
        return word.transcription(chart=self.chart)

    def _produced(self, inputs: Mapping[object, Word]) -> dict[object, Outputs]:
        """What Gen finds for those inputs, by key, that were given no losers."""
        raw, chart, found = self.grammar.raw, self.chart, dict[object, Outputs]()
        for producer in self._task.producers.values():
            keys = [input_key(tableau.input, chart) for tableau in producer.tableaux]
            if not inputs.keys().isdisjoint(keys):  # they are searched together, as in the run
                found.update(zip(keys, producer.outputs(raw), strict=True))
        # Gen learns an input's new segments, so only inputs with the same ones can share a Gen.
        known = {each for word in self.words for each in (*word.segments, *(word.source or ()))}
        groups: dict[frozenset[str], dict[object, Word]] = defaultdict(dict)
        for key, given in inputs.items():
            if key not in found and len(self._given.get(key, ())) < 2:
                groups[frozenset(given.segments) - known][key] = given
        for group in groups.values():
            gen = Gen.of(self.words, chart, also=group.values())
            found.update(zip(group, gen.produce(raw, list(group.values()), WIDTH), strict=True))
        return found

    def _listed(self, key: object, asked: list[Word]) -> Outputs:
        """An input's given candidates, and any others that were asked for."""
        words = list({output_of(word): word for word in (*asked, *self._given[key])}.values())
        harmony = self.grammar.raw.harmony(words)
        chances = np.exp(harmony - np.logaddexp.reduce(harmony)).tolist()
        return sorted(zip(words, chances, strict=True), key=lambda pair: -pair[1])
