"""The candidates of a user's tableaux as words, in an order that owes nothing to the table's."""

import dataclasses
from collections.abc import Sequence

import msgspec
import numpy as np

from breeder.experiment import transcriptions
from breeder.maxent.items import numbered
from breeder.maxent.tableaux import Groups, Indices, Tableaux, dense
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.language import chart_for
from phonology.hierarchy import Level
from phonology.words import Word

_PHRASE = Level("Phrase", "φ", "phi", "|", ("PrWd",))


def in_order(tableaux: Tableaux) -> tuple[Tableaux, Indices]:
    """The tableaux, their outputs and their parses sorted, and where each row has come from."""
    by_tableau, by_output = tableaux.rows_by_tableau, tableaux.rows_by_output
    texts = [tableaux.outputs[at] for at in by_output.owner]
    counts, marks = by_output.spread(tableaux.counts), map(tuple, dense(tableaux.marks).tolist())
    ranks = numbered(list(zip(texts, counts, tableaux.parses or texts, marks, strict=True)))
    contents = [tuple(sorted(ranks[by_tableau.span(at)])) for at in range(len(tableaux))]
    labels = filter(None, [tableaux.inputs, tableaux.items, tableaux.speakers])
    order = np.argsort(numbered(list(zip(*labels, contents, strict=True))), kind="stable")
    outputs = np.lexsort(
        (by_output.max(ranks), tableaux.outputs_by_tableau.spread(order.argsort()))
    )
    moved = np.lexsort((ranks, by_output.spread(outputs.argsort())))
    return dataclasses.replace(
        tableaux,
        marks=tableaux.marks[moved],
        counts=tableaux.counts[outputs],
        outputs_by_tableau=Groups(tableaux.outputs_by_tableau.sizes[order]),
        rows_by_output=Groups(by_output.sizes[outputs]),
        inputs=[tableaux.inputs[at] for at in order],
        outputs=[tableaux.outputs[at] for at in outputs],
        parses=tableaux.parses and [tableaux.parses[at] for at in moved],
        offsets=None if tableaux.offsets is None else tableaux.offsets[moved],
        items=tableaux.items and [tableaux.items[at] for at in order],
        speakers=tableaux.speakers and [tableaux.speakers[at] for at in order],
    ), moved


def candidate_words(tableaux: Tableaux, chart: Chart) -> tuple[list[Word], Chart]:
    """A word for each row, and the chart that reads them as `fit --constraints` does.

    Hidden parses and inputs are read too, unless they are mere labels.
    """
    inputs = [tableaux.inputs[at] for at in tableaux.rows_by_tableau.owner]
    places = [f"In the tableau for {name!r}" for name in inputs]
    texts = [tableaux.outputs[at] for at in tableaux.rows_by_output.owner]
    chart = chart_for(texts, _with_phrases(chart, texts))
    words, faults = transcriptions.read_each(texts, chart)
    if faults:
        refusal = transcriptions.refusal("", list(zip(places, texts, strict=True)), faults)
        hint = "Candidates must be words, in IPA or in the symbols of --features."
        raise InputError(f"{refusal}\n{hint}")
    chart = transcriptions.keeping_contrasts(chart, words.values())

    def read(fuller: Sequence[str], what: str) -> None:
        found, faults = transcriptions.read_each(fuller, chart)
        if not faults:
            texts[:] = fuller
            words.update(found)
        elif len(faults) < len(found):
            refusal = transcriptions.refusal("", list(zip(places, fuller, strict=True)), faults)
            hint = f"Most {what} are words, so all must be. If they are labels, start each with @."
            raise InputError(f"{refusal}\n{hint}")

    if tableaux.parses:
        read(tableaux.parses, "hidden parses")
    read([f"{name} → {text}" for name, text in zip(inputs, texts, strict=True)], "inputs")
    return [words[text] for text in texts], chart


def _with_phrases(chart: Chart, texts: Sequence[str]) -> Chart:
    """With a level above the word, if # stands between words."""
    levels = chart.hierarchy.levels
    if levels[0].label != "PrWd" or not any("#" in text.strip("#/[] ") for text in texts):
        return chart
    return chart.with_hierarchy(msgspec.structs.replace(chart.hierarchy, levels=(_PHRASE, *levels)))
