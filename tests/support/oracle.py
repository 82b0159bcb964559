"""What a match is, said slowly, by trying every image of every node. It never sees a genome."""

from functools import lru_cache
from typing import NamedTuple

from phonology import read_word, roles
from phonology.matching.faithfulness import origins_of

INPUT, CHANGED = "Input Root", "Changed features"
OPPOSITES = {"light": "heavy", "margin": "nucleus", "kept": "deleted", "underlying": "inserted"}
OF_THE_INPUT = {"deleted", "kept", "inserted", "underlying", "moved", "unmoved"}


class Unit(NamedTuple):
    """A constituent or a segment of a word."""

    label: str
    places: tuple[int, ...]
    properties: frozenset
    output: frozenset | None = None
    input: frozenset | None = None
    content: tuple = ()


def oracle_marks(tree, word):
    """How many marks a tree gives to the text of a word."""
    matches = oracle_matches(tree, word)
    if tree.nodes[tree.root].get("per_pair"):
        return len({(*match[1:2], match[-1]) for match in matches})
    return len({match[-1] for match in matches})


def oracle_matches(tree, word):
    """Every match, as the images of the tree's top, constituents and Roots from left to right.

    A Root's image is its position, a constituent's is a tuple of those, and the top's is None.
    """
    nodes = dict(tree.nodes(data=True))
    sees_input = any(
        data["label"] in (INPUT, CHANGED) or OF_THE_INPUT & set(data.get("properties", "").split())
        for data in nodes.values()
    )
    units = _units(word, tree.chart, tree.chart.hierarchy, sees_input)
    levels = tree.chart.hierarchy.kinds

    def below(node, *labels):
        return [each for each in tree.dependents(node) if nodes[each]["label"] in labels]

    tier = _features(tree, (below(tree.root, "Tier") or [None])[0])
    visible = [u for u in units["Root"] if _has(u.output, tier) or _has(u.input, tier)]

    def fits(node, unit):
        demands = nodes[node].get("properties", "").split() + ["head"] * ("head" in nodes[node])
        if not all(_holds(name, unit) for name in demands):
            return False
        if unit.label != "Root":
            return True
        own, sources = _features(tree, node), below(node, INPUT)
        needs_output = own or "index" in nodes[node] or not (sources or "deleted" in demands)
        return (
            (not needs_output or _has(unit.output, own))
            and all(_has(unit.input, _features(tree, source)) for source in sources)
            and all(_differs(unit, _features(tree, each)) for each in below(node, CHANGED))
        )

    def images(node, unit):
        """Each way to match all that is below a node, given its own image."""
        dependents, data = below(node, *levels), nodes[node]
        inside = set(unit.places)
        seen = [each.places[0] for each in visible if each.places[0] in inside]
        if not dependents:
            return [] if data.get("left") and data.get("right") and seen else [[(node, unit)]]
        partial = [([(node, unit)], -1)]
        for rank, dependent in enumerate(dependents):
            label = nodes[dependent]["label"]
            # What may not be passed over: any position for a constituent, a visible one for a Root.
            obstacles = seen if label == "Root" else unit.places
            is_loose = nodes[dependent].get("skip") if rank else not data.get("left")
            is_pinned = data.get("right") and dependent == dependents[-1]
            partial = [
                (found + more, each.places[-1])
                for found, end in partial
                for each in (visible if label == "Root" else units[label])
                if inside >= set(each.places) and each.places[0] > end and fits(dependent, each)
                if is_loose or not any(end < at < each.places[0] for at in obstacles)
                if not is_pinned or max(obstacles) == each.places[-1]
                for more in images(dependent, each)
            ]
        return [found for found, _ in partial]

    (whole,) = units[nodes[tree.root]["label"]]
    return [
        [None] + [u.places[0] if u.label == "Root" else u.places for _, u in match[1:]]
        for match in images(tree.root, whole)
        if _variables_hold(tree, match)
    ]


def _holds(name, unit):
    if unit.label == "Morph":
        return ("head" in unit.properties) == (name != "affix")
    positive = OPPOSITES.get(name) or {"root": "affix"}.get(name)
    positive = positive or name.removeprefix("non").removeprefix("un")
    key = {"primary": "head", "nucleus": "head", "footed": "parsed"}.get(positive, positive)
    return (key in unit.properties) == (positive == name)


def _named(**facts):
    return frozenset(name for name, fact in facts.items() if fact)


@lru_cache(maxsize=1024)
def _units(text, chart, hierarchy, sees_input):
    """A word's constituents and segments, by label."""
    word = read_word(text, chart)
    count = len(word.segments)
    source = word.source if sees_input and word.source else word.segments
    origins = range(count)
    if source is not word.segments:
        origins = word.origins or origins_of(source, word.segments, chart)
    slots = list(zip(origins, range(count), strict=True))
    for gone in sorted(set(range(len(source))) - set(origins)):
        later = [at for at, (origin, _) in enumerate(slots) if origin > gone]
        slots.insert(min(later, default=len(slots)), (gone, -1))
    # A deleted segment is in the constituents of the segment before it, or else of the first.
    hosts = [max([0] + [j for _, j in slots[: at + 1]]) for at in range(len(slots))]
    outputs = [_segment(symbol, chart) for symbol in word.segments]
    stretches = {kind: word.constituents(kind, hierarchy) for kind in hierarchy.by_kind}

    def has(role, among):
        return any(word.roles[at] & role for at in among)

    units = {}
    for kind, level in hierarchy.by_kind.items():
        units[level.label] = []
        for each in stretches[kind]:
            heads = {
                "stress": has(roles.IS_STRESSED, each),
                "root": not has(roles.IS_AFFIX, each),
                "first": each == stretches[kind][0],
                "last": each == stretches[kind][-1],
            }
            moras = _moras(word, each, chart) if level.label == "Syll" else 0
            properties = _named(
                head=heads[level.head],
                parsed=any(each.start in above for above in stretches.get(kind - 1, [each])),
                stressed=has(roles.STRESS, each),
                heavy=moras > 1,
                superheavy=moras > 2,
            )
            places = tuple(at for at, host in enumerate(hosts) if host in each)
            content = tuple(outputs[at] for at in each)
            units[level.label].append(Unit(level.label, places, properties, content=content))

    units["Root"] = []
    given = word.source_roles or [0] * len(source)
    for at, (i, j) in enumerate(slots):
        (syllable,) = [unit for unit in units["Syll"] if at in unit.places]
        properties = syllable.properties & {"stressed", "heavy", "parsed"}
        if j < 0:
            properties |= _named(
                deleted=True,
                affix=given[i] & roles.IS_AFFIX,
                initial=not i or given[i] & roles.STARTS_MORPHEME,
                final=i + 1 == len(source) or given[i + 1] & roles.STARTS_MORPHEME,
            )
        else:
            (own,) = [each for each in word.syllables() if j in each]
            in_rhyme = has(roles.IS_NUCLEUS, range(own.start, j + 1))
            properties |= _named(
                head=word.roles[j] & roles.IS_NUCLEUS,
                onset=not in_rhyme,
                coda=in_rhyme and not word.roles[j] & (roles.IS_NUCLEUS | roles.IS_OFFGLIDE),
                affix=word.roles[j] & roles.IS_AFFIX,
                initial=any(j == each[0] for each in word.morphemes()),
                final=any(j == each[-1] for each in word.morphemes()),
                inserted=i < 0,
                moved=any(0 <= later < i for later in origins[j:]),
            )
        before = _segment(source[i], chart) if i >= 0 and sees_input else None
        units["Root"].append(
            Unit("Root", (at,), properties, outputs[j] if j >= 0 else None, before)
        )
    return units


def _moras(word, syllable, chart):
    least = {"all": 0, "sonorant": 1, "none": 3}[chart.hierarchy.moraic_codas]
    segments = [(chart.sonority(s), chart.values(s).get("long") == "+") for s in word.segments]
    nuclei = [at for at in syllable if word.roles[at] & roles.IS_NUCLEUS]
    rhyme = segments[nuclei[0] : syllable.stop] if nuclei else []
    moras = sum(1 + long if sonority == 4 else sonority >= least for sonority, long in rhyme)
    onset = segments[syllable.stop : syllable.stop + 1]
    is_closed = any(long and least <= sonority < 4 for sonority, long in onset)
    return max(moras, 1) + is_closed


def _segment(symbol, chart):
    """A segment's nodes, as (path of labels, value)."""
    geometry, (present, plus) = chart.geometry, chart.masks(symbol)
    nodes = range(1, len(geometry.names))
    return frozenset(
        (
            tuple(geometry.names[above] for above in nodes if geometry.path[node] >> above & 1),
            "-+"[plus >> node & 1] if geometry.is_binary(node) else None,
        )
        for node in nodes
        if present >> node & 1
    )


def _features(tree, top):
    """The features and class nodes below a node, as (path of labels, value, index)."""
    found = set()
    for node in () if top is None else tree.succ[top]:
        data = tree.nodes[node]
        if (label := data["label"]) not in (INPUT, CHANGED):
            found.add(((label,), data.get("value"), data.get("index")))
            found |= {((label, *path), *rest) for path, *rest in _features(tree, node)}
    return frozenset(found)


def _leaves(features):
    return [each for each in features if not any(p[:-1] == each[0] for p, *_ in features)]


def _at(segment, path):
    return {(own[len(path) :], value) for own, value in segment if own[: len(path)] == path}


@lru_cache(maxsize=1 << 14)
def _has(segment, wanted):
    """Whether there is a segment, and it has these features. Class nodes start with a capital."""
    if segment is None:
        return False
    values = dict(segment)
    for path, value, _ in _leaves(wanted) + [each for each in wanted if each[2]]:
        if value == "-" and path[-1][0].isupper():
            if path in values:
                return False
        elif path not in values or (value in ("+", "-") and values[path] != value):
            return False
    return True


def _differs(unit, named):
    paths = [path for path, *_ in _leaves(named)] or [()]
    both = unit.input is not None and unit.output is not None
    return both and all(_at(unit.input, path) != _at(unit.output, path) for path in paths)


def _variables_hold(tree, match):
    """Each occurrence of a variable equals the first if their signs agree, and else differs."""
    occurrences = []
    for node, unit in match:
        sides = [(node, unit.output if unit.label == "Root" else unit.content)]
        sides += [(n, unit.input) for n in tree.succ[node] if tree.nodes[n]["label"] == INPUT]
        for top, content in sides:
            occurrences += (
                [(tree.nodes[top]["index"], content)] if "index" in tree.nodes[top] else []
            )
            for path, value, index in _features(tree, top) if unit.label == "Root" else ():
                if index or value not in ("+", "-", None):
                    occurrences.append((index or value, _at(content, path)))
    first = {}
    for variable, content in occurrences:
        name, negated = variable.removeprefix("-"), variable.startswith("-")
        first_negated, first_content = first.setdefault(name, (negated, content))
        if (content == first_content) != (negated == first_negated):
            return False
    return True
