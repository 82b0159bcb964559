"""Whether `breeder suggest` finds what is taken out of a known grammar, and nothing else."""

import itertools
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import breeder
from breeder import maxent
from breeder.maxent.resampling import drawn_responses
from phonology import Tree, mark_table

INPUTS, RESPONSES, INTACT = 40, 50, 10
FIRST_SEEDS = 1000, 2000

Tableau = tuple[str, list[str]]


def shaped(rng: random.Random, shapes: str, **classes: str) -> list[str]:
    return [rng.choice(classes.get(slot, slot)) for slot in rng.choice(shapes.split())]


def varied(rng: random.Random, word: list[str], *pairs: str) -> Tableau:
    """A word against up to eight ways to swap its segments within some pairs."""
    options = [next((pair for pair in pairs if segment in pair), [segment]) for segment in word]
    rivals = list(map("".join, itertools.product(*options)))
    return "".join(word), list(
        {"".join(word): None} | dict.fromkeys(rng.sample(rivals, min(len(rivals), 8)))
    )


def voicing(rng: random.Random) -> Tableau:
    word = shaped(rng, "CVC CVCCV CVnCV CVCVC VCCVC", C="ptkbdɡszl", V="aiu")
    return varied(rng, word, "pb", "td", "kɡ", "sz")


def syllables(rng: random.Random) -> Tableau:
    word = "".join(shaped(rng, "CVC VCV CVV ClV CVCCV VC ClVC", C="ptk", V="aou"))
    shorter = [word[:at] + word[at + 1 :] for at in range(len(word))]
    longer = [word[:at] + new + word[at:] for at in range(len(word) + 1) for new in "iʔ"]
    has_vowel = [form for form in shorter if set(form) & set("aou")]
    return word, list(dict.fromkeys([word, *has_vowel, *rng.sample(longer, 5)]))


def harmony(rng: random.Random) -> Tableau:
    word = shaped(rng, "CVCV+CV CVC+V CVCVC+VC", C="ptkmsl", V="iyuɯeo")
    return varied(rng, word, "iyuɯ", "eo")


def distance(rng: random.Random) -> Tableau:
    word = shaped(rng, "CVCV CVCVC CVtVCV", C="sʃsʃpmlr", V="aiu")
    return varied(rng, word, "sʃ", "lr", "pt", "mn")


def stress(rng: random.Random) -> Tableau:
    parts = [
        "".join(shaped(rng, "CV CV CVn CVː", C="ptk", V="aiu")) for _ in range(rng.randint(2, 4))
    ]
    forms = (".".join([*parts[:at], "ˈ" + parts[at], *parts[at + 1 :]]) for at in range(len(parts)))
    return "".join(parts), list(forms)


def tone(rng: random.Random) -> Tableau:
    return varied(rng, shaped(rng, "CVCV CVCVCV CVCVCVCV", C="pbtdmn", V="áàíì"), "áà", "íì")


GRAMMARS: dict[Callable[[random.Random], Tableau], dict[str, float]] = {
    voicing: {
        "Ident(voice)": 2,
        "*[-son +voice]]σ": 2.5,
        "*[-son αvoice][-son -αvoice]": 3,
        "*[+nas][-voice]": 2,
    },
    syllables: {"Max": 2, "Dep": 2.5, "*C]σ": 2, "*[σ V": 2.5, "*[σ CC": 3},
    harmony: {
        "Ident(back)": 1,
        "Ident(back){root}": 1.5,
        "Ident(round)": 1.5,
        "*[αback][-αback] on tier V": 2,
        "*[-round][+round] on tier V": 1.5,
    },
    distance: {
        "Ident(Place)": 1.5,
        "*[+strid αant] … [+strid -αant]": 3,
        "*[+cons Lab] … [+cons Lab]": 2.5,
        "*[+strid +ant][+high -back]": 2,
        "*[+lat] #": 2,
    },
    stress: {"*ˈσ #": 2.5, "*σ{heavy unstressed}": 2, "*ˈσ σ σ": 1.5, "*[+high]{stressed}": 1},
    tone: {"Ident(Tone)": 1.5, "*H H on tier T": 2.5, "*H #": 1.5, "*[-son +voice] H": 2},
}


def sampled(kind: Callable[[random.Random], Tableau], seed: int) -> maxent.Tableaux:
    rng, grammar = random.Random(seed), GRAMMARS[kind]
    data = {name: dict.fromkeys(forms, 1) for name, forms in (kind(rng) for _ in range(INPUTS))}
    tableaux = maxent.tableaux_from_words(data, list(grammar))
    chances = maxent.probabilities(tableaux, list(grammar.values()))
    totals, draws = np.full(len(tableaux), RESPONSES), np.random.default_rng(seed)
    return tableaux.with_counts(
        drawn_responses(tableaux.outputs_by_tableau, chances, totals, draws)
    )


def marks_alike(tableaux: maxent.Tableaux, tree: Tree, name: str) -> tuple[bool, bool]:
    """Whether two constraints give the same marks, and the same differences in each tableau."""
    candidates = map(tableaux.describe, range(len(tableaux.counts)))
    excess = np.subtract(*mark_table([tree, name], candidates))
    by_tableau = tableaux.outputs_by_tableau
    return not excess.any(), bool((by_tableau.max(excess) == -by_tableau.max(-excess)).all())


def recovered(tableaux: maxent.Tableaux, name: str, seed: int) -> tuple[bool, bool, list[Tree]]:
    """How the first suggestion compares with the missing constraint, and all the suggestions."""
    trees = [each.constraint for each in breeder.suggest(tableaux.without(name), seed=seed)]
    return *(marks_alike(tableaux, trees[0], name) if trees else (False, False)), trees


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    results = []
    for first, (kind, grammar) in itertools.product(FIRST_SEEDS, GRAMMARS.items()):
        for seed, name in enumerate(grammar, first):
            same, alike, trees = recovered(sampled(kind, seed), name, seed)
            results.append((same, alike, len(trees) > 1))
            text = " and ".join(map(str, trees)) or "nothing"
            yield f"{kind.__name__} without {name}", text + " (wrong)" * (not alike)
    titles = "same marks", "same differences within each tableau", "more than one suggestion"
    for title, count in zip(titles, np.sum(results, axis=0), strict=True):
        yield title, f"{count} of {len(results)}"
    seeds = range(FIRST_SEEDS[0], FIRST_SEEDS[0] + INTACT)
    alarms = [
        bool(breeder.suggest(sampled(kind, seed), seed=seed))
        for kind, seed in itertools.product(GRAMMARS, seeds)
    ]
    yield "suggestions with nothing missing", f"{sum(alarms)} of {len(alarms)}"
