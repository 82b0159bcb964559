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
from breeder.search.alternations.proposals import Dictated, Proposal, first_proposals
from breeder.search.alternations.settings import SAMPLE, ProblemSettings
from breeder.search.alternations.weighing import Draft, Effort, Weigher, chance_difference
from phonology.features.chart import Chart

_FEW_WORDS = 25  # that a sample has missed, and that may be one rare process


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
        self.weigher = Weigher(chart, surface, dictated, settings, rng)
        self.has_paradigms = bool(forms[0].cell)
        paradigms = list(paradigms_of(forms, chart).items())
        self.paradigms = dict(paradigms[at] for at in rng.permutation(len(paradigms)))
        self.sample = _first(self.paradigms, SAMPLE)

    def solved(self) -> Draft:
        """From nothing."""
        sketches = self._finalists(self.sample) if self.has_paradigms else [None]
        drafts = [self._finished(self.sample, each, self.restarts) for each in sketches]
        if len(self.sample) < len(self.paradigms):
            return self.weigher.refined(self._beyond(drafts))
        return self.weigher.refined(min(drafts, key=_handicapped_cost))

    def continued(self, draft: Draft) -> Draft:
        """From the analysis of most of the words to one of all."""
        if len(self.sample) < len(self.paradigms):
            return self.weigher.refined(self._extended(draft), Effort.SKETCH)
        return self.weigher.refined(self._continued(self.sample, draft))

    def _beyond(self, drafts: Sequence[Draft]) -> Draft:
        """From the drafts for a sample to one for all the words.

        Only the first, the plainest, says which stems take which pattern, so the best of the others
        must save more than chance would. The winner then meets any few words that it did not
        foresee.
        """

        def sketched(draft: Draft) -> Draft:
            return self.weigher.with_choices(draft, Effort.SKETCH)

        best, other = drafts[0], _cheapest(*drafts)
        whole = self._extended(best)
        if other is not best:
            whole, rival = sketched(whole), sketched(self._extended(other))
            if rival.cost < whole.cost - chance_difference(_disputed(whole, rival)):
                best, whole = other, rival
        odd = dict(self._unforeseen(whole.analysis, best.analysis))
        if odd and (not self.has_paradigms or _first(odd, _FEW_WORDS) == odd):
            other = self._continued({**self.sample, **_first(odd, SAMPLE)}, best)
            if other.analysis.phonology.links:
                whole = _cheapest(sketched(whole), sketched(self._extended(other)))
        return whole

    def _finalists(self, paradigms: Paradigms) -> Sequence[Draft | None]:
        """The cheapest lexicon with phonology, the cheapest without, and the plainest.

        Their grammars are only sketched, so each stays in unless it is clearly behind. A sample
        cannot show that of the plainest.
        """
        divisible, seen = _in_several_cells(paradigms), list[Entries]()
        margin = chance_difference(sum(map(len, divisible.values())))
        best: dict[str, Draft] = {}

        def offer(proposal: Proposal, before: Draft | None) -> None:
            if (entries := proposal.entries(divisible)) in seen:
                return
            seen.append(entries)
            rank = "lexical" if proposal.phonological == frozenset() else "phonological"
            rank = rank if best else "plainest"
            bounds = [each.cost + (0 if key == rank else margin) for key, each in best.items()]
            bound = min(bounds, default=np.inf)
            if draft := self.weigher.draft(entries, before, Effort.SKETCH, bound):
                best[rank] = replace(draft, proposal=proposal)

        for proposal in first_proposals(divisible, self.dictated, self.chart):
            offer(proposal, None)
        key = "phonological" if "phonological" in best else "plainest"
        for move in _proposal(best[key]).moves(divisible, best[key].analysis.entries):
            offer(_proposal(best[key]).moved(move), best[key])
            key = "phonological" if "phonological" in best else key
        least, is_sample = _cheapest(*best.values()).cost, len(paradigms) < len(self.paradigms)
        close = {key for key, each in best.items() if each.cost < least + margin}
        return [best[key] for key in best if key in close or (is_sample and key == "plainest")]

    def _continued(self, paradigms: Paradigms, draft: Draft) -> Draft:
        """With more words, which may show kinds of change that are new."""
        if not self.has_paradigms:
            return self._finished(paradigms, draft, 0)
        sketches, seen = list[Draft](), list[Entries]()
        for proposal in (_proposal(draft), replace(_proposal(draft), phonological=None)):
            if (entries := proposal.entries(_in_several_cells(paradigms))) not in seen:
                seen.append(entries)
                bound = sketches[0].cost if sketches else np.inf
                if sketch := self.weigher.draft(entries, draft, Effort.SKETCH, bound):
                    sketches.append(replace(sketch, proposal=proposal))
        return self._finished(paradigms, sketches[-1], 0)

    def _finished(self, paradigms: Paradigms, draft: Draft | None, restarts: int) -> Draft:
        """With the lone stems, a full grammar, and no constraint that is dearer than its words."""
        weigh = self.weigher.draft
        is_cut = draft and draft.proposal  # into stems and exponents, where no inputs are given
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
        if is_cut and (entries := _from_plainest_words(best)) != best.analysis.entries:
            best = _cheapest(best, weigh(entries, best, Effort.NONE, best.cost))
        return best

    def _extended(self, draft: Draft) -> Draft:
        """For all the words, under the grammar that some of them gave."""
        if not draft.proposal:
            whole = self.weigher.extended(draft, _as_given(self.paradigms))
            return self.weigher.completed(whole, whole.analysis.entries)
        proposal = replace(draft.proposal, phonological=draft.analysis.phonology.kinds)
        whole = self.weigher.extended(draft, proposal.entries(_in_several_cells(self.paradigms)))
        return self.weigher.completed(whole, _reconsidered(whole.analysis, self.paradigms))

    def _unforeseen(
        self, whole: Analysis, sampled: Analysis
    ) -> Iterator[tuple[str, Sequence[Form]]]:
        """The stems with a word that is listed, or marked like none in the sample."""
        for name, entry in whole.entries.items():
            if name not in self.sample and any(_odd_words(entry, sampled.choices.counts, 0)):
                yield name, entry.forms


def _cheapest(*drafts: Draft | None) -> Draft:
    return min(filter(None, drafts), key=lambda draft: draft.cost)


def _disputed(one: Draft, other: Draft) -> int:
    """How many words the two explain in different ways."""
    theirs = other.analysis.entries
    return sum(len(own.forms) for name, own in one.analysis.entries.items() if own != theirs[name])


def _handicapped_cost(draft: Draft) -> float:
    """Without a grammar, other stems only reword the plainest, so they must be clearly cheaper."""
    proposal = draft.proposal
    if proposal and (proposal.is_abstract or proposal.has_classes) and not draft.bred:
        return draft.cost + chance_difference(draft.analysis.words)
    return draft.cost


def _proposal(draft: Draft) -> Proposal:
    assert draft.proposal, "paradigms always have one"
    return draft.proposal


def _odd_words(entry: Entry, counts: Counter, most: int) -> Iterator[bool]:
    """Whether each is listed, or has a marking that at most so many words have."""
    for form, exponent in entry.words():
        yield exponent is None or bool(
            form.cell and min(counts[form.cell, m] for m in exponent) <= most
        )


def _from_plainest_words(draft: Draft) -> Entries:
    """A stem that has no regular word starts again, so that "foot" is no exception to "feet"."""
    entries, counts = draft.analysis.entries, draft.analysis.choices.counts
    odd = {name: own.forms for name, own in entries.items() if all(_odd_words(own, counts, 1))}
    plain = replace(_proposal(draft), is_abstract=False, phonological=frozenset())
    return entries | plain.entries(odd)


def _reconsidered(analysis: Analysis, paradigms: Paradigms) -> Entries:
    """With the likeliest entry for each stem that is new or lone, or has a word like no other."""
    entries, counts = analysis.entries, analysis.choices.counts
    doubtful = {
        name: forms
        for name, forms in paradigms.items()
        if name not in entries or is_lone(forms) or any(_odd_words(entries[name], counts, 1))
    }
    likeliest = analysis.likely_entries(doubtful)
    return {
        name: likeliest[name][0][0] if name in doubtful else entries[name] for name in paradigms
    }


def _first(paradigms: Paradigms, words: int) -> Paradigms:
    ends = np.cumsum([len(forms) for forms in paradigms.values()])
    return dict(list(paradigms.items())[: np.searchsorted(ends, words) + 1])


def _in_several_cells(paradigms: Paradigms) -> Paradigms:
    return {name: forms for name, forms in paradigms.items() if not is_lone(forms)} or paradigms


def _as_given(paradigms: Paradigms) -> Entries:
    return {name: Entry((), forms, [Exponent()] * len(forms)) for name, forms in paradigms.items()}
