"""New words from a lexicon's grammar, for making stimuli."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from breeder.evolution.pool import Reals
from breeder.runs import layout
from breeder.runs.results import Results
from breeder.runs.scoring import Scores, score
from breeder.search.lexicon import Lexicon
from breeder.search.measuring import harmony_of
from breeder.search.slots import Edits, Strings, lay_out_edits, lay_out_strings
from phonology.errors import InputError
from phonology.features.chart import VOWEL
from phonology.trees.genome import Genome
from phonology.words import IS_STRESSED, Word, read_word

MAX_SAMPLE = 100_000
_PROPOSALS = 60  # for each segment of a word
_FEWEST_CHAINS, _MOST_CHAINS, _MOST_ROUNDS = 500, 10_000, 30


def sample(
    folder: str | Path | Results,
    count: int = 20,
    *,
    run: int | None = None,
    seed: int = 0,
    length: int | None = None,
    least_harmony: float | None = None,
    most_harmony: float | None = None,
) -> Scores:
    """Different words that are not in the lexicon. There are fewer than `count` if they run out.

    They are drawn from the grammar as it was bred, whose tendencies make them sound like the
    language, and scored by the final one. Their lengths, in segments, are as in the lexicon.
    """
    results = Results.of(folder)
    if results.kind != layout.LEXICON_KIND:
        raise InputError(f"{results.folder} was not made by `breeder learn`, so it has no lexicon.")
    if not 1 <= count <= MAX_SAMPLE or seed < 0:
        raise InputError(f"Ask for 1 to {MAX_SAMPLE:,} words, with a seed of 0 or more.")
    least = -np.inf if least_harmony is None else least_harmony
    most = 0 if most_harmony is None else most_harmony
    if not least <= min(most, 0):
        raise InputError("No harmony is in that range. Harmony is 0 at best, and else negative.")
    lexicon, history = Lexicon(results.folder / layout.LEXICON, results.chart), results.history(run)
    trees, weights = history.grammar(int(history.trials[-1]) - 1)
    genomes, rng = [tree.genome for tree in trees], np.random.default_rng(seed)
    odds = lexicon.frequencies * (length is None or lexicon.strings.lengths == length)
    if not odds.any():
        raise InputError(f"No word of the lexicon has {length} segments.")
    seen = {word.segments for word in lexicon.words}
    found: list[Word] = []
    for _ in range(_MOST_ROUNDS):
        chains = np.clip(2 * (count - len(found)), _FEWEST_CHAINS, _MOST_CHAINS)
        strings = lexicon.strings.take(rng.choice(len(lexicon), chains, p=odds / odds.sum()))
        wander(strings, lexicon, genomes, weights, rng)
        drawn, before = score(results, _spelled(strings, lexicon), run), len(found)
        for word, harmony in zip(drawn.words, drawn.harmony, strict=True):
            if least <= harmony <= most and word.segments not in seen:
                seen.add(word.segments)
                found.append(word)
        if len(found) >= count or len(found) == before:
            break
    return Scores(results, found[:count], run)


def wander(
    strings: Strings,
    lexicon: Lexicon,
    genomes: list[Genome],
    weights: Reals,
    rng: np.random.Generator,
) -> None:
    """Change words in place, by Metropolis steps, until each is a draw from those of its length."""
    words, inventory = np.arange(len(strings.lengths)), lexicon.inventory
    harmony = harmony_of(genomes, weights, lay_out_strings(strings, inventory))
    for step in range(_PROPOSALS * int(np.ceil(strings.lengths.mean()))):
        at, filler = step % strings.lengths, rng.integers(len(inventory.symbols), size=len(words))
        edited = lay_out_edits(strings, Edits(words, 2 * at + 1, filler), inventory)
        proposed = harmony_of(genomes, weights, edited)
        taken = harmony - proposed < rng.exponential(size=len(words))
        taken &= (at != strings.stress) | (strings.sonority[filler] == VOWEL)
        strings.segments[taken, at[taken]], harmony[taken] = filler[taken], proposed[taken]


def _spelled(strings: Strings, lexicon: Lexicon) -> Iterator[Word]:
    """With spaces if the lexicon has them, or if the word would be misread without."""
    chart, symbols = lexicon.chart, lexicon.inventory.symbols
    is_spaced = any(" " in word.text for word in lexicon.words)
    for row, length, stress in zip(strings.segments, strings.lengths, strings.stress, strict=True):
        pieces = [symbols[segment] for segment in row[:length]]
        if stress >= 0:
            roles = read_word(" ".join([*pieces[:stress], "ˈ", *pieces[stress:]]), chart).roles
            pieces.insert(next(at for at, role in enumerate(roles) if role & IS_STRESSED), "ˈ")
        is_clear = not is_spaced and chart.split("".join(pieces)) == pieces
        yield read_word(("" if is_clear else " ").join(pieces), chart)
