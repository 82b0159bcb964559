"""What the report tells of one macro-constraint."""

from functools import lru_cache
from typing import Any

from breeder.analysis.inspection.ancestry import MOST_DRAWN, Ancestry, Lines
from breeder.analysis.inspection.description import MOST_VARIANTS, sentence
from breeder.analysis.inspection.dynamics import arrival
from breeder.analysis.inspection.grammar import variants_of
from breeder.analysis.inspection.reading import Marked
from breeder.analysis.inspection.timeline import Timeline
from breeder.runs.macro import MacroConstraint
from phonology.drawing.media import Drawing
from phonology.trees.tree import Tree

MOST_RAW = 5

Data = dict[str, Any]


@lru_cache(maxsize=1 << 12)
def _picture(tree: Tree) -> str:
    return Drawing(tree, captions=False).svg()


def card(
    timeline: Timeline, number: int, snapshot: int, macro: MacroConstraint, lines: Lines | None
) -> Data:
    """A macro-constraint as it was in one snapshot."""
    study = timeline.study
    reading, trial = study.reading(macro.tree), int(timeline.trials[snapshot])
    variants = variants_of(macro)
    return {
        "text": str(macro.tree),
        "picture": _picture(macro.tree),
        "gloss": sentence(reading.gloss),
        "names": list(map(str, reading.names)),
        "classes": list(map(str, reading.classes)),
        "reach": reading.reach,
        "marked": list(map(_example, reading.marked)),
        "spared": list(map(_example, reading.spared)),
        "general": [],
        "inert": bool(timeline.is_inert[number]),
        "first": int(timeline.first_trials[number]),
        "arrival": arrival(timeline, number, snapshot),
        "faithfulness": macro.is_faithfulness,
        "trial": trial,
        "variantCount": len(variants),
        "variants": [
            {
                "text": str(variant.tree),
                "weight": variant.weight,
                "gloss": study.reading(variant.tree).gloss,
                "names": study.reading(variant.tree).own_names,
                "word": None if word is None else word.text,
            }
            for variant in variants[:MOST_VARIANTS]
            for word in [reading.word_against(variant.tree)]
        ],
        "rawCount": len(macro.members),
        "raw": [[str(tree), round(weight, 6)] for tree, weight in macro.members[:MOST_RAW]],
        "ancestry": lines and _story(Ancestry(lines, macro.exemplar, trial)),
    }


def _example(marked: Marked) -> Data:
    return {"pieces": marked.pieces(), "marks": len(marked.places)}


def _story(ancestry: Ancestry) -> Data:
    return {
        "earlier": max(len(ancestry.steps) - MOST_DRAWN, 0),
        "steps": [
            {
                "text": str(form),
                "trial": birth.trial,
                "cause": cause,
                "picture": _picture(form),
                "birth": [[role, str(tree), _picture(tree)] for role, tree in birth.stages()],
            }
            for form, birth, cause in ancestry.steps[-MOST_DRAWN:]
        ],
    }
