"""Which tableaux test the same word. Its tokens are not independent, so they are one item."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from breeder.maxent.tableaux import Indices, Tableaux


def item_numbers(tableaux: Tableaux) -> Indices:
    """A number for each tableau's item: the one that the table names, or else its input.

    Of a phrase, with # between its words, only the words in which the candidates differ count.

    >>> inputs = ["mist#buk", "wɛst", "mist#ɛnd"]
    >>> outputs = ["mist#buk", "mis#buk", "wɛst", "wɛs", "mist#ɛnd", "mis#ɛnd"]
    >>> marks, counts = np.ones((6, 1)), np.ones(6)
    >>> item_numbers(Tableaux.from_arrays(marks, counts, 2, inputs=inputs, outputs=outputs))
    array([0, 1, 0])
    """
    if tableaux.items is not None:
        return numbered(tableaux.items)
    span = tableaux.outputs_by_tableau.span
    return numbered(
        [_varying(name, tableaux.outputs[span(at)]) for at, name in enumerate(tableaux.inputs)]
    )


def units(tableaux: Tableaux) -> dict[str, Indices]:
    """Each tableau's item and, if the table has several speakers, its speaker."""
    found = {"item": item_numbers(tableaux)}
    if tableaux.speakers is not None and len(set(tableaux.speakers)) > 1:
        found["speaker"] = numbered(tableaux.speakers)
    return found


def numbered(labels: Sequence[Any]) -> Indices:
    """Labels as numbers, in sorted order, so that the order of rows does not matter."""
    numbers = {label: number for number, label in enumerate(sorted(set(labels)))}
    return np.array([numbers[label] for label in labels])


def _varying(phrase: str, candidates: Sequence[str]) -> str:
    if "#" not in phrase:
        return phrase.strip("/ ")
    words = [word.strip("/ ") for word in phrase.split("#")]
    forms = [candidate.split("#") for candidate in candidates]
    if any(len(form) != len(words) for form in forms):
        return phrase
    varying = (word for word, *shapes in zip(words, *forms, strict=True) if len(set(shapes)) > 1)
    return "#".join(varying) or phrase
