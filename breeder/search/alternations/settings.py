"""The settings of `breeder solve`, and its constants."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import msgspec

from breeder.experiment import documents
from breeder.experiment.schema import about
from breeder.search.settings import SearchSettings


class Tuning(NamedTuple):
    """The constants of the solver."""

    width: int = 4  # of the beam that finds rivals
    margin: float = 6.0  # how far below the observed output's harmony a new rival may be
    annealing: int = 4
    first_price: float = 4.0
    soft: float = 1.0
    again: int = 1
    again_price: float = 2.0
    ruin: int = 5
    tests: int = 5
    slack: float = 0.7
    faithfulness_sigma2: float = 10.0
    sample: int = 24  # words of a cell from which its affixes are found
    segment_costs: tuple[float, ...] = (0.3, 0.5, 0.7)
    tries: int = 8
    kinds: int = 4
    allomorphs: int = 2  # forms that are tried for an affix
    stems: int = 8  # and for a stem
    undone: int = 24  # words that are tried with a change undone in their stem
    any_segment: float = 0.05
    insertion: float = 1.6
    deletion: float = 0.7
    edit: float = 1.5
    alpha: float = 0.5
    passes: int = 10
    em_price: float = 3.0
    try_price: float = 2.0
    revisions: int = 2
    sketch: int = 1
    inertia: float = 0.12
    repairs: int = 1
    discount: float = 3.0
    few: int = 3
    shorter: float = 1.0
    abstract: float = 0.7
    exception: float = 12.0
    prior: float = 1.0
    lexicon: float = 1.0


class Costs(NamedTuple):
    """What each part of a tree adds to its size. A feature adds 1."""

    tree: float = 1.0
    root: float = 0.5
    major: float = 0.5
    minor: float = 1.7
    repeat: float = 0.7
    variable: float = 0.4
    absent: float = 1.0
    mixed: float = 1.5
    edge: float = 0.7
    tier: float = 0.7
    tier_edge: float = 1.5
    gap: float = 3.0
    long: float = 0.5
    property: float = 1.2
    roundabout: float = 2.0
    input: float = 1.5
    any_change: float = 2.5
    context: float = 2.0
    morpheme: float = 2.5
    constituent: float = 1.0
    prosody: float = 0.7


TUNING, COSTS = Tuning(), Costs()


class ProblemSettings(SearchSettings, frozen=True, kw_only=True):
    """How a problem is solved."""

    runs: Annotated[int, about("Searches, of which the best is the answer.", ge=1, le=1000)] = 1
    seed: Annotated[int, about("Each run's own seed derives from this one.", ge=0)] = 0
    rounds: Annotated[int, about("The most rounds in a search.", ge=1, le=1000)] = 30
    restarts: Annotated[
        int, about("How often part of the grammar is bred again.", ge=0, le=10_000)
    ] = 10
    price: Annotated[
        float, about("What a constraint must gain for each unit of its size.", gt=0, le=1e6)
    ] = 0.3
    sigma2: Annotated[
        float, about("The variance of the prior on a weight, at size 7.", ge=1e-3, le=1e6)
    ] = 200.0
    strictness: Annotated[
        float, about("How light a constraint stays if observed words break it.", ge=0, le=100)
    ] = 0.1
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
