"""Finding an analysis: propose entries, breed their grammar, and keep whatever lowers the cost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from breeder.search.alternations.analysis import Analysis
from breeder.search.alternations.exponents import Exponent
from breeder.search.alternations.lexicon import Entries, Entry, Paradigms, is_lone, paradigms_of
from breeder.search.alternations.problem import Form
from breeder.search.alternations.processes import Surface
from breeder.search.alternations.proposals import Dictated, Proposal, openings
from breeder.search.alternations.settings import SAMPLE, ProblemSettings
from breeder.search.alternations.weighing import Draft, Effort, Weigher
from phonology.features.chart import Chart


class Solver:
    """The search on some words."""

    def __init__(
        self,
        forms: Sequence[Form],
        chart: Chart,
        dictated: Dictated,
        settings: ProblemSettings,
        rng: np.random.Generator,
    ) -> None:
        self.chart, self.dictated, self.restarts = chart, dictated, settings.restarts
        surface = Surface.of([form.word for form in forms], chart)
        self.weigher = Weigher(chart, surface, frozenset(dictated.stems), settings, rng)
        self.has_paradigms = bool(forms[0].cell)
        paradigms = list(paradigms_of(forms, chart).items())
        self.paradigms = dict(paradigms[at] for at in rng.permutation(len(paradigms)))
        self.sample = _first(self.paradigms, SAMPLE)

    def solved(self) -> Draft:
        """A large problem is analysed on a sample. Then the answer is weighed on all the words,
        against one with no phonology, and one that has also met the few unforeseen words."""
        plain, best = self._best_lexicon(self.sample) if self.has_paradigms else (None, None)
        best = self._finished(self.sample, best, self.restarts)
        if len(self.sample) == len(self.paradigms):
            return best
        whole = self._extended(best, Effort.FULL)
        if plain and plain.proposal != best.proposal:
            whole = _cheapest(whole, self._extended(plain, Effort.FULL))
        odd = dict(self._unforeseen(whole.analysis, best.analysis))
        if odd and (not self.has_paradigms or _first(odd, SAMPLE // 8) == odd):
            other = self._continued({**self.sample, **_first(odd, SAMPLE)}, best)
            whole = _cheapest(whole, self._extended(other, Effort.FULL))
        return whole

    def continued(self, draft: Draft) -> Draft:
        """From the analysis of most of the words to one of all."""
        if len(self.sample) < len(self.paradigms):
            return self._extended(draft, Effort.SKETCH)
        return self._continued(self.sample, draft)

    def _best_lexicon(self, paradigms: Paradigms) -> tuple[Draft | None, Draft | None]:
        """The draft of the first proposal, and the cheapest of all."""
        sure, seen = _sure(paradigms), list[Entries]()
        first = best = None
        for proposal in openings(sure, self.dictated, self.chart):
            best = self._tried(proposal, sure, best, None, seen)
            first = first or best
        assert best and best.proposal
        for move in best.proposal.moves(sure, best.analysis.entries):
            assert best.proposal
            best = self._tried(best.proposal.moved(move), sure, best, best, seen)
        return first, best

    def _tried(
        self,
        proposal: Proposal,
        paradigms: Paradigms,
        best: Draft | None,
        before: Draft | None,
        seen: list[Entries],
    ) -> Draft:
        entries = proposal.entries(paradigms)
        if best and entries in seen:
            return best
        seen.append(entries)
        draft = self.weigher.draft(entries, before, Effort.SKETCH, best.cost if best else np.inf)
        return _cheapest(best, draft and replace(draft, proposal=proposal))

    def _continued(self, paradigms: Paradigms, draft: Draft) -> Draft:
        best, seen = None, list[Entries]()
        if not draft.proposal:
            return self._finished(paradigms, draft, 0)
        for proposal in (draft.proposal, replace(draft.proposal, phonological=None)):
            best = self._tried(proposal, _sure(paradigms), best, draft, seen)
        return self._finished(paradigms, best, 0)

    def _finished(self, paradigms: Paradigms, draft: Draft | None, restarts: int) -> Draft:
        """With the lone stems, a full grammar, and no constraint that is dearer than its words."""
        weigh = self.weigher.draft
        is_cut = draft and draft.proposal
        entries = (
            _reconsidered(draft.analysis, paradigms) if draft and is_cut else _as_given(paradigms)
        )
        best = _cheapest(weigh(entries, draft, Effort.FULL, restarts=restarts))
        if is_cut and (entries := _reconsidered(best.analysis, paradigms)) != best.analysis.entries:
            best = _cheapest(best, weigh(entries, best, Effort.FULL, best.cost))
        for forms in best.narrow:
            entries = self.weigher.excepted(best.analysis.entries, forms, best.analysis.phonology)
            if weigh(entries, best, Effort.NONE, best.cost):
                best = _cheapest(best, weigh(entries, best, Effort.FULL, best.cost))
        return best

    def _extended(self, draft: Draft, effort: Effort) -> Draft:
        """For all the words, under the grammar that some of them gave."""
        if not draft.proposal:
            whole = self.weigher.extended(draft, _as_given(self.paradigms))
            return self.weigher.completed(whole, whole.analysis.entries, effort)
        proposal = replace(draft.proposal, phonological=draft.analysis.phonology.kinds)
        whole = self.weigher.extended(draft, proposal.entries(_sure(self.paradigms)))
        return self.weigher.completed(whole, _reconsidered(whole.analysis, self.paradigms), effort)

    def _unforeseen(
        self, whole: Analysis, sampled: Analysis
    ) -> Iterator[tuple[str, Sequence[Form]]]:
        """The stems with a word that is listed, or marked like none in the sample."""
        for name, entry in whole.entries.items():
            if name not in self.sample and _is_odd(entry, sampled.choices.counts, 0):
                yield name, entry.forms


def _cheapest(*drafts: Draft | None) -> Draft:
    return min(filter(None, drafts), key=lambda draft: draft.cost)


def _is_odd(entry: Entry, counts: Counter, most: int) -> bool:
    """Whether a word of it is listed, or has a marking that at most so many words have."""
    return any(
        exponent is None or (form.cell and min(counts[form.cell, m] for m in exponent) <= most)
        for form, exponent in entry.words()
    )


def _reconsidered(analysis: Analysis, paradigms: Paradigms) -> Entries:
    """With the likeliest entry for each stem that is new or lone, or has a word like no other."""
    entries, counts = analysis.entries, analysis.choices.counts
    doubtful = {
        name: forms
        for name, forms in paradigms.items()
        if name not in entries or is_lone(forms) or _is_odd(entries[name], counts, 1)
    }
    likeliest = analysis.likely_entries(doubtful)
    return {
        name: likeliest[name][0][0] if name in doubtful else entries[name] for name in paradigms
    }


def _first(paradigms: Paradigms, words: int) -> Paradigms:
    ends = np.cumsum([len(forms) for forms in paradigms.values()])
    return dict(list(paradigms.items())[: np.searchsorted(ends, words) + 1])


def _sure(paradigms: Paradigms) -> Paradigms:
    return {name: forms for name, forms in paradigms.items() if not is_lone(forms)} or paradigms


def _as_given(paradigms: Paradigms) -> Entries:
    return {name: Entry((), forms, [Exponent()] * len(forms)) for name, forms in paradigms.items()}
