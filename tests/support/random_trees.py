"""Random words and trees that cover the whole schema. `rng` is a `random.Random`."""

from phonology import IPA, Node, Tree
from phonology.trees.genome import OF_THE_INPUT, PROPERTY_NAMES

CONSONANTS = ["p", "t", "d", "k", "s", "ʃ", "m", "n", "l", "j", "h"]
VOWELS = ["a", "i", "u", "eː", "n̩"]
TONED = ["a", "á", "à", "ǐ", "u˥˩", "eː˧"]


def random_word(rng, length, consonants=CONSONANTS, vowels=VOWELS):
    """Text for a word of `length` segments, with dots, often with stress and repeated syllables."""
    syllables, left = [], length
    while left:
        if syllables and rng.random() < 0.3:
            syllable = rng.choice(syllables)
        else:
            shape = rng.choice(["CV", "CV", "CVC", "V", "VC", "CCV", "CVV", "CVCC", "C"])
            syllable = [rng.choice(vowels if slot == "V" else consonants) for slot in shape]
        syllables.append(syllable[:left])
        left -= len(syllables[-1])
    stressed = rng.randrange(len(syllables)) if rng.random() < 0.7 else None
    return " . ".join("ˈ " * (at == stressed) + " ".join(s) for at, s in enumerate(syllables))


def rich_word(rng, length):
    """Like `random_word`, with secondary stress, feet, tone, geminates and morphemes."""
    plain = random_word(rng, length, [*CONSONANTS, "tː"], TONED).replace("ˈ ", "").split(" . ")
    units = []
    while plain:
        size, is_foot = min(rng.randint(1, 3), len(plain)), rng.random() < 0.6
        unit, plain = plain[:size], plain[size:]
        vocalic = [at for at, syllable in enumerate(unit) if set(syllable.split()) & set(TONED)]
        if vocalic and (is_foot or rng.random() < 0.3):
            at = rng.choice(vocalic)
            unit[at] = f"{rng.choice('ˈˌˌ')} {unit[at]}"
        units.append(("( {} )" if is_foot and vocalic else "{}").format(" . ".join(unit)))
    pieces = " . ".join(units).split()
    signs = ["", "", "", "", "", "+ ", "+ √ "]
    return " ".join(p if p in ".()ˈˌ" else rng.choice(signs) + p for p in pieces)


def random_candidate(rng, length):
    """A rich word after an input from which it deletes, inserts, changes and swaps segments."""
    output = rich_word(rng, length)
    source = [piece for piece in output.split() if piece not in ".()ˈˌ"]
    for _ in range(rng.randint(0, 3)):
        at, new = rng.randrange(len(source)), rng.choice([*CONSONANTS, *TONED])
        pair = source[at : at + 2]
        source[at : at + 2] = rng.choice(
            [[new, *pair], [new, *pair[1:]], pair[::-1], pair[1:] or pair]
        )
    source += [rng.choice(CONSONANTS)] * (rng.random() < 0.5 or len(source) < 4)
    return f"{' '.join(source)} → {output}"


def rich_tree(rng, chart=IPA, faithful=0.0, width=2):
    """A tree with any of the chart's levels, properties, tones and absent class nodes.

    `faithful` is the chance that a Root asks about its input.
    """
    hierarchy = chart.hierarchy
    values = [
        *({"voice": v} for v in ("+", "-", "α", "-α")),
        *({"syll": v} for v in "+-"),
        *({node: v} for node in ("Cor", "Tone") for v in ("-", "")),
        {"Place": "1"},
        {"Place": "-1"},
        {"startH": "+", "endH": "+"},
        {"contour": "+"},
        {"Dor": "-", "son": "-"},
        *[{}] * 8,
    ]

    def node(label, is_first):
        kind = hierarchy.kinds[label]
        names = [n for n, flag in PROPERTY_NAMES[kind].items() if not flag & OF_THE_INPUT]
        own = {"properties": (rng.choice(names),) if names and rng.random() < 0.4 else ()}
        own["skip"] = not is_first and rng.random() < 0.4
        if label != "Root":
            return Node(label, run(kind), rng.random() < 0.3, rng.random() < 0.3, **own)
        if "nucleus" in own["properties"]:
            own["properties"] = ("margin",)
        own["features"] = rng.choice(values)
        if rng.random() < faithful:
            edit = rng.choice(["deleted", "kept", "inserted", "underlying", "moved", "", "", ""])
            own["properties"] += (edit,) * bool(edit)
            own["features"] = own["features"] if rng.random() < 0.3 else {}
            own["input"] = Node("Root", features=rng.choice(values)) if rng.random() < 0.5 else None
            if not edit and rng.random() < 0.6:
                own["changed"] = tuple(rng.sample(["Root", "voice", "Place", "Tone", "high"], 1))
        return Node(label, **own)

    def run(kind):
        labels = sorted(hierarchy.labels[each] for each in hierarchy.below[kind])
        count = rng.randint(rng.random() < 0.6, width)
        labels = ["Root"] if rng.random() < 0.3 else [n for n in labels if n != "Root"] or labels
        return tuple(node(rng.choice(labels), not at) for at in range(count))

    top = node(hierarchy.labels[0], True)._replace(per_pair=rng.random() < 0.2)
    if rng.random() < 0.2:
        top = top._replace(features=rng.choice([{"Tone": ""}, {"syll": "-"}, {"Cor": "-"}]))
    return Tree.from_view(top, chart)


def random_tree(rng, chart=IPA, segments=(*CONSONANTS, *VOWELS), width=3, variables=0.3):
    """A well-formed tree, built as a graph, whose features are drawn from `segments`.

    No node has more than `width` syllables or Roots. `variables` is the share of trees with some.
    """
    tree, geometry = Tree(), chart.geometry
    tree.chart = chart
    has_variables = rng.random() < variables
    classes = [name for name in geometry.dependents if name != "Root"]
    # An index may stand on one kind of node only.
    bearers = {index: rng.choice(["Root", "Syll", *classes[:4]]) for index in "123"}

    def add(parent, label, chances, **attributes):
        node = len(tree)
        attributes |= {flag: True for flag, chance in chances.items() if rng.random() < chance}
        indices = [index for index, bearer in bearers.items() if bearer == label]
        if has_variables and indices and rng.random() < 0.7 and not in_tier(parent):
            attributes["index"] = rng.choice(["", "", "-"]) + rng.choice(indices)
        tree.add_node(node, label=label, **attributes)
        if parent is not None:
            tree.add_edge(parent, node)
        return node

    def in_tier(node):
        return node is not None and (
            tree.nodes[node]["label"] == "Tier" or any(map(in_tier, tree.pred[node]))
        )

    def add_features(top):
        present, plus = chart.masks(rng.choice(segments))
        nodes = [node for node in range(1, len(geometry.names)) if present >> node & 1]
        wanted = rng.sample(nodes, min(len(nodes), rng.choice([0, 1, 1, 1, 2, 3])))
        if has_variables:
            wanted += [n for n in nodes if geometry.names[n] in bearers.values()][:1]
        placed = {0: top}
        for node in nodes:
            if not any(geometry.path[leaf] >> node & 1 for leaf in wanted):
                continue
            value = {}
            if geometry.is_binary(node):
                value = {"value": "+" if plus >> node & 1 else "-"}
                if has_variables and not in_tier(top) and rng.random() < 0.6:
                    value = {"value": rng.choice(["", "-"]) + rng.choice("αααβη")}
            placed[node] = add(placed[geometry.parent[node]], geometry.names[node], {}, **value)

    def add_run(parent, label, many_heads=False):
        headed = False
        for order in range(rng.randint(0 if rng.random() < 0.4 else 1, width)):
            chances = {"skip": 0.3 * bool(order), "head": 0.15 * (many_heads or not headed)}
            if label == "Syll":
                chances |= {"left": 0.3, "right": 0.3}
            node = add(parent, label, chances, order=order)
            headed |= "head" in tree.nodes[node]
            if label == "Root":
                add_features(node)
            elif rng.random() < 0.7:
                add_run(node, "Root")

    word = add(None, "PrWd", {"left": 0.2, "right": 0.2, "reward": 0.1})
    flat = rng.random() < 0.4
    add_run(word, "Root" if flat else "Syll", many_heads=flat)
    if rng.random() < 0.3:
        add_features(add(word, "Tier", {}))
    return tree
