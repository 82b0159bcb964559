"""The settings of mutation, and the limits on what may evolve."""

from typing import Annotated, Literal

from breeder.experiment.schema import Section, about, chance, with_parameters


@with_parameters
class Mutation(Section, frozen=True, kw_only=True):
    """The probability of each mutation at a node that is exposed to the hazard (section 7)."""

    exposure: Annotated[float, chance("That an offspring's top node is exposed. 0 is off.")] = 0.25
    exposure_below: Annotated[
        float, chance("That a node is exposed if its parent is. 1 is the literal reading.")
    ] = 0.25
    gain: Annotated[float, chance("Gain a dependent.")] = 0.1
    lose: Annotated[float, chance("Lose a dependent.")] = 0.1
    duplicate: Annotated[float, chance("Duplicate a syllable or Root.")] = 0.1
    designate: Annotated[float, chance("Make a dependent the head.")] = 0.1
    undesignate: Annotated[float, chance("Stop demanding a head.")] = 0.1
    redesignate: Annotated[float, chance("Make another dependent the head.")] = 0.1
    set_anchor: Annotated[float, chance("Set an anchor, left and right each.")] = 0.1
    unset_anchor: Annotated[float, chance("Unset an anchor, left and right each.")] = 0.1
    invert: Annotated[float, chance("Invert a feature's value, or a variable's sign.")] = 0.1
    bind: Annotated[float, chance("Give two Roots or syllables a variable.")] = 0.0
    unbind: Annotated[float, chance("Remove a variable.")] = 0.0
    skip: Annotated[float, chance("Open or close a gap between two dependents.")] = 0.0
    tier: Annotated[float, chance("Gain or lose a tier.")] = 0.0
    flatten: Annotated[float, chance("Move Roots out of their syllables, or into one.")] = 0.0
    specify: Annotated[float, chance("Give a Root a feature at any depth, in one step.")] = 0.0
    relax: Annotated[float, chance("Take one feature from a Root, at any depth.")] = 0.0
    annotate: Annotated[float, chance("Demand a property, such as heavy or affix.")] = 0.0
    unannotate: Annotated[float, chance("Stop demanding a property.")] = 0.0
    wrap: Annotated[float, chance("Move dependents into or out of a foot or morpheme.")] = 0.0
    negate: Annotated[float, chance("Demand that a class node be absent, or stop.")] = 0.0
    pairs: Annotated[float, chance("Start or stop counting a mark for each pair.")] = 0.0
    correspond: Annotated[
        float, chance("Make a Root ask about its input, or stop. At 0, faithfulness is frozen.")
    ] = 0.0


@with_parameters
class Limits(Section, frozen=True, kw_only=True):
    """What may evolve."""

    features: Annotated[
        Literal["paper", "contrastive", "all"] | tuple[str, ...],
        about(
            "The features that mutation may add. 'paper': those of the paper's geometry, and any "
            "other that is needed to tell the stimuli's segments apart. 'contrastive': those that "
            "divide the segments. 'all', or a list."
        ),
    ] = "paper"
    nodes: Annotated[int, about("The most constituents and Roots in a tree.", ge=1, le=128)] = 24
    syllables: Annotated[bool, about("If false, Roots hang directly from the word.")] = True
    levels: Annotated[
        tuple[str, ...] | None,
        about("The levels that `wrap` may add, such as Ft. By default, those that the words have."),
    ] = None
    properties: Annotated[
        tuple[str, ...] | None,
        about(
            "The properties that mutation may add, each with its opposite. By default, those in "
            "which the words differ."
        ),
    ] = None
    restrictions: Annotated[
        tuple[str, ...] | None,
        about(
            "Hard restrictions: bundles that no Root may contain. By default [+high +low] and "
            "[+sg +cg], where the chart has those features."
        ),
    ] = None
