"""The settings of `breeder solve`, and its constants. Costs are in nats."""

from typing import Annotated

from breeder.experiment.schema import about
from breeder.search.settings import SearchSettings

SOUND = 3.0  # the cost of writing down one sound of an exponent, a change or a listed word
HEARINGS = 4.0  # how often each word counts as heard, always the same, from its entry
SMOOTHING = 4.0  # how many words each sound that a context has shown counts for, against the rest
UNFORESEEN = 0.01  # a hidden word that was less likely shows that the model lacks something
MOST_FOLDS = 10  # parts that the words are dealt into, of which an analysis has one hidden
FEW = 2  # stems, for which a change or a constraint may not be worth stating
SAMPLE = 400  # words on which rival lexicons are compared, and the grammar is bred
CONTESTS = 5000  # lexical choices on which their constraints are bred
BEAM = 8  # candidates that Gen keeps as it goes along a word
FOOTINGS = 24  # parses that it keeps of one output
TRIED = 4  # kinds of change, or shapes of affixes, that are tried in each way
GUESSES = 24  # words that are derived to choose among the underlying forms of one stem
FAITHFULNESS_SIGMA2 = 2.5  # of the weight of Max, Dep or Ident
CHOICE_DISCOUNT = 2.0  # divides the price of a constraint on lexical choices, in the last search
CHOICE_SIGMA2 = 4.0  # of a weight in the lexical choices


class ProblemSettings(SearchSettings, frozen=True, kw_only=True):
    """How a problem is solved."""

    runs: Annotated[int, about("Searches, of which the best is the answer.", ge=1, le=1000)] = 1
    seed: Annotated[int, about("Each run's own seed derives from this one.", ge=0)] = 0
    folds: Annotated[
        int, about("Analyses in a run, each tested on a tenth of the words.", ge=0, le=MOST_FOLDS)
    ] = 5
    rounds: Annotated[int, about("The most rounds in a search.", ge=1, le=1000)] = 30
    restarts: Annotated[
        int, about("How often part of the grammar is bred again.", ge=0, le=10_000)
    ] = 2
    price: Annotated[
        float, about("What a constraint must gain for each unit of its size.", gt=0, le=1e6)
    ] = 0.8
    sigma2: Annotated[
        float, about("The variance of the prior on a weight, at size 7.", ge=1e-3, le=1e6)
    ] = 50.0
    strictness: Annotated[
        float, about("How light a constraint stays if observed words break it.", ge=0, le=100)
    ] = 1.6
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
    offspring: Annotated[int, about("Offspring in a generation.", ge=0, le=200_000)] = 1000
    immigrants: Annotated[
        int, about("New small trees screened in each round.", ge=100, le=200_000)
    ] = 2500
    errors: Annotated[int, about("Errors on which offspring are screened.", ge=100, le=100_000)] = (
        1000
    )
