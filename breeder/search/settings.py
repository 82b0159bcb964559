"""The settings of the search, and its constants."""

from typing import Annotated, Literal, NamedTuple

from breeder.experiment.schema import Section, about, chance
from breeder.experiment.variation import Mutation

# Gains and costs are compared at this many decimals, so that no CPU's last bits break a tie.
DECIMALS = 6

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
    annotate=0.1,
    unannotate=0.2,
    wrap=0.05,
    negate=0.03,
    pairs=0.02,
    correspond=0.05,
)


class Tuning(NamedTuple):
    """The constants of the search."""

    generations: int = 3  # in a round
    first_errors: int = 1000  # on which every new tree is screened
    finalists: int = 500  # of those trees, screened on all the errors
    reserve: int = 200  # trees that breed while they wait for a place in the grammar
    candidates: int = 100  # of those, weighed on all the contests after each round
    runners_up: int = 30  # of those, kept for the next round
    cases: int = 20  # errors, for lexicase selection
    refusals: int = 12  # moves that may fail to pay before a round ends
    rough_fit: float = 10.0  # times the price: a Newton step that gains less is the round's last
    complication: float = 4.0  # the size of a gap, a level, an odd class or a third node
    alike: float = 0.8  # the squared cosine at which two constraints count as one


class Shapes(NamedTuple):
    """The chance of each part of a random tree, where the words and the rules allow it."""

    prosodic: float = 0.1  # syllables for Roots; where no segment differs, Roots for syllables
    enclosed: float = 0.15  # in a constituent that the tree names
    pair: float = 0.65  # two Roots, and not one or three
    tier: float = 0.35
    gap: float = 0.3
    variable: float = 0.2
    edge: float = 0.5  # an anchor, where the nodes touch an edge
    feature: float = 0.5  # one more
    bare: float = 0.1  # no feature
    segment_property: float = 0.1  # and three times that in a faithfulness tree
    property: float = 0.55  # of a constituent, and again for a second
    faithfulness: float = 0.3
    input: float = 0.4  # features of the input, in a faithfulness tree


class Learning(NamedTuple):
    """The constants of `learn`."""

    usual_words: int = 5000  # at which `price` holds; it goes with the square root of their number
    fewest_words: int = 200  # below which it falls no further
    doublings: tuple[float, ...] = (0.1, 0.3, 0.7)  # points of a run at which its sample doubles
    at_random: float = 0.25  # the share of near misses that ignore the neighbours
    smoothing: float = 0.02  # of the counts of neighbours, as a share of their mean
    length_sigma2: float = 3.0  # of the weight of each length of word
    # The choice of restrictions
    strict_rounds: int = 3
    unseen_exceptions: float = 2.0  # presumed of a tree of size 7, at `usual_words`
    segment_sigma2: float = 0.05  # of each segment's own weight
    reach: int = 3  # segments on each side of a slot, which is about a morpheme
    discount: float = 0.7  # the power by which a choice counts less if that stretch recurs
    exception: float = 1.6  # what a mark counts for if the real word alone has it
    least_gap: float = 10.0  # how often chance must give a pair that never occurs
    gap_count: float = 4.0  # what a loser with such a pair counts for
    spared: float = 10.0  # how many expected pairs a ban on gaps gives up to spare a real one
    class_features: int = 4  # the most in each class of such a ban
    # Clusters
    repeats: int = 10  # the mean count below which none is held out
    cluster_words: int = 1000  # how many words the list counts for
    cluster_price: float = 0.005  # times `price`
    cluster_sigma2: float = 0.4  # times `sigma2`
    sonority: float = 4.0  # times `presumption`, for a rise or a fall in sonority
    most_broken: float = 0.02  # the share of clusters that may break a presumed ban


TUNING, SHAPES, LEARNING = Tuning(), Shapes(), Learning()


class SearchSettings(Section, frozen=True, kw_only=True):
    """How candidates for a grammar are bred."""

    tiers: Annotated[tuple[str, ...], about("Tiers to try more often than others.")] = ()
    syllables: Annotated[bool, about("If false, no constraint mentions a syllable.")] = True
    offspring: Annotated[int, about("Offspring in a generation.", ge=0, le=200_000)] = 12_000
    immigrants: Annotated[
        int, about("Random small trees screened in each round.", ge=100, le=200_000)
    ] = 6000
    errors: Annotated[int, about("Errors on which offspring are screened.", ge=100, le=100_000)] = (
        4000
    )
    confine: Annotated[
        str, about("'textbook', or a file of constraints. Only those are tried, and none is bred.")
    ] = ""
    selection: Annotated[str, about("A scheme of `breeder run`, or module:function.")] = "winnow"
    mate: Annotated[str, about("A module:function in place of our mating.")] = ""
    mutate: Annotated[str, about("A module:function in place of our mutation.")] = ""
    mating_rate: Annotated[float, chance("That an offspring comes of mating, not mutation.")] = 0.3
    mutation: Mutation = MUTATION


class LexiconSettings(SearchSettings, frozen=True, kw_only=True):
    """How a grammar is bred from a lexicon."""

    runs: Annotated[int, about("How many grammars to breed.", ge=1, le=1000)] = 1
    seed: Annotated[int, about("Each run's own seed derives from this one.", ge=0)] = 0
    kind: Annotated[
        Literal["auto", "words", "clusters"],
        about(
            "What the list holds. 'auto' is clusters if most entries are short and have no vowel."
        ),
    ] = "auto"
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
    ] = 4.0
    sigma2: Annotated[
        float, about("The variance of the prior on a weight, at size 7.", ge=1e-3, le=1e3)
    ] = 3.0
    strictness: Annotated[
        float,
        about(
            "What weight costs where real words are marked. 0 keeps every tendency.",
            ge=0,
            le=1000,
        ),
    ] = 4.5
    presumption: Annotated[
        float, about("The prior weight of simple bans, in a list of clusters.", ge=0, le=10)
    ] = 1.0
    constraints: Annotated[
        tuple[str, ...], about("Constraints to start from, which stay in the grammar.")
    ] = ()

    generations: Annotated[int, about("How long to breed.", ge=1, le=10_000)] = 60
    choices: Annotated[
        int, about("Forced choices on which weights are fitted.", ge=1000, le=2_000_000)
    ] = 160_000
    closeness: Annotated[
        float, chance("How well a loser's new segment suits its neighbours. 0 is at random.")
    ] = 0.6
