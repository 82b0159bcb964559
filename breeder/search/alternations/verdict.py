"""The first lines of an answer: what was checked, and what was not found."""

from collections.abc import Iterator
from math import comb, log

from breeder.document import Block, Bullets, Paragraph
from breeder.experiment.gen import input_of
from breeder.runs.statistics import wilson_interval
from breeder.search.alternations.analysis import Analysis
from breeder.search.alternations.explanations import served
from breeder.search.alternations.lexicon import StemPrior
from breeder.search.alternations.patterns import in_words
from breeder.search.alternations.settings import FEW, SOUND
from breeder.search.alternations.solved import Observed, Solved
from breeder.search.alternations.sounds import correspondents, kind_of, sounds_of
from breeder.search.alternations.weighing import chance_difference
from breeder.wording import counted, listed
from phonology.trees.respelling import Respeller

_RELIABLE = 0.9
_UNKNOWN = "something that solve cannot represent, such as floating tones or a template"
_MOST_NAMED = 4  # differences between two analyses


def title(solved: Solved) -> str:
    held_out, name = solved.committee.held_out, solved.problem.name
    if held_out.accuracy is None:
        return f"{name}: no word was hidden, so nothing shows that this answer holds of new ones."
    low, high = wilson_interval(held_out.right, held_out.words)
    return (
        f"{name}: {held_out.right:,} of {counted(held_out.words, 'hidden word')} came out right "
        f"({held_out.accuracy:.0%}; 95% interval {low:.0%} to {high:.0%})."
    )


def blocks(solved: Solved) -> Iterator[Block]:
    given = solved.analysis.phonology.gen().faithfulness()
    narrow = [
        f"C{at + 1} ({tree}): {listed(names)}"
        for at, tree in enumerate(solved.grammar.trees)
        if str(tree) not in given and 0 < len(names := served(solved, at)) <= FEW
    ]
    yield Paragraph(" ".join(_findings(solved, bool(narrow))))
    if narrow:
        yield Bullets(
            narrow, "These constraints serve only one or two stems, and may be accidents:"
        )
    if others := list(_others(solved)):
        yield Bullets(others, "Other analyses cost little more, and share in predicting new words:")


def _findings(solved: Solved, has_narrow: bool) -> Iterator[str]:
    held_out = solved.committee.held_out
    if held_out.accuracy is not None:
        yield from _doubts(solved, has_narrow)
        copied = held_out.baseline / held_out.words
        yield f"Copying the words that are most alike gets {copied:.0%}."
    size, words = counted(len(solved.grammar.trees), "constraint"), len(solved.problem.forms)
    odd = counted(len(exceptional(solved)), "exception")
    yield f"The answer has {size}, and {odd} among {counted(words, 'word')}."
    if solved.results.manifest["format"] > 2:  # format 2 had another cost
        cost, listing = solved.committee.costs[0], _listing_cost(solved)
        saving = f"{1 - cost / listing:.0%}" if cost < listing else "nothing"
        yield f"It costs {cost:,.0f} nats. To list the words costs {listing:,.0f},"
        yield f"so it saves {saving}."


def _doubts(solved: Solved, has_narrow: bool) -> Iterator[str]:
    """A miss that was thought possible is no fault of an answer in which stems behave alike."""
    held_out = solved.committee.held_out
    low, high = wilson_interval(held_out.right, held_out.words)
    misses = held_out.words - held_out.right
    foreseen = misses - held_out.unforeseen
    are_foreseen = foreseen > held_out.unforeseen
    is_regular = solved.problem.has_paradigms and not (
        has_narrow or solved.analysis.choices.contested or exceptional(solved)
    )
    beats_copying = low > held_out.baseline / held_out.words
    if misses >= held_out.right and not (are_foreseen and (beats_copying or is_regular)):
        yield "NO PATTERN WAS FOUND that predicts most new words, so what follows is memorised."
        yield f"The words may be too few, or unpredictable, or show {_UNKNOWN}."
    elif high < _RELIABLE and is_regular and are_foreseen:
        yield f"It had allowed for {foreseen:,} of the {misses:,} that it missed, as it must where"
        yield "a stem's other words hide a contrast."
    elif high < _RELIABLE:
        yield f"The pattern is only partly found. The rest is unpredictable, or is {_UNKNOWN}."


def exceptional(solved: Solved) -> list[Observed]:
    """The words that are not derived, or whose marking is one of a kind among rivals."""
    choices, entries, found = solved.analysis.choices, solved.analysis.entries, []
    unique = {c for c, count in choices.counts.items() if count == 1 < len(choices.taken[c[0]])}
    for each, account in zip(solved.observed, solved.accounts, strict=True):
        exponent = dict(entries[each.key[0]].words())[each.form] if unique else None
        if not account.is_derived or any((each.form.cell, m) in unique for m in exponent or ()):
            found.append(each)
    return found


def _listing_cost(solved: Solved) -> float:
    """Each word is spelled as a stem would be, unless its input is given. Then the list has only
    to say which words differ from their inputs, where and how."""
    chart, words = solved.chart, [form.word for form in solved.problem.forms]
    if solved.problem.has_paradigms:
        return StemPrior(chart).total_cost(map(sounds_of, words))
    costs = []
    for word in words:
        pairs = correspondents(sounds_of(input_of(word, chart)), sounds_of(word), chart)
        stress, segment = log(len(word.syllables())), log(len(word.segments)) + SOUND
        changes = [(old, new) for old, new in pairs if old != new]
        if changes:
            costs.append(sum(segment if kind_of(*each, chart) else stress for each in changes))
    return log(comb(len(words), len(costs))) + sum(costs)


def _others(solved: Solved) -> Iterator[str]:
    """How each differs from the best, if chance could account for its greater cost."""
    committee, seen = solved.committee, set()
    best, margin = _parts(solved.analysis), chance_difference(solved.analysis.words)
    for analysis, cost in zip(committee.analyses, committee.costs, strict=True):
        more = cost - committee.costs[0]
        parts = _parts(analysis)
        gained, lost = (
            [p for p in own if p not in other] for own, other in ((parts, best), (best, parts))
        )
        if more < margin and (gained or lost) and frozenset(parts) not in seen:
            seen.add(frozenset(parts))
            sides = [
                f"{word} {_some(own)}" for word, own in (("with", gained), ("without", lost)) if own
            ]
            yield f"{more:.1f} nats more: {'; '.join(sides)}"


def _parts(analysis: Analysis) -> dict[str, None]:
    """What an analysis says, but for its stems and its exceptions."""
    choices, phonology = analysis.choices, analysis.phonology
    respell = Respeller(phonology.chart, sorted(phonology.surface.spoken | phonology.underlying))
    markings = [
        f"{cell} {in_words(m)}"
        for (cell, m), n in choices.counts.most_common()
        if n > FEW and in_words(m)
    ]
    trees = [
        respell.tree(tree) for tree, weight in zip(*phonology.grammar, strict=True) if weight > 0
    ]
    return dict.fromkeys([*map(str, trees), *markings])


def _some(parts: list[str]) -> str:
    more = len(parts) - _MOST_NAMED
    return listed([*parts[:_MOST_NAMED], f"{more} more"] if more > 0 else parts)
