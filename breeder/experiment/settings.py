"""Every setting of an experiment, with its default and meaning. The defaults are the paper's."""

from typing import Annotated, Literal

from msgspec import Meta

from breeder.experiment.schema import Section, about, chance
from breeder.experiment.variation import Limits, Mutation
from phonology.hierarchy import Hierarchy

MAX_POPULATION = 1_000_000
MAX_TRIALS = 1_000_000
MAX_STIMULI = 50_000
MAX_FREQUENCY = 1e12
MAX_WEIGHT = 1e6

EVERY_TREE, ONLY_GIVEN, TEXTBOOK = "all", "given", "textbook"

Edit = Literal["change", "delete", "insert", "swap", "syllable", "stress", "foot", "tone"]
Order = Literal["random", "shuffled", "blocked", "given"]
Choices = Annotated[int, Meta(ge=2, le=1000)]
TrialCount = Annotated[int, Meta(ge=1, le=MAX_TRIALS)]
Headcount = Annotated[int, Meta(ge=1, le=MAX_POPULATION)]


class MaxEnt(Section, frozen=True, kw_only=True):
    """The gradient learner, for `learner = "maxent"`."""

    constraints: Annotated[
        str,
        about(
            "What it has beside the starting constraints. 'all': every tree up to `size`. "
            "'given': nothing. A run folder: those that its runs found. Or a table with the "
            "column constraint."
        ),
    ] = EVERY_TREE
    size: Annotated[
        Annotated[int, Meta(ge=1, le=9)] | None,
        about(
            "The largest tree, counting its constituents, Roots, features, properties, edges, "
            "heads and gaps, and two for a variable. By default 5, or less if need be."
        ),
    ] = None
    variables: Annotated[bool, about("Whether those trees may have variables.")] = False
    rate: Annotated[
        float,
        about("About how far a wholly wrong answer moves the rivals' harmonies.", gt=0, le=100),
    ] = 6.0
    steps: Annotated[
        Literal["scaled", "equal"],
        about(
            "'scaled': smaller trees learn faster, and those whose marks vary widely more slowly. "
            "'equal': every weight has the same step size, as in the slides."
        ),
    ] = "scaled"
    batch: Annotated[
        bool, about("If true, each trial is a step on all the stimuli, and there is one run.")
    ] = False


class Made(Section, frozen=True, kw_only=True):
    """The losers that the learner makes for winners that have none."""

    count: Annotated[
        int, about("Near misses for each word, or rivals for each input.", ge=1, le=1000)
    ] = 16
    edits: Annotated[
        tuple[Edit, ...],
        about(
            "change, delete or insert a segment, swap two, drop a syllable, or alter the stress, a "
            "foot or a tone.",
            min_length=1,
        ),
    ] = ("change", "delete", "insert", "stress", "foot", "tone")
    choices: Annotated[Choices, about("Candidates a trial among a word and its near misses.")] = 2
    interval: Annotated[
        int, about("Trials between searches for the outputs that the grammar prefers.", ge=1)
    ] = 50


class StartingConstraint(Section, frozen=True, kw_only=True):
    """A constraint that the learner has before the first trial."""

    tree: Annotated[str, about("The constraint, in the notation.")]
    weight: Annotated[
        float, about("Its weight: it starts with weight / zeta copies.", gt=0, le=MAX_WEIGHT)
    ] = 0.1
    freeze: Annotated[
        tuple[Literal["form", "weight"], ...],
        about("'form': it breeds true and never dies out. 'weight': its numbers never change."),
    ] = ()


class Group(Section, frozen=True, kw_only=True):
    """Some stimuli. Any word may be a template, such as {p,t,k}V{b,d,g}."""

    winners: Annotated[tuple[str, ...], about("Words that fit the pattern.")] = ()
    losers: Annotated[tuple[str, ...], about("Words that do not.")] = ()
    sets: Annotated[
        tuple[tuple[str, ...], ...], about("Fixed pairs or k-way choices, the winner first.")
    ] = ()
    frequency: Annotated[
        float, about("How often each is drawn, relatively.", gt=0, le=MAX_FREQUENCY)
    ] = 1.0


class Source(Group, frozen=True, kw_only=True):
    """Stimuli from a table, from lists, from named groups, or from all three."""

    stimuli: Annotated[str | None, about("A table with the column word, and perhaps label.")] = None
    groups: Annotated[dict[str, Group], about("Named groups, each with its own curve.")] = {}


class Phase(Source, frozen=True, kw_only=True):
    """A stretch of training."""

    name: Annotated[str, about("As in the phase column of a stimulus table.")]
    trials: Annotated[TrialCount | None, about("By default, `trials`.")] = None
    order: Annotated[Order | None, about("By default, `order`.")] = None


class Settings(Source, frozen=True, kw_only=True):
    """An experiment file."""

    description: Annotated[str, about("A line for the summary.")] = ""
    classes: Annotated[
        dict[str, tuple[str, ...]], about("Capital letters that stand for segments in templates.")
    ] = {}
    features: Annotated[str | None, about("A feature chart. By default, words are IPA.")] = None
    alphabet: Annotated[str, about("IPA, ARPAbet or X-SAMPA.")] = "IPA"
    spellings: Annotated[
        dict[str, str], about("What is typed, and the segments that it stands for.")
    ] = {}
    columns: Annotated[
        dict[str, str], about("The name of the column of a role, in stimulus tables.")
    ] = {}
    geometry: Annotated[
        dict[str, tuple[str, ...]] | None, about("The dependents of Root and of each class node.")
    ] = None
    hierarchy: Annotated[
        Hierarchy | None, about("The prosodic levels, and which codas have a mora.")
    ] = None
    phase: Annotated[tuple[Phase, ...], about("Phases of training, in order.")] = ()
    test: Annotated[Source | None, about("Items that are scored but never trained on.")] = None
    made: Made = Made()

    runs: Annotated[int, about("How many learners to simulate.", ge=1, le=1_000_000)] = 50
    seed: Annotated[int, about("Each run's own seed derives from this one.", ge=0)] = 0
    trials: Annotated[TrialCount, about("Trials in each phase.")] = 1000
    order: Annotated[
        Order,
        about(
            "'random': drawn by frequency. 'shuffled': all once before any again. 'blocked': one "
            "group after another. 'given': as listed, over and over."
        ),
    ] = "random"
    choices: Annotated[Choices | None, about("Candidates a trial: 2, or all of a fixed set.")] = (
        None
    )
    noise: Annotated[float, chance("That a trial's feedback names a loser as the winner.")] = 0.0
    criterion: Annotated[float, chance("A run succeeds if its last accuracy is above this.")] = 0.9
    published: Annotated[
        tuple[int, int] | None, about("Successes and runs in a publication, to print beside ours.")
    ] = None

    learner: Annotated[Literal["breeder", "maxent"], about("Which learner: breeder or maxent.")] = (
        "breeder"
    )
    population: Annotated[Headcount, about("How many micro-constraints.")] = 1000
    zeta: Annotated[float, about("The weight of a micro-constraint.", gt=0, le=1000)] = 0.01
    epsilon: Annotated[float, about("The learning rate.", ge=0, le=10)] = 0.25
    memory: Annotated[
        int,
        about(
            "How many recent trials a constraint is judged on after an error. 0 is the paper's "
            "rule, which looks at that error alone.",
            ge=0,
            le=10_000,
        ),
    ] = 0
    parsimony: Annotated[
        float,
        about("With a memory, the cost of each unit of a tree's size.", ge=0, le=10),
    ] = 0.0
    oddity: Annotated[
        float,
        about("What each odd part adds to that size, such as a segment of no class.", ge=0, le=100),
    ] = 0.0
    focus: Annotated[
        float,
        about(
            "With a memory, how much the best constraints outgrow the merely useful.", ge=0, le=100
        ),
    ] = 0.0
    innate: Annotated[
        Literal["textbook"] | tuple[str, ...],
        about("Constraints that make up a fifth of the first population: a list, or 'textbook'."),
    ] = ()
    polarity: Annotated[
        Literal["penalty", "reward", "both"],
        about("What the first constraints' marks are: penalty, reward or both."),
    ] = "penalty"
    start: Annotated[
        Literal["blank", "random"],
        about("The first constraints: 'blank' clones that mark every word once, or 'random'."),
    ] = "blank"
    policy: Annotated[
        Literal["fixed", "free", "decay"],
        about("What limits the population's size (section 2): fixed, free or decay."),
    ] = "fixed"
    decay: Annotated[float, chance("That the 'decay' policy deletes an offspring.")] = 0.01
    decay_on: Annotated[
        Literal["error", "trial"], about("Whether that happens on each 'error' or each 'trial'.")
    ] = "error"
    population_limit: Annotated[Headcount, about("A growing population stops its run here.")] = (
        100_000
    )
    selection: Annotated[
        str,
        about("winnow, roulette, sus, tournament, lexicase, best, random, or module:function."),
    ] = "winnow"
    tournament_size: Annotated[int, about("Rivals in a tournament.", ge=1, le=100)] = 3
    best_share: Annotated[float, about("The share that 'best' keeps.", gt=0, le=1)] = 0.5
    lexicase_cases: Annotated[int, about("Recent errors that lexicase sees.", ge=1, le=1000)] = 20
    partner: Annotated[
        str, about("A breeder's partner: fitter (at least as fit), random, or module:function.")
    ] = "fitter"
    offspring: Annotated[
        Headcount | None, about("How many to breed, λ. By default, as selection decides.")
    ] = None
    survival: Annotated[
        Literal["generational", "comma", "plus"],
        about(
            "'generational': offspring at random. 'comma': the best offspring, (μ, λ). 'plus': the "
            "best of parents and offspring, (μ + λ)."
        ),
    ] = "generational"
    survive: Annotated[
        str | None, about("A module:function that chooses the survivors, in place of the best.")
    ] = None
    elitism: Annotated[
        int, about("The fittest parents that live on, on each island.", ge=0, le=MAX_POPULATION)
    ] = 0
    islands: Annotated[int, about("Parts of the population that breed apart.", ge=1, le=1000)] = 1
    migrants: Annotated[
        int, about("The fittest of an island that move to the next.", ge=0, le=MAX_POPULATION)
    ] = 5
    migration_interval: Annotated[int, about("Generations between migrations.", ge=1)] = 10
    mate: Annotated[str | None, about("A module:function in place of our mating.")] = None
    mutate: Annotated[str | None, about("A module:function in place of our mutation.")] = None
    evaluate: Annotated[str | None, about("A module:function in place of our fitness.")] = None
    fitness_weights: Annotated[
        tuple[float, ...],
        about("A weight for each value of `evaluate`. A negative one minimises.", min_length=1),
    ] = (1.0,)
    compiled: Annotated[bool, about("If false, every operator is called from Python.")] = True
    mating: Annotated[bool, about("If false, an offspring has one parent.")] = True
    mating_rate: Annotated[float, chance("That an attempt mates, if mating is on.")] = 1.0
    retries: Annotated[
        int, about("Further attempts at an offspring that is not viable.", ge=0, le=10_000)
    ] = 100
    mutation: Mutation = Mutation()
    limits: Limits = Limits()
    constraint: Annotated[tuple[StartingConstraint, ...], about("Starting constraints.")] = ()
    bias: Annotated[
        str | None, about("A table of similarities or of prior weights, which both learners take.")
    ] = None
    faithfulness: Annotated[
        bool, about("Whether alternations start with Max, Dep and Ident of what they change.")
    ] = True
    maxent: MaxEnt = MaxEnt()
    history: Annotated[
        int, about("About how many entries a run's saved history may have.", ge=0, le=10**8)
    ] = 500_000


def outgrown_message(settings: Settings) -> str:
    return (
        f"The population would have passed its limit of {settings.population_limit:,}, so the run "
        "stopped there. Raise population_limit, lower epsilon, or use the policy 'decay'."
    )
