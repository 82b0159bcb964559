"""The settings of the search, and its constants."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import msgspec

from breeder.experiment import documents
from breeder.experiment.schema import Section, about, chance
from breeder.experiment.variation import Mutation

# Every offspring is screened, so none is worth breeding unless it differs from its mother.
MUTATION = Mutation(
    exposure=1.0,
    exposure_below=0.6,
    gain=0.12,
    lose=0.06,
    duplicate=0.02,
    designate=0.01,
    undesignate=0.2,
    redesignate=0.05,
    set_anchor=0.05,
    unset_anchor=0.1,
    invert=0.05,
    bind=0.06,
    unbind=0.05,
    skip=0.05,
    tier=0.1,
    flatten=0.03,
    specify=0.3,
    relax=0.2,
)


class Tuning(NamedTuple):
    """The constants of the search."""

    generations: int = 3  # in a round
    reserve: int = 200  # trees that breed while they wait for a place in the grammar
    candidates: int = 100  # of those, weighed on all the contests after each round
    runners_up: int = 30  # of those, kept for the next round
    refusals: int = 12  # moves that may fail to pay before a round ends
    rough_fit: float = 10.0  # times the price: a Newton step that gains less is the round's last
    alike: float = 0.8  # the squared cosine at which two constraints count as one


class Suggesting(NamedTuple):
    """The constants of `suggest`."""

    price: float = 0.5
    sigma2: float = 100.0
    most: int = 8  # suggestions
    rounds: int = 5  # of each search
    simulations: int = 8  # searches of data in which nothing is missing
    level: float = 0.025  # the chance of a suggestion in such data
    observations: int = 100  # what a tableau stands for at most, if its frequencies add up to 1
    rivals: int = 3
    indistinguishable: float = 2.0  # a difference in log-likelihood


TUNING, SUGGESTING = Tuning(), Suggesting()


class SearchSettings(Section, frozen=True, kw_only=True):
    """How candidates for a grammar are bred."""

    tiers: Annotated[tuple[str, ...], about("Tiers to try more often than others.")] = ()
    syllables: Annotated[bool, about("If false, no constraint mentions a syllable.")] = True
    offspring: Annotated[int, about("Offspring in a generation.", ge=100, le=200_000)] = 12_000
    immigrants: Annotated[
        int, about("Random small trees screened in each round.", ge=100, le=200_000)
    ] = 12_000
    errors: Annotated[int, about("Errors on which offspring are screened.", ge=100, le=100_000)] = (
        4000
    )
    selection: Annotated[str, about("Any selection scheme of `breeder run`.")] = "winnow"
    mating_rate: Annotated[float, chance("That an offspring has two parents.")] = 0.2
    mutation: Mutation = MUTATION


class LexiconSettings(SearchSettings, frozen=True, kw_only=True):
    """How a grammar is bred from a lexicon."""

    runs: Annotated[int, about("How many grammars to breed.", ge=1, le=1000)] = 1
    seed: Annotated[int, about("Each run's own seed derives from this one.", ge=0)] = 0
    held_out: Annotated[
        float, about("The share of the lexicon on which the fit is measured.", ge=0, le=0.5)
    ] = 0.1
    frequency_power: Annotated[
        float,
        chance("A word counts for its frequency to this power. 0 counts each word once."),
    ] = 0.7

    grammar_size: Annotated[int, about("The most constraints in a grammar.", ge=1, le=300)] = 100
    price: Annotated[
        float, about("What a constraint must gain for each unit of its size.", gt=0, le=1e6)
    ] = 3.0
    sigma2: Annotated[
        float, about("The variance of the prior on a weight, at size 7.", ge=1e-3, le=1e3)
    ] = 3.0
    strictness: Annotated[
        float,
        about(
            "How much more an exception counts in the last refit. 0 keeps every tendency.",
            ge=0,
            le=10,
        ),
    ] = 0.6
    shrinkage: Annotated[
        float, about("What each unit of weight costs in the last refit.", ge=0, le=1e6)
    ] = 7.0
    presumption: Annotated[
        float, about("The prior weight of simple bans, in a list of clusters.", ge=0, le=10)
    ] = 1.0
    constraints: Annotated[
        tuple[str, ...], about("Constraints to start from, which stay in the grammar.")
    ] = ()

    generations: Annotated[int, about("How long to breed.", ge=1, le=10_000)] = 90
    choices: Annotated[
        int, about("Forced choices on which weights are fitted.", ge=1000, le=2_000_000)
    ] = 160_000
    closeness: Annotated[
        float, chance("How well a loser's new segment suits its neighbours. 0 is at random.")
    ] = 0.6


def lexicon_settings(changes: Mapping[str, Any] | None = None) -> LexiconSettings:
    """The defaults with some changes. A dotted key reaches into a table.

    >>> lexicon_settings({"mutation.tier": 0}).mutation.specify
    0.3
    """
    document = documents.merged(msgspec.to_builtins(LexiconSettings()), changes or {})
    return documents.convert(document, LexiconSettings, "The settings")
