"""How well `breeder learn` recovers restrictions that are planted in real lexicons.

No judgements are read, so this is the suite on which to try a change to the learner.
"""

import random
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

import breeder
from breeder.experiment.wordlists import read_lexicon
from breeder.runs.scoring import agreement
from breeder.search.lexicons.lexicon import Lexicon
from phonology import mark_table
from phonology.features.chart import VOWEL

SEEDS, NONCE_WORDS = range(1, 4), 4000
LEAST_SHARE = 0.005  # of the segments in one place of a word, for one to be used there
AVOIDED, LEAST_EXPECTED = 0.2, 1.5  # observed over expected, and the count that can show it


class Plant(NamedTuple):
    """Words go from a lexicon by chance: one with n marks stays with the chance `kept` ** n."""

    lexicon: str
    words: int
    ban: str
    kept: float


PLANTS = [
    Plant("shona-verbs", 4000, "*[-sonorant αant] … [-sonorant -αant]", 0.03),
    Plant("shona-verbs", 4000, "*[+cons +lab][+syll +high +back]", 0.05),
    Plant("shona-verbs", 4000, "*[-sonorant αvoice][-sonorant -αvoice] on tier [+cons]", 0.15),
    Plant("quechua-roots", 2000, "*[αback][-αback] on tier [+syllabic -low]", 0.08),
    Plant("quechua-roots", 500, "*[+nasal][+syllabic -back]", 0.03),
    Plant("quechua-roots", 2000, "*[+coronal -sonorant] … [+coronal -sonorant]", 0.03),
    Plant("turkish", 500, "*[+lab] … [+lab]", 0.02),
    Plant("turkish", 4000, "*#[+nas]", 0.0),
    Plant("turkish", 20_000, "*[αvoice][-αvoice] on tier [-son -cont]", 0.15),
    Plant("turkish", 30_000, "*[+ant][+ant] on tier [-son]", 0.3),
]


def pairs(word: Sequence[str], vowels: set[str]) -> Iterator[tuple[str, str, str]]:
    """Neighbours on the tier of vowels and on that of consonants, then in CV and VC sequences."""
    for kind in (True, False):
        yield from (
            (f"{kind}", *pair) for pair in pairwise(s for s in word if (s in vowels) == kind)
        )
    yield from ((f"{a in vowels}{b in vowels}", a, b) for a, b in pairwise(word))


def nonce_words(lexicon: Lexicon, rng: random.Random) -> list[str]:
    """Made as experimenters make them: CVCV shapes, filled evenly from the usual segments.

    They keep a real word's last segment, since a list of stems often has one ending. They avoid
    the pairs that the language itself avoids, which would be counted against a good grammar.
    """
    words = [word.segments for word in lexicon.words]
    vowels = {s for s in lexicon.inventory.symbols if lexicon.chart.sonority(s) == VOWEL}
    seen = Counter(pair for word in words for pair in pairs(word, vowels))
    totals, firsts, seconds = (
        Counter(map(itemgetter(*parts), seen.elements())) for parts in ([0], [0, 1], [0, 2])
    )

    def is_avoided(tier: str, first: str, second: str) -> bool:
        expected = firsts[tier, first] * seconds[tier, second] / totals[tier]
        return expected >= LEAST_EXPECTED and seen[tier, first, second] < AVOIDED * expected

    shapes = [
        word
        for word in words
        if 4 <= len(word) <= 6 and all((s in vowels) == at % 2 for at, s in enumerate(word))
    ]
    places = [Counter(word[at] for word in shapes if at < len(word)) for at in range(5)]
    pools = [[s for s in place if place[s] > LEAST_SHARE * place.total()] for place in places]
    made: list[str] = []
    while len(made) < NONCE_WORDS:
        *body, last = rng.choice(shapes)
        word = [*map(rng.choice, pools[: len(body)]), last]
        if not any(starmap(is_avoided, pairs(word, vowels))):
            made.append(" ".join(word))
    return made


def recovery(plant: Plant, data: Path, scratch: Path) -> float:
    """The mean AUC for telling nonce words that obey the ban from those that break it."""
    source, rng = data / "lexicons" / plant.lexicon, np.random.default_rng(0)
    lexicon = Lexicon(read_lexicon(source / "words.txt", source / "features.txt"))
    chart, nonce = lexicon.chart, nonce_words(lexicon, random.Random(0))
    stays = (
        rng.random(len(lexicon)) < plant.kept ** mark_table([plant.ban], lexicon.words, chart)[0]
    )
    words = [lexicon.words[at].text for at in rng.permutation(np.flatnonzero(stays))[: plant.words]]
    is_legal, areas = mark_table([plant.ban], nonce, chart)[0] == 0, []
    for seed in SEEDS:
        results = breeder.learn(words, scratch, {"seed": seed}, features=chart, overwrite=True)
        areas.append(agreement(results.harmony(nonce), is_legal).auc)
    return statistics.mean(areas)


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    areas = []
    for plant in PLANTS if data else ():
        areas.append(recovery(plant, data, scratch))
        description = f"{plant.lexicon}, {plant.words:,} at most, {plant.kept:.0%} of {plant.ban}"
        yield description, f"AUC {areas[-1]:.2f}"
    if areas:
        yield "mean", f"AUC {statistics.mean(areas):.3f}"
