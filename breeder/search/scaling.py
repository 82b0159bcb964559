"""What the settings come to for a lexicon of some size."""

from typing import NamedTuple

from breeder.search.settings import LexiconSettings
from breeder.search.terms import Terms

_FEWEST_WORDS, _USUAL_WORDS = 200, 5000
_USUAL_SLOTS = 11  # of a word; a batch holds no more evidence than a choice for each slot
_AMPLE_WORDS = 2500  # from here on a restriction costs double, since it should be plain to see
_SEGMENT_VARIANCE, _DISCOUNT = 0.05, 0.7


class Scaled(NamedTuple):
    terms: Terms
    strict_terms: Terms  # for the last refit
    closeness: float


def scaled_for(chosen: LexiconSettings, words: float, repeats: float) -> Scaled:
    """For so many words' worth of evidence, with the usual word so often repeated.

    Costs rise slowly with the evidence. A small lexicon needs wilder losers, or its firm bans would
    seldom be tested. A list with many repeats is nearly complete: what is rare in it is no
    accident, and what is absent is best graded by many simple constraints that overlap.
    """
    words = max(min(words, chosen.choices / _USUAL_SLOTS), _FEWEST_WORDS)
    share, doubt = words / _USUAL_WORDS, 1 / repeats
    growth = share**0.4
    dearness = share**0.65 if share < 1 else growth
    terms = Terms(
        price=chosen.price * dearness * doubt**1.1,
        sigma2=chosen.sigma2 * doubt**0.25,
        parsimony=2 - doubt,
    )
    strict_terms = terms._replace(
        price=terms.price * (1 + doubt * min(words / _AMPLE_WORDS, 1)),
        strictness=chosen.strictness * doubt,
        shrinkage=chosen.shrinkage * dearness * doubt,
        segment_variance=_SEGMENT_VARIANCE / growth * doubt,
        discount=_DISCOUNT * doubt,
    )
    return Scaled(terms, strict_terms, chosen.closeness * min(growth, 1) * doubt)
