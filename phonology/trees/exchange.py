"""Trees as JSON and GraphML, for other programs, and back again."""

import json
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx

from phonology.errors import InputError
from phonology.features.ipa import chart_from_dict
from phonology.trees.packing import pack
from phonology.trees.parser import parse
from phonology.trees.tree import Tree

FORMAT_VERSION = 2


def _graph(tree: Tree, chart: object) -> nx.DiGraph:
    graph = nx.DiGraph(version=FORMAT_VERSION, notation=str(tree), chart=chart)
    fresh = Tree.from_genome(tree.genome, tree.chart)
    graph.add_nodes_from(fresh.nodes(data=True))
    graph.add_edges_from(fresh.edges)
    return graph


def to_json(tree: Tree) -> str:
    """networkx's node-link format on one line, with the tree's chart.

    >>> from phonology import parse
    >>> print(from_json(to_json(parse("*C]σ"))))
    *[-syll]]σ
    """
    graph = _graph(tree, tree.chart.to_dict())
    return json.dumps(nx.node_link_data(graph, edges="edges"), ensure_ascii=False)


def to_graphml(tree: Tree) -> str:
    """GraphML, as Gephi, yEd and Cytoscape read it, with the tree's chart."""
    graph = _graph(tree, json.dumps(tree.chart.to_dict(), ensure_ascii=False))
    return "\n".join(nx.generate_graphml(graph))


def from_json(text: str) -> Tree:
    """Read a tree, with its chart, from networkx's node-link JSON.

    Parameters
    ----------
    text
        One line of a .json file, as `Drawing.json` gives it.
    """
    return _read("JSON", lambda: nx.node_link_graph(json.loads(text), edges="edges"))


def from_graphml(text: str) -> Tree:
    """Read a tree, with its chart, from GraphML.

    Parameters
    ----------
    text
        The contents of a .graphml file, as `Drawing.graphml` gives them.
    """
    return _read("GraphML", lambda: nx.parse_graphml(text))


def _read(kind: str, load: Callable[[], Any]) -> Tree:
    try:
        graph = load()
        if (version := graph.graph["version"]) not in (1, FORMAT_VERSION):
            raise InputError(f"it is in format {version}, and the latest is {FORMAT_VERSION}.")
        saved = graph.graph["chart"]
        chart = chart_from_dict(json.loads(saved) if isinstance(saved, str) else saved)
        labels = [str(label) for _, label in graph.nodes(data="label")]
        if version == 1 and len(labels) == 1 and labels[0].startswith(("Max", "Dep", "Ident(")):
            return parse(labels[0], chart)  # faithfulness was one node, labelled with its name
        return Tree.from_genome(pack(graph, chart), chart)
    except KeyError as error:
        raise InputError(f"Cannot read the {kind} as a tree: it has no {error}.") from error
    except (ValueError, TypeError, AttributeError, ParseError, nx.NetworkXError) as error:
        raise InputError(f"Cannot read the {kind} as a tree: {error}") from error
