"""A solved problem, opened. Every probability that is printed for it comes from here.

A word of the problem is derived by the best analysis. A new word is predicted by all of them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from breeder.document.tableau import COLUMNS
from breeder.experiment.gen import input_of
from breeder.runs import layout
from breeder.runs.competition import Competition, Explained, input_key
from breeder.runs.results import Results, reading
from breeder.search.alternations.analysis import Forecast, Output, mixture
from breeder.search.alternations.exponents import Exponent
from breeder.search.alternations.lexicon import Entry, candidate
from breeder.search.alternations.problem import Form, Problem, saved_problem
from breeder.search.alternations.saving import saved_committee
from breeder.search.alternations.sounds import sounds_of
from phonology.errors import InputError
from phonology.roles import IN_FOOT, STARTS_FOOT
from phonology.words import Word

Key = tuple[str, str]  # an entry's name and a cell

_AGREED = (
    "Harmonies are the best analysis's. Probabilities also allow for the other analyses, and for "
    "the unforeseen."
)


class Observed(NamedTuple):
    """A word of the problem as a candidate, with its part in the observations of its cell."""

    form: Form
    key: Key
    word: Word
    share: float
    is_listed: bool


class Account(NamedTuple):
    """What the analysis makes of a word of the problem.

    It is derived if it is not listed, and is among the k likeliest outputs where k were observed.
    """

    word: Word
    share: float
    probability: float
    best: Word
    rival: Word | None  # the next best
    is_derived: bool


class Solved:
    """One run of `solve`, by default the best."""

    def __init__(
        self, results: Results, run: int | None = None, problem: Problem | None = None
    ) -> None:
        if results.kind != layout.PROBLEM_KIND:
            raise InputError(f"{results.folder} does not come from `breeder solve`.")
        if problem is None:
            with reading(results.folder / layout.PROBLEM) as path:
                problem = saved_problem(path, results.chart, results.name)
        self.results, self.problem, self.chart = results, problem, problem.chart
        self.run = best_run(results) if run is None else run
        self.committee = saved_committee(results, self.run, problem)
        self.analysis = self.committee.analyses[0]
        self.grammar = self.analysis.phonology.grammar

    def observed_in(self, name: str) -> list[Observed]:
        """The words of one entry."""
        entry, totals, found = self.analysis.entries[name], defaultdict[str, float](float), []
        for form in entry.forms:
            totals[form.cell] += form.count
        for form, exponent in entry.words():
            given = entry.input(form, exponent or self._usual(entry, form.cell), self.chart)
            word, share = candidate(given, form.word, self.chart), form.count / totals[form.cell]
            found.append(Observed(form, (name, form.cell), word, share, exponent is None))
        return found

    @cached_property
    def observed(self) -> list[Observed]:
        """In the order of the problem's forms."""
        found = {
            each.form: each for name in self.analysis.entries for each in self.observed_in(name)
        }
        return [found[form] for form in self.problem.forms]

    def of_problem(self, keys: Sequence[Key]) -> list[Forecast]:
        """For some cells or inputs that the problem has. A listed word is said as it is."""
        entries = {name: self.observed_in(name) for name in dict(keys)}
        variants = [[each for each in entries[key[0]] if each.key == key] for key in keys]
        given = {
            e: input_of(e.word, self.chart) for own in variants for e in own if not e.is_listed
        }
        inputs = list(dict.fromkeys(given.values()))
        made = dict(zip(inputs, self.analysis.of_inputs(inputs), strict=True))

        def forecast(each: Observed) -> Forecast:
            if each.is_listed:
                return {sounds_of(each.word): Output(1.0, each.word)}
            return made[given[each]]

        return [mixture([(each.share, forecast(each)) for each in own]) for own in variants]

    def of_inputs(self, inputs: Sequence[Word]) -> list[Forecast]:
        """Where the inputs were found, each analysis has its own, so only the best can take one."""
        if self.problem.has_paradigms:
            return self.analysis.of_inputs(inputs)
        names = [self._names.get(input_key(each, self.chart)) for each in inputs]
        old = iter(self.of_problem([(name, "") for name in names if name]))
        new = iter(
            self.committee.of_inputs([w for w, n in zip(inputs, names, strict=True) if not n])
        )
        return [next(old if name else new) for name in names]

    @cached_property
    def accounts(self) -> list[Account]:
        """In the order of the problem's forms."""
        variants = defaultdict(set)
        for each in self.observed:
            variants[each.key].add(sounds_of(each.word))
        forecasts, accounts = dict(zip(variants, self.of_problem([*variants]), strict=True)), []
        for each in self.observed:
            forecast, own = forecasts[each.key], sounds_of(each.word)
            best, rival, *_ = (*(output.parse for output in forecast.values()), None, None)
            is_derived = not each.is_listed and own in [*forecast][: len(variants[each.key])]
            probability = forecast[own].probability if own in forecast else 0.0
            accounts.append(
                Account(each.word, each.share, probability, best or each.word, rival, is_derived)
            )
        return accounts

    def tableaux(
        self, words: Sequence[Word], also: Sequence[Word] = (), columns: int = COLUMNS
    ) -> list[Explained]:
        """The tableau of each word's input. A word is one of `observed`, any other candidate, or an
        input alone. The candidates in `also` are shown in the tableaux of their inputs."""
        chart, found = self.chart, []
        inputs = [input_of(word, chart) for word in words]
        own = [self._by_word.get(word, []) for word in words]
        old = iter(self.of_problem([each[0].key for each in own if each]))
        new = iter(
            self.of_inputs([given for given, each in zip(inputs, own, strict=True) if not each])
        )
        for word, given, variants in zip(words, inputs, own, strict=True):
            key, forecast = input_key(given, chart), next(old if variants else new)
            outputs = [
                (o.parse, o.probability)
                for o in forecast.values()
                if o.parse.source == given.segments
            ]
            caption = ""
            if any(each.is_listed for each in variants):
                caption = "This word is listed, so it wins whatever its harmony."
                rest = self.analysis.of_inputs([given])[0]
                outputs += [(o.parse, 0.0) for sounds, o in rest.items() if sounds not in forecast]
            elif self._is_agreed and not variants and key not in self._names:
                caption = _AGREED
            asked = [w for w in (word, *also) if w.source and input_key(w, chart) == key]
            shares = {
                each.word: each.share for each in variants if each.word.source == given.segments
            }
            rivals = Competition(given, outputs, shares, asked, chart)
            marks = self.grammar.marks(rivals.words)
            found.append(rivals.explained(*self.grammar, marks, self.parse, columns=columns))
            found[-1].tableau.caption = f"{caption} {found[-1].tableau.caption}".strip()
        return found

    def parse(self, word: Word) -> str:
        """A candidate with its syllables and morphemes, and its feet if a constraint sees them."""
        if not self._sees_feet:
            roles = tuple(role & ~(STARTS_FOOT | IN_FOOT) for role in word.roles)
            word = word._replace(roles=roles)
        return word.transcription(chart=self.chart)

    def regular_input(self, word: Observed) -> Word:
        """The input that a word would have if it were like most."""
        entry = self.analysis.entries[word.key[0]]
        return entry.input(word.form, self._usual(entry, word.form.cell), self.chart)

    def _usual(self, entry: Entry, cell: str) -> Exponent:
        """The likeliest exponent that is no stem's alone."""
        choices = self.analysis.choices
        odds = choices.odds([(entry.underlying, cell)])[0] if cell else {}
        shared = [e for e in odds if min(choices.counts[cell, marking] for marking in e) > 1]
        return max(shared, key=odds.__getitem__, default=Exponent())

    @property
    def _is_agreed(self) -> bool:
        return not self.problem.has_paradigms and self.committee.held_out.words > 0

    @cached_property
    def _by_word(self) -> Mapping[Word, list[Observed]]:
        """Each word of the problem, with the variants of its cell."""
        variants = defaultdict(list)
        for each in self.observed:
            variants[each.key].append(each)
        return {each.word: variants[each.key] for each in self.observed}

    @cached_property
    def _names(self) -> dict[object, str]:
        entries = self.analysis.entries.items()
        return {input_key(entry.forms[0].word, self.chart): name for name, entry in entries}

    @cached_property
    def _sees_feet(self) -> bool:
        nodes = (node for tree in self.grammar.trees for node in tree.view().walk())
        return any(n.level == "Ft" or {"footed", "unfooted"} & {*n.properties} for n in nodes)


def best_run(results: Results) -> int:
    """The one with the least cost."""
    with reading(results.file(None, layout.RESULT)):
        return min(results.finished(), key=lambda run: results.result(run)["cost"])
