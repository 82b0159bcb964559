"""Every setting of `breeder learn`, with its default and meaning."""

from typing import Annotated

from breeder.experiment.settings import Limits, Mutation, Section, _about

MUTATION = Mutation(
    exposure=1,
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


class LexiconSettings(Section, frozen=True, kw_only=True):
    """How a grammar is bred from a lexicon."""

    seed: int = 0
    runs: int = 1
    held_out: float = 0.1
    constraints: int = 100
    generations: int = 30
    offspring: int = 8000
    choices: int = 200_000
    errors: int = 5000
    candidates: int = 100
    moves: int = 40
    closeness: float = 0.5
    sigma2: float = 4.0
    price: float = 0.5
    power: float = 0.25
    stock: float = 0.25
    toll: float = 0.3
    beta: float = 0.0
    smooth: float = 0.1
    costs: tuple[float, ...] = (3, 1, 1, 1, 2, 1, 1, 2)
    mating: bool = False
    selection: str = "winnow"
    tiers: tuple[str, ...] = ()
    start: tuple[str, ...] = ()
    mutation: Mutation = MUTATION
    limits: Limits = Limits(features="contrastive", nodes=4, restrictions=())
