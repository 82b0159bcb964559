"""Simplifying, naming and drawing many trees, on a few stimuli and on a large lexicon."""

import io
from collections.abc import Iterator
from pathlib import Path
from random import Random

import phonology
from benchmarks.timing import BREEDER, call, median, process

TREES = 300
CONSONANTS, VOWELS = "ptkbdɡsʃmnlj", "iɪeɛuʊ"
FEATURES = ["syll", "son", "cont", "nas", "lat", "voice", "sg", "round", "high", "tense"]


def lexicon(size: int, random: Random) -> list[str]:
    def syllable() -> str:
        coda = random.choice(CONSONANTS) * (random.random() < 0.4)
        return random.choice(CONSONANTS) + random.choice(VOWELS) + coda

    return [".".join(syllable() for _ in range(random.randint(1, 4))) for _ in range(size)]


def raw_trees(words: phonology.Evidence, random: Random) -> list[phonology.Tree]:
    """Distinct trees that tell some words from others, and are as full of junk as evolved ones."""

    def bundle() -> str:
        values = phonology.IPA.values(random.choice(words.inventory))
        names = [name for name in random.sample(FEATURES, random.randint(1, 5)) if name in values]
        return f"[{' '.join(values[name] + name for name in names)}]"

    trees: dict[phonology.Tree, None] = {}
    while len(trees) < TREES:
        roots = "".join(bundle() for _ in range(random.randint(1, 3)))
        tree = phonology.parse(random.choice(["*[σ{}", "*{}]σ", "*#[σ…{}…]σ"]).format(roots))
        marks = words.sample.marks([tree.genome])
        if marks.min() < marks.max():
            trees[tree] = None
    return list(trees)


def analysis(words: phonology.Evidence, trees: list[phonology.Tree]) -> Iterator[tuple[str, str]]:
    def explain() -> None:
        vars(words).pop("made_up", None)  # which a new process would have to make
        forms = [variant.tree for variant in phonology.variants(trees, words)]
        phonology.textbook_names(forms, words)
        phonology.more_general(forms, words)
        for form in forms:
            phonology.gloss(form)
            phonology.natural_classes(form, words.inventory)

    case = f"{len(trees)} trees on {len(words.words):,} words"
    batch = median(lambda: call(lambda: phonology.simplify_all(trees, words)))
    singly = median(lambda: call(lambda: [phonology.simplify(tree, words) for tree in trees]))
    yield f"simplify {case}", f"{batch}; one at a time takes {singly.cpu / batch.cpu:.1f}× as long"
    yield f"simplify, group, name, rank and gloss {case}", str(median(lambda: call(explain)))


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, str]]:
    random = Random(0)
    for size in (100, 200_000):
        words = phonology.Evidence(lexicon(size, random))
        trees = raw_trees(words, random)
        yield from analysis(words, trees)

    def with_matplotlib(drawing: phonology.Drawing) -> None:
        drawing.plot().figure.savefig(io.StringIO(), format="svg")

    drawings = list(map(phonology.Drawing, trees[:50]))
    ours = median(lambda: call(lambda: [drawing.svg() for drawing in drawings]))
    theirs = median(lambda: call(lambda: list(map(with_matplotlib, drawings))))
    size = sum(len(drawing.svg().encode()) for drawing in drawings) // len(drawings)
    yield (
        "a tree as SVG",
        f"{ours.cpu / len(drawings) * 1000:.2f} CPU ms and {size} bytes; "
        f"matplotlib takes {theirs.cpu / ours.cpu:.0f}× as long",
    )
    draw = [*BREEDER, "draw", "*[-son +voice]]σ"]
    yield "breeder draw", str(median(lambda: process(*draw)))
    yield "breeder draw to PDF", str(median(lambda: process(*draw, "--out", scratch / "tree.pdf")))
