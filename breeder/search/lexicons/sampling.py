"""New words from a lexicon's grammar, for making stimuli."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from breeder.experiment.wordlists import read_lexicon
from breeder.maxent.tableaux import Flags, Groups
from breeder.runs import layout
from breeder.runs.results import Results, Saved, reading
from breeder.runs.scoring import Scores, score
from breeder.runs.wordlikeness import last_bred
from breeder.search.lexicons.lexicon import Lexicon
from breeder.search.lexicons.strings import Edits, Strings
from phonology import roles as r
from phonology.errors import InputError
from phonology.grammar import Grammar
from phonology.matching.corpus import Inventory
from phonology.words import Word, read_word

MAX_SAMPLE = 100_000
_PROPOSALS = 60  # for each segment of a word
_FEWEST_CHAINS, _MOST_CHAINS, _MOST_ROUNDS = 500, 10_000, 30


def sample(
    folder: Saved,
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
    language, and scored by the final one.

    Parameters
    ----------
    folder, run
        What `learn` saved or returned, and which run. By default the first.
    count : int
        How many words.
    seed : int
        The same seed gives the same result.
    length : int, optional
        In segments. By default lengths are as in the lexicon.
    least_harmony, most_harmony : float, optional
        Keep only the words in this range.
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
    with reading(results.folder / layout.LEXICON) as path:
        entries = read_lexicon(path, results.chart)
    lexicon = Lexicon(entries._replace(words=list(map(results.word, entries.words))))
    grammar = results.history(run).grammar(last_bred(results, run))
    rng = np.random.default_rng(seed)
    odds = np.where(length is None or lexicon.strings.lengths == length, lexicon.frequencies, 0)
    if not odds.any():
        raise InputError(f"No word of the lexicon has {length} segments.")
    seen = {word.segments for word in lexicon.words}
    found: list[Word] = []
    for _ in range(_MOST_ROUNDS):
        chains = np.clip(2 * (count - len(found)), _FEWEST_CHAINS, _MOST_CHAINS)
        strings = lexicon.strings.take(rng.choice(len(lexicon), chains, p=odds / odds.sum()))
        wander(strings, lexicon.inventory, grammar, rng)
        drawn, before = score(results, _spelled(strings, lexicon), run), len(found)
        for word, harmony in zip(drawn.words, drawn.harmony, strict=True):
            if least <= harmony <= most and word.segments not in seen:
                seen.add(word.segments)
                found.append(word)
        if len(found) >= count or len(found) == before:
            break
    return Scores(results, found[:count], run)


def wander(
    strings: Strings, inventory: Inventory, grammar: Grammar, rng: np.random.Generator
) -> None:
    """Change words in place, by Metropolis steps, until each is a draw from those of its length."""
    words, harmony = Groups(strings.lengths), grammar.harmony(strings.corpus(inventory))
    numbers, size = np.arange(len(words)), len(inventory.symbols)
    has_stress = words.max(strings.roles & r.IS_STRESSED) > 0
    fillers = np.r_[np.arange(size), np.repeat(strings.stress_fillers, 1 + size // 10)]
    for step in range(_PROPOSALS * int(np.ceil(words.sizes.mean()))):
        at, filler = step % words.sizes, rng.choice(fillers, len(words))
        edited = Edits(numbers, 2 * at + 1, filler).applied(strings)
        proposed = grammar.harmony(edited.corpus(inventory))
        taken = (harmony - proposed < rng.exponential(size=len(words))) & _is_sound(edited, words)
        taken &= has_stress == (words.max(edited.roles & r.IS_STRESSED) > 0)
        harmony[taken], changed = proposed[taken], words.spread(taken)
        strings.segments[changed] = edited.segments[changed]
        strings.roles[changed] = edited.roles[changed]


def _is_sound(strings: Strings, words: Groups) -> Flags:
    """Whether each stress is on a nucleus of its own."""
    stress, is_nucleus = strings.roles & r.STRESS, strings.is_vowel
    is_nucleus &= strings.roles & r.IS_OFFGLIDE == 0
    return ~words.max((stress == r.STRESS) | (stress > 0) & ~is_nucleus)


def _spelled(strings: Strings, lexicon: Lexicon) -> Iterator[Word]:
    """With spaces if the lexicon has them, and with dots if the word needs them."""
    chart = lexicon.chart
    symbols, roles = lexicon.inventory.symbols, strings.syllabified(lexicon.inventory).tolist()
    is_spaced = any(" " in word.text for word in lexicon.words)
    for first, end in pairwise(strings.edges.tolist()):
        segments = tuple(symbols[number] for number in strings.segments[first:end])
        word = Word("", segments, tuple(roles[first:end]))
        pieces = [piece for piece, _ in word.marked(chart)]
        for shown in ([piece for piece in pieces if piece != "."], pieces):
            read = read_word(" ".join(shown) if is_spaced else chart.join(shown), chart)
            if read.roles == word.roles:
                break
        yield read
