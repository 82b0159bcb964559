"""The settings of `breeder solve`, and its constants."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import msgspec

from breeder.experiment import documents
from breeder.experiment.schema import about
from breeder.search.settings import SearchSettings


class Tuning(NamedTuple):
    """The constants of the search for a grammar. A factor multiplies the price."""

    rare: float = 0.004  # a change in no more than this share of the words is an irregularity
    width: int = 4  # of the beam that finds rivals
    margin: float = 6.0  # how far below the observed output's harmony a new rival may be
    tests: int = 5  # times that rivals are sought for one grammar
    slack: float = 0.7  # what new rivals may add to the cost without more breeding
    faithfulness_sigma2: float = 10.0
    first_factors: tuple[float, ...] = (4, 2.8, 2, 1.4)  # of the first rounds
    restart_factors: tuple[float, ...] = (2,)
    repair_factor: float = 1 / 3
    most_dropped: int = 5  # constraints, at a restart


class Morphology(NamedTuple):
    """The constants of the search for underlying forms. Costs are negative log-probabilities."""

    sample: int = 24  # words of a cell from which its affixes are found
    segment_edits: tuple[float, ...] = (0.3, 0.5, 0.7)  # the edits that a segment is worth
    # The first guess at the stems
    passes: int = 4
    smoothing: float = 0.5
    new_segment: float = 3.0  # the cost of inserting a segment that no other stem does
    insertion: float = 1.6
    deletion: float = 0.7
    # Rival lexicons
    kinds: int = 4  # of change, that are tried the other way round
    allomorphs: int = 2  # that are tried for an affix
    most_allomorphs: int = 8  # for all of them
    factor: float = 2.0  # of the price, in their grammars
    segment: float = 1.0  # the cost of a segment in a lexicon
    inertia: float = 0.12  # the share of a grammar's cost that a rival must save
    # Revising stems
    revision_factors: tuple[float, ...] = (3, 1)
    lone: float = 1e-3  # what a stem's only word counts for, until its stem is settled
    few: int = 3  # a stem with fewer words than this may hide a change
    undone: int = 24  # words that are tried with a change undone in their stem
    revision: float = 1.5  # the cost of leaving the present form
    exception: float = 12.0  # the most that one word costs


class Costs(NamedTuple):
    """What each part of a tree adds to its size. An ordinary feature adds 1."""

    tree: float = 1.0
    root: float = 0.5
    major: float = 0.5  # [syll]
    minor: float = 1.7  # a feature that analysts seldom name
    absent: float = 1.0  # more for a class node that a segment must lack
    mixed: float = 1.5  # a class with vowels and consonants
    long: float = 0.5  # each Root beyond two
    edge: float = 0.7
    gap: float = 3.0  # between Roots, or an index on a syllable
    tier: float = 0.7  # of vowels; any other costs three times this
    tier_edge: float = 1.5  # more for an edge on a tier
    property: float = 1.2
    roundabout: float = 2.0  # more for one such as "nonfinal"
    input: float = 1.5  # the features of an input that was not deleted
    any_change: float = 2.5  # a change in no feature in particular
    context: float = 2.0  # each further Root of a faithfulness tree
    morpheme: float = 2.5
    constituent: float = 1.0  # a syllable or a foot
    prosody: float = 0.7  # a property of one, or a gap before it
    # These multiply a cost.
    repeat: float = 0.7  # a feature that the tree has named already
    variable: float = 0.4
    familiar: float = 0.7  # a whole tree from the textbook


TUNING, MORPHOLOGY, COSTS = Tuning(), Morphology(), Costs()


class ProblemSettings(SearchSettings, frozen=True, kw_only=True):
    """How a problem is solved."""

    runs: Annotated[int, about("Searches, of which the best is the answer.", ge=1, le=1000)] = 1
    seed: Annotated[int, about("Each run's own seed derives from this one.", ge=0)] = 0
    rounds: Annotated[int, about("The most rounds in a search.", ge=1, le=1000)] = 30
    restarts: Annotated[
        int, about("How often part of the grammar is bred again.", ge=0, le=10_000)
    ] = 6
    price: Annotated[
        float, about("What a constraint must gain for each unit of its size.", gt=0, le=1e6)
    ] = 0.3
    sigma2: Annotated[
        float, about("The variance of the prior on a weight, at size 7.", ge=1e-3, le=1e6)
    ] = 200.0
    strictness: Annotated[
        float, about("How light a constraint stays if observed words break it.", ge=0, le=100)
    ] = 0.4
    faithfulness: Annotated[
        float, about("The weight at which Max, Dep and Ident start.", ge=0, le=100)
    ] = 6.0
    grammar_size: Annotated[int, about("The most constraints in a grammar.", ge=1, le=300)] = 60
    constraints: Annotated[
        tuple[str, ...], about("Constraints to start from, which stay in the grammar.")
    ] = ()
    underlying: Annotated[
        dict[str, str], about("Underlying forms by stem or cell. In a cell's, - is the stem.")
    ] = {}  # noqa: RUF012 (msgspec copies it)
    offspring: Annotated[int, about("Offspring in a generation.", ge=100, le=200_000)] = 1500
    immigrants: Annotated[
        int, about("New small trees screened in each round.", ge=100, le=200_000)
    ] = 6000
    errors: Annotated[int, about("Errors on which offspring are screened.", ge=100, le=100_000)] = (
        1000
    )


def problem_settings(changes: Mapping[str, Any] | None = None) -> ProblemSettings:
    """The defaults with some changes. A dotted key reaches into a table.

    >>> problem_settings({"price": 1}).price
    1.0
    """
    document = documents.merged(msgspec.to_builtins(ProblemSettings()), changes or {})
    return documents.convert(document, ProblemSettings, "The settings")
