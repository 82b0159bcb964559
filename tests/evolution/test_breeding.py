"""Partners, retries and viability, and that the shortcuts change no distribution."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from support.distributions import assert_same_distribution

import breeder
from breeder.evolution import selection
from breeder.evolution.genotypes import Genotypes, starts_in
from breeder.evolution.packed import PackedPopulation
from breeder.evolution.pool import VIABLE
from breeder.evolution.rng import new_rng
from phonology import mark_table, parse
from phonology.trees import genome as g


def offspring_of(mother, father, settings, births):
    """The notation of many offspring of one pair, and which are viable."""
    toolbox = breeder.toolbox("voicing", settings)
    run = breeder.Run(toolbox, 5, population=[parse(mother), parse(father)])
    (partner,) = run.population()[1:]
    toolbox.register("partner", lambda breeders: [partner] * len(breeders))
    mothers = PackedPopulation(np.full(births, run.members[0]))
    children = run.operators.vary(mothers, run.settings.retries)[0].members
    kinds, inverse = np.unique(children, return_inverse=True)
    texts = np.array([str(tree) for tree in run.operators.unpack(PackedPopulation(kinds))])
    return texts[inverse].tolist(), run.pool.scores.traits[children] & VIABLE != 0


HIGH_RATES = {"mutation.exposure": 0.5, "mutation.exposure_below": 0.5, "mutation.gain": 0.4}


@pytest.mark.parametrize(
    ("mother", "father"),
    [
        ("*ω", "*ω"),
        ("*[σ[][]", "*σ σ"),
        ("*[]", "*[][]#"),
        ("*[Lar]]σ", "*[σ[+cons]"),
        ("*[σ[+voice]]σ σ", "*σ [σ[-voice] … ]σ"),
        ("*σ σ σ", "*σ [σ[+voice]]σ σ"),
    ],
)
def test_shortcuts_leave_the_distribution_of_offspring_as_it_is(mother, father):
    settings = HIGH_RATES | {"retries": 30}
    quick = offspring_of(mother, father, settings, 30_000)
    # A mutation that can happen, but never will, switches the shortcuts off.
    plain = offspring_of(mother, father, settings | {"mutation.specify": 1e-300}, 30_000)
    assert_same_distribution(quick[0], plain[0])
    viable = [[ok.sum() + 1, (~ok).sum()] for _, ok in (quick, plain)]
    assert stats.fisher_exact(viable).pvalue > 1e-4


@pytest.mark.parametrize("retries", [0, 1, 4])
def test_a_pair_is_retried_so_many_times_and_its_last_offspring_is_kept(retries):
    # Half of the attempts inherit the syllable, and only those tell the words apart.
    settings = {"retries": retries, "mutation.exposure": 0}
    texts, viable = offspring_of("*[-voice]]σ", "*ω", settings, 20_000)
    assert stats.binomtest(int((~viable).sum()), len(viable), 0.5 ** (retries + 1)).pvalue > 1e-4
    assert {text for text, ok in zip(texts, viable, strict=True) if not ok} == {"*ω"}


def test_viable_means_telling_words_apart_without_breaking_a_restriction():
    settings = HIGH_RATES | {"retries": 0, "limits.restrictions": ["[-voice Cor]"]}
    texts, viable = offspring_of("*[-voice]]σ", "*[+ant]]σ", settings, 3000)
    verdicts = dict(zip(texts, viable, strict=True))
    words = [word.text for word in breeder.load("voicing").task.words]
    banned = 0
    for text, marks in zip(verdicts, mark_table(verdicts, words), strict=True):
        tree = parse(text)
        roots = [n for n, label in tree.nodes(data="label") if label == "Root"]
        below = [
            {
                (tree.nodes[n]["label"], tree.nodes[n].get("value"))
                for n in nx.descendants(tree, root)
            }
            for root in roots
        ]
        breaks = any({("voice", "-"), ("Cor", None)} <= nodes for nodes in below)
        banned += breaks
        assert verdicts[text] == (np.ptp(marks) > 0 and not breaks), text
    assert 0 < banned < len(verdicts)


def test_genomes_that_differ_in_any_two_bits_are_kept_apart():
    tree = parse("*[αvoice]").genome
    cells = [(row, column) for row in (0, 1) for column in (g.FLAGS, g.PRESENT, g.PLUS, g.LETTER)]
    variants = np.repeat(tree[None], 63 * len(cells), axis=0)
    for variant, (cell, bit) in zip(variants, product(cells, range(63)), strict=True):
        variant[cell] ^= 1 << bit
    first, second = np.triu_indices(len(variants), 1)
    rows = (variants[first] ^ variants[second] ^ tree).reshape(-1, g.COLUMNS)
    store, starts = Genotypes(), starts_in(rows)
    assert store.add(rows, starts).tolist() == [*range(len(first))]
    assert store.add(rows, starts[::-1].copy()).tolist() == [*range(len(first))][::-1]


def test_partners_are_drawn_evenly_from_those_at_least_as_fit():
    fitness = np.repeat([0.8, 1.0, 1.25], [10_000, 15_000, 5_000])
    partners = selection.fitter_partners(fitness, new_rng(3))
    assert (fitness[partners] >= fitness).all()
    _, counts = np.unique(fitness[partners[:10_000]], return_counts=True)
    assert stats.chisquare(counts, np.array([2, 3, 1]) * 10_000 / 6).pvalue > 1e-4
