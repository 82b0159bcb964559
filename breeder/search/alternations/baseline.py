"""A learner with no grammar: it changes a word's end as the words that end like it did."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from breeder.experiment.gen import input_of
from breeder.search.alternations.lexicon import Paradigms
from breeder.search.alternations.problem import Form
from breeder.search.alternations.sounds import Sounds, shared_start, sounds_of
from phonology.features.chart import Chart


class Endings:
    """How some words changed into others, read from the end at which they changed more."""

    def __init__(self, pairs: Sequence[tuple[Sounds, Sounds]]) -> None:
        kept = [(shared_start(a, b), shared_start(a[::-1], b[::-1])) for a, b in pairs]
        self.step = 1 if sum(start - end for start, end in kept) >= 0 else -1
        self.changes: dict[Sounds, Counter[tuple[int, Sounds]]] = defaultdict(Counter)
        for word, other in ((a[:: self.step], b[:: self.step]) for a, b in pairs):
            same = shared_start(word, other)
            for start in range(same + 1):
                self.changes[word[start:]][len(word) - same, other[same:]] += 1

    def apply(self, word: Sounds) -> Sounds:
        turned = word[:: self.step]
        for start in range(len(word) + 1):
            if turned[start:] in self.changes:
                (lost, added), _ = self.changes[turned[start:]].most_common(1)[0]
                return (turned[: len(word) - lost] + added)[:: self.step]
        return word


def by_endings(hidden: Iterable[tuple[str, Form]], seen: Paradigms, chart: Chart) -> list[Sounds]:
    """Each word of a stem from its input, or else from the stem's longest other word."""

    def source(form: Form, cell: str, paradigm: Iterable[Form]) -> Sounds | None:
        if not form.cell:
            return sounds_of(input_of(form.word, chart))
        return next((sounds_of(each.word) for each in paradigm if each.cell == cell), None)

    @cache
    def endings(old: str, new: str) -> Endings:
        pairs = (
            (source(form, old, paradigm), sounds_of(form.word))
            for paradigm in seen.values()
            for form in paradigm
            if form.cell == new
        )
        return Endings([(word, other) for word, other in pairs if word])

    words = []
    for name, form in hidden:
        known = max(seen[name], key=lambda each: len(each.word.segments)) if form.cell else form
        words.append(endings(known.cell, form.cell).apply(source(form, known.cell, [known]) or ()))
    return words
