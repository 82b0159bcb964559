"""No module imports, even inside a function or for its types, one that leads back to it."""

import ast
from pathlib import Path

import networkx as nx

ROOT = Path(__file__).parent.parent


def test_there_is_no_circle():
    modules = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): path
        for top in ("breeder", "phonology")
        for path in (ROOT / top).rglob("*.py")
    }
    imports = nx.DiGraph()
    for module, path in modules.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                named = [node.module, *(f"{node.module}.{each.name}" for each in node.names)]
                imports.add_edges_from((module, name) for name in named if name in modules)
    assert imports.number_of_edges() > len(modules)
    assert [each for each in nx.strongly_connected_components(imports) if len(each) > 1] == []
