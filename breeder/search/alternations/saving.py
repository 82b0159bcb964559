"""A run's analyses as a file, and back. Format 2 saved one analysis, as a table of morphemes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from breeder.experiment.changes import Changes
from breeder.runs import layout
from breeder.runs.results import Results, reading
from breeder.search.alternations.analysis import Analysis
from breeder.search.alternations.choices import Choices
from breeder.search.alternations.committee import Committee, HeldOut
from breeder.search.alternations.exponents import END, START, Exponent, Marking
from breeder.search.alternations.lexicon import Entry, Paradigms, derivations_of, paradigms_of
from breeder.search.alternations.problem import Problem
from breeder.search.alternations.processes import Phonology, Surface
from breeder.search.alternations.sounds import Sounds, kinds_between
from phonology.features.chart import Chart
from phonology.grammar import Grammar
from phonology.tables import read_table
from phonology.trees.parser import parse

Weighted = list[tuple[str, float]]

_RARE_IN_FORMAT_2 = 0.004  # of the words: no more showed a change that its Gen did not make


class SavedAnalysis(msgspec.Struct):
    """A stem has its underlying form, and for each word a place among `exponents`, or None."""

    cost: float
    grammar: Weighted
    links: list[tuple[str, str, int]]
    changes: tuple[int, bool, int, bool, bool]  # the rest of `Changes`
    surface: Surface
    underlying: list[str]
    choice_grammar: Weighted
    choice_weights: list[tuple[str, Marking, float]]
    dictated: list[str]
    exponents: list[Exponent]
    stems: dict[str, tuple[str, list[int | None]]]


class SavedCommittee(msgspec.Struct):
    held_out: HeldOut
    analyses: list[SavedAnalysis]


def committee_bytes(committee: Committee) -> bytes:
    analyses = list(map(_saved, committee.analyses, committee.costs))
    return msgspec.json.encode(SavedCommittee(committee.held_out, analyses), order="deterministic")


def saved_committee(results: Results, run: int, problem: Problem) -> Committee:
    """The first analysis has the run's own grammar, so that every command shows the same trees."""
    paradigms, chart = paradigms_of(problem.forms, problem.chart), problem.chart
    grammar = results.history(run).grammar().heaviest_first()
    if results.manifest["format"] == 2:
        with reading(results.file(run, layout.MORPHEMES)) as path:
            rows = read_table(path, composed=False).records("kind", "name", "segments")
            morphemes = {(row["kind"], row["name"]): (*row["segments"].split(),) for row in rows}
            analysis = _of_format_2(morphemes, paradigms, grammar, chart)
        return Committee([analysis], [results.result(run)["cost"]])
    with reading(results.file(run, layout.ANALYSES)) as path:
        saved = msgspec.json.decode(path.read_bytes(), type=SavedCommittee)
        grammars = [grammar, *(_grammar(each.grammar, chart) for each in saved.analyses[1:])]
        pairs = zip(saved.analyses, grammars, strict=True)
        analyses = [_loaded(each, own, paradigms, chart) for each, own in pairs]
    return Committee(analyses, [each.cost for each in saved.analyses], saved.held_out)


def morphemes_of(analysis: Analysis) -> dict[tuple[str, str], Sounds]:
    """The stems, and each cell's commonest prefix and suffix, by their kinds and names."""
    morphemes, choices = {}, analysis.choices
    for cell in sorted(choices.taken):
        for kind, side in (("prefix", START), ("suffix", END)):
            affixes = Counter(
                marking.affix
                for _, own in choices.taken[cell]
                for marking in own
                if marking.side == side
            )
            morphemes[kind, cell] = affixes.most_common(1)[0][0]
    entries = sorted(analysis.entries.items())
    return morphemes | {
        ("stem", name): each.underlying for name, each in entries if each.underlying
    }


def _saved(analysis: Analysis, cost: float) -> SavedAnalysis:
    phonology, choices, entries = analysis.phonology, analysis.choices, analysis.entries
    exponents = dict.fromkeys(e for entry in entries.values() for e in entry.exponents if e)
    place = {exponent: at for at, exponent in enumerate(exponents)}
    return SavedAnalysis(
        cost,
        _weighted(phonology.grammar),
        [(old, new, places) for (old, new), places in phonology.shown.links.items()],
        phonology.shown[1:],
        phonology.surface,
        sorted(phonology.underlying),
        _weighted(choices.grammar),
        [(cell, marking, round(weight, 4)) for (cell, marking), weight in choices.weights.items()],
        sorted(analysis.dictated),
        list(exponents),
        {
            name: (" ".join(entry.underlying), [e and place[e] for e in entry.exponents])
            for name, entry in entries.items()
        },
    )


def _loaded(saved: SavedAnalysis, grammar: Grammar, paradigms: Paradigms, chart: Chart) -> Analysis:
    entries = {}
    for name, forms in paradigms.items():
        underlying, places = saved.stems[name]
        exponents = [None if at is None else saved.exponents[at] for at in places]
        entries[name] = Entry((*underlying.split(),), forms, exponents)
    shown = Changes({(old, new): places for old, new, places in saved.links}, *saved.changes)
    phonology = Phonology(chart, saved.surface, shown, frozenset(saved.underlying), grammar)
    choices = Choices(entries.values(), chart)
    choices.grammar = _grammar(saved.choice_grammar, chart)
    choices.weights = {(cell, marking): weight for cell, marking, weight in saved.choice_weights}
    return Analysis(entries, phonology, choices, frozenset(saved.dictated))


def _of_format_2(
    morphemes: dict[tuple[str, str], Sounds], paradigms: Paradigms, grammar: Grammar, chart: Chart
) -> Analysis:
    entries = {}
    for name, forms in paradigms.items():
        if not forms[0].cell:
            entries[name] = Entry((), forms, [Exponent()] * len(forms))
            continue
        affixes = ((morphemes["prefix", f.cell], morphemes["suffix", f.cell]) for f in forms)
        entries[name] = Entry(
            morphemes["stem", name], forms, [Exponent.of(*each) for each in affixes]
        )
    words = [each.word for each in derivations_of(entries, chart)]
    kinds = [kinds_between(word.source or (), word.segments, chart) for word in words]
    counts, most = Counter(kind for own in kinds for kind in own), _RARE_IN_FORMAT_2 * len(words)
    usual = [w for w, own in zip(words, kinds, strict=True) if all(counts[k] > most for k in own)]
    surface = Surface.of([form.word for forms in paradigms.values() for form in forms], chart)
    phonology = replace(Phonology.of(usual or words, surface, chart), grammar=grammar)
    return Analysis(entries, phonology, Choices(entries.values(), chart))


def _weighted(grammar: Grammar) -> Weighted:
    return [(str(tree), round(float(w), 4)) for tree, w in zip(*grammar, strict=True) if w > 0]


def _grammar(weighted: Sequence[tuple[str, float]], chart: Chart) -> Grammar:
    return Grammar([parse(text, chart) for text, _ in weighted], np.array([w for _, w in weighted]))
