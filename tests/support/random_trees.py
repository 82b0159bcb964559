"""Random words and trees that cover the whole schema. `rng` is a `random.Random`."""

from phonology import IPA, Tree

CONSONANTS = ["p", "t", "d", "k", "s", "ʃ", "m", "n", "l", "j", "h"]
VOWELS = ["a", "i", "u", "eː", "n̩"]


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
