"""Reading words, and marking them with constraints."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import BREEDER, Cost, call, median, process
from phonology import IPA, Chart, mark_table, marks, matches, parse, read_chart, read_word
from phonology.features.chart import VOWEL
from phonology.matching.corpus import lay_out
from phonology.matching.marking import count
from phonology.words import syllabify

WORDS = 200_000
CONSTRAINTS = {
    "local": "*[-son +voice]]σ",
    "tier": "*[+high][-high] on tier V",
    "feature variable": "*[+strid αant] … [+strid -αant]",
    "node index": "*C₁ … C₁",
}
_SEVEN = "[αvoice] … [βcont] … [γson] … [δnas] … [εcons] … [ζapprox] … [ηlat]"
EVERY_VARIABLE = f"*X₁ … X₂ … X₃ … {_SEVEN} … X≠₁ … X≠₂ … X≠₃ … {_SEVEN}"


def random_words(chart: Chart, number: int, syllables: range, space: str = "") -> list[str]:
    rng = random.Random(0)
    vowels = [symbol for symbol in chart.table if chart.sonority(symbol) == VOWEL]
    pools = {"V": vowels, "C": [symbol for symbol in chart.table if symbol not in vowels]}
    shapes = ["CV", "CV", "CV", "CVC", "CVC", "V", "CCV"]
    return [
        space.join(rng.choice(pools[slot]) for slot in "".join(rng.choices(shapes, k=length)))
        for length in rng.choices(syllables, k=number)
    ]


def write_large_chart(path: Path) -> None:
    """The most segments and features that a chart may have."""
    rng = random.Random(0)
    rows = [["", "syll", *(f"f{n}" for n in range(61))]]
    rows += [[f"s{n}", rng.choice("+--"), *rng.choices("+-0", k=61)] for n in range(2000)]
    path.write_text("\n".join(map("\t".join, rows)))


def reading(texts: list[str], chart: Chart) -> Cost:
    syllabify.cache_clear()
    return call(lambda: [read_word(text, chart) for text in texts])


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    usual = random_words(IPA, WORDS, range(1, 5))
    for size in (1, 10_000):
        command = partial(process, *BREEDER, "marks", CONSTRAINTS["local"], *usual[:size])
        yield f"breeder marks, word list of {size:,}", median(command)
    once = median(lambda: call(lambda: [marks(CONSTRAINTS["local"], w) for w in usual[:200]]))
    yield "marks(text, text), 200 calls", once

    write_large_chart(scratch / "chart.txt")
    yield "read a chart of 2,000 segments", call(partial(read_chart, scratch / "chart.txt"))
    large = read_chart(scratch / "chart.txt")
    long = random_words(IPA, WORDS // 10, range(18, 22))
    lists = {
        "IPA words": (usual, IPA),
        "IPA words with dots": ([read_word(text).transcription() for text in usual], IPA),
        "spaced words": (random_words(IPA, WORDS, range(1, 5), " "), IPA),
        "spaced words, 2,000 segments": (random_words(large, WORDS, range(1, 5), " "), large),
        "words of about 45 segments": (long, IPA),
    }
    if data:
        turkish = data / "lexicons" / "turkish"
        lines = (turkish / "words.txt").read_text(encoding="utf-8").splitlines()
        texts = [line for line in lines if line.strip()]
        lists["Turkish words"] = (texts, read_chart(turkish / "features.txt"))
    for name, (texts, chart) in lists.items():
        yield f"read {len(texts):,} {name}", reading(texts, chart)
        words = [read_word(text, chart) for text in texts]
        yield "  and mark them with *C₁ … C₁", call(partial(mark_table, ["*C₁ … C₁"], words, chart))

    corpus = lay_out([read_word(text) for text in usual], IPA)
    for name, text in CONSTRAINTS.items():
        matching = partial(call, partial(count, [parse(text).genome], corpus))
        yield f"match {WORDS:,} laid-out words, {name}", median(matching)
    hardest = " ".join(random.Random(0).sample(list(IPA.table), 64))
    yield "all ten variables, 64 distinct segments", call(partial(marks, EVERY_VARIABLE, hardest))
    indices = parse("*X₁ … X₂ … X₃ … X≠₁ … X≠₂ … X≠₃")
    yield "matches(), three indices, the same word", call(partial(matches, indices, hardest))
