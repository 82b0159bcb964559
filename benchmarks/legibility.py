"""Whether a planted constraint is shown as planted, after `suggest`, `learn` and `explore`.

The leading constraint counts as right if it gives the planted one's marks to 3,000 random strings
of the language's segments, which need not have the shape of its words.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

import breeder
from breeder import maxent
from breeder.maxent.resampling import drawn_responses
from phonology import Tree, mark_table, parse
from phonology.tables import write_table

STIMULI, LEXICON, TABLEAUX, RESPONSES, STRINGS = 80, 1500, 60, 50, 3000
WEIGHTS = {"Max": 0.5, "Dep": 0.5, "Ident(Root)": 0.5}
PLANTED_WEIGHT = 2.5


class Language(NamedTuple):
    """A constraint, and the words among which it chooses."""

    constraint: str
    syllables: str = "CV CV CVC"
    consonants: str = "p t k b d ɡ s z m n l r"
    vowels: str = "i e a o u"
    stress: str = ""  # "one" primary stress a word, or with "secondary" ones too

    def syllable(self, rng: Random, shapes: str = "") -> str:
        slots = {"C": self.consonants.split(), "V": self.vowels.split()}
        shape = rng.choice((shapes or self.syllables).split())
        return " ".join(rng.choice(slots[slot]) for slot in shape)

    def stressed(self, syllables: list[str], rng: Random) -> str:
        marks = [rng.choice(["", "ˌ "]) if self.stress == "secondary" else "" for _ in syllables]
        if self.stress:
            marks[rng.randrange(len(marks))] = "ˈ "
        return " . ".join(mark + syllable for mark, syllable in zip(marks, syllables, strict=True))

    def word(self, rng: Random, shapes: str = "") -> str:
        length = rng.choice([1, 2, 2, 3, 3, 4])
        return self.stressed([self.syllable(rng, shapes) for _ in range(length)], rng)

    def words(self, count: int, rng: Random) -> tuple[list[str], list[str]]:
        """Some that obey the constraint, and as many that break it."""
        obeying: dict[str, None] = {}
        breaking: dict[str, None] = {}
        while min(len(obeying), len(breaking)) < count:
            drawn = [self.word(rng) for _ in range(count)]
            for word, marks in zip(drawn, mark_table([self.constraint], drawn)[0], strict=True):
                (breaking if marks else obeying)[word] = None
        return list(obeying)[:count], list(breaking)[:count]


SIBILANTS, FRONT_AND_BACK = "s z ʃ ʒ p t k m n l", "i y ɯ u e ø a o"
CLUSTERS, NO_ONSETS = "CV CV CVC CCV", "CV CV CVC V VC"
LANGUAGES = [
    # These are among the constraints that have names.
    Language("*[-son +voice]]σ"),
    Language("*C]σ", "CV CV CV CVC V"),
    Language("*[σ V", NO_ONSETS),
    Language("*[+strid αant] … [+strid -αant]", "CV", SIBILANTS),
    Language("*[αback][-αback] on tier V", vowels=FRONT_AND_BACK),
    Language("*[-syll +nas][-son -voice]", "CV CVC CVC", "p t k b d ɡ s m n ŋ l"),
    Language("*[-son αvoice][-son -αvoice]", "CV CVC CVC"),
    Language("*[-son +voice] … [-son +voice]", "CV"),
    Language("*V[-son -voice]V"),
    Language("*[-son +voice] #"),
    Language("*[σ C C", CLUSTERS),
    Language("*[αround][-αround] on tier V", vowels=FRONT_AND_BACK),
    Language("*ˈσ #", stress="one"),
    Language("*σ{stressed} σ{stressed}", stress="secondary"),
    Language("*σ{unstressed heavy}", stress="secondary"),
    Language("*[-syll +nas Place₁][-syll Place≠₁]", "CV CVC CVC", "p t k b d ɡ m n ŋ"),
    Language("*V]σ[σ V", NO_ONSETS),
    Language("*C #"),
    # These are not.
    Language("*# [+nas Dor]", consonants="p t k b d ɡ s m n ŋ l"),
    Language("*[+cons Lab][+syll +round]", consonants="p t k b d ɡ f s m n l"),
    Language("*[-son +cont]]σ", consonants="p t k b d f s z x m n l"),
    Language("*[+sg] … [+sg]", "CV", "p t k pʰ tʰ kʰ s m n l"),
    Language("*[+cons Dor][+syll -back]", vowels="i e ɑ o u"),
    Language("*# [+cons +approx]"),
    Language("*[+syll +high] #"),
    Language("*[+nas][+cons +approx]", "CV CVC CVC"),
    Language("*[+high][-high] on tier V"),
    Language("*[αlat][αlat] on tier [+cons +approx]", "CV", "p t k s m n l r l r"),
    Language("*[-son][+nas]", "CV CVC CVC"),
    Language("*[σ [+nas Dor]", "CV CVC", "p t k b d ɡ s m n ŋ l"),
]
# Every third was set aside, and not run until the design was fixed.
SET_ASIDE = LANGUAGES[2::3]
CHOSEN_ON = [language for language in LANGUAGES if language not in SET_ASIDE]


def by_suggest(language: Language, seed: int, scratch: Path) -> Tree | None:
    """The first suggestion. A candidate has another syllable in place of one of its input's."""
    rng, data = Random(seed), {}
    while len(data) < TABLEAUX:
        source = [language.syllable(rng) for _ in range(rng.randint(2, 3))]
        forms = [source]
        for at in rng.choices(range(len(source)), k=7):
            forms.append([*source[:at], language.syllable(rng), *source[at + 1 :]])
        data[" ".join(source)] = {language.stressed(form, rng): 1 for form in forms}
    tableaux = maxent.tableaux_from_words(data, [*WEIGHTS, language.constraint])
    chances = maxent.probabilities(tableaux, [*WEIGHTS.values(), PLANTED_WEIGHT])
    totals, draws = np.full(len(tableaux), RESPONSES), np.random.default_rng(seed)
    counts = drawn_responses(tableaux.outputs_by_tableau, chances, totals, draws)
    found = breeder.suggest(tableaux.with_counts(counts).without(language.constraint), seed=seed)
    return found[0].constraint if found else None


def by_learn(language: Language, seed: int, scratch: Path) -> Tree | None:
    """The constraint that does most against the banned words. Others describe the syllables."""
    obeying, breaking = language.words(LEXICON, Random(seed))
    results = breeder.learn(obeying, scratch / "learn", {"seed": seed}, overwrite=True)
    trees, weights = results.history(1).grammar()
    excess = mark_table(trees, breaking).mean(axis=1) - mark_table(trees, obeying).mean(axis=1)
    return trees[np.argmax(weights * excess)] if trees else None


def by_explore(language: Language, seed: int, scratch: Path) -> Tree | None:
    """The constraint that the summary names."""
    obeying, breaking = language.words(STIMULI, Random(seed))
    rows = [*((word, "winner") for word in obeying), *((word, "loser") for word in breaking)]
    write_table(scratch / "stimuli.csv", ["word", "label"], rows)
    settings = {"runs": 1, "seed": seed}
    results = breeder.run(
        scratch / "stimuli.csv", scratch / "explore", settings, preset="explore", overwrite=True
    )
    text = results.result(1)["constraint"]
    return parse(text) if text else None


def is_as_planted(tree: Tree | None, language: Language) -> bool:
    rng = Random(0)
    strings = [language.word(rng, "V CV CV VC CVC CCV CVCC") for _ in range(STRINGS)]
    if tree is None or tree.sign > 0:
        return False
    shown, planted = mark_table([tree.notation(), language.constraint], strings)
    return bool((shown == planted).all())


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    for title, languages in ("set aside", SET_ASIDE), ("chosen on", CHOSEN_ON):
        right: Counter[str] = Counter()
        for seed, language in enumerate(languages):
            for way in by_suggest, by_learn, by_explore:
                tree = way(language, seed, scratch)
                if is_as_planted(tree, language):
                    right[way.__name__] += 1
                else:
                    yield f"{language.constraint} {way.__name__}", f"shown as {tree}"
        for name, count in right.items():
            yield f"{title}, {name}", f"{count} of {len(languages)}"
