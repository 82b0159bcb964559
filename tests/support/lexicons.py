"""A made-up language with known restrictions."""

import random

from breeder.experiment.wordlists import read_lexicon
from breeder.search.lexicons.lexicon import Lexicon

QUICK = {"generations": 24, "offspring": 3000, "immigrants": 3000, "choices": 30_000}
FRONT, BACK, CONSONANTS = "ie", "uo", "ptkbdmnslr"


def lexicon_of(words):
    return Lexicon(read_lexicon(words))


def harmonic_words(count=500, seed=0):
    """Vowels agree in backness across any consonants, and no word ends in a voiced stop."""
    rng, words = random.Random(seed), {}
    while len(words) < count:
        vowels = rng.choice([FRONT, BACK])
        syllables = [
            rng.choice(CONSONANTS) + rng.choice(vowels) + rng.choice(["", "", "n", "l"])
            for _ in range(rng.randint(1, 2))
        ]
        ending = rng.choice(CONSONANTS) + rng.choice(vowels) + rng.choice(["", *"ptksn"])
        words["".join(syllables) + ending] = None
    return list(words)


def is_harmonic(word):
    return not (set(word) & set(FRONT) and set(word) & set(BACK))
