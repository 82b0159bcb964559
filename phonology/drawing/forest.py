"""Diagrams for LaTeX's `forest` package."""

from collections.abc import Sequence

from phonology.drawing.diagram import Diagram, Node, tiers_of
from phonology.drawing.scene import compose
from phonology.latex import escape, preamble

_STYLE = (
    "baseline, for tree={parent anchor=south, child anchor=north,"
    " inner sep=2pt, l=3.2em, l sep=0pt, fit=band}"
)
_EM_IN_LATEX = 0.9  # its fonts are narrower than those that a scene allows for


def to_forest(diagrams: Sequence[Diagram]) -> str:
    """Code to paste into a document that loads `forest` and `tipa`."""
    tiers = tiers_of(diagrams)
    trees = [
        "\n".join([r"\begin{forest}", f"  {_STYLE}", *_lines(d.top, tiers, 1), r"\end{forest}"])
        for d in diagrams
    ]
    rows = ["\n&\n".join(trees)]
    if any(diagram.caption for diagram in diagrams):
        rows.append(" &\n".join(map(_caption, diagrams)))
    table = "\n\\\\\\noalign{\\medskip}\n".join(rows)
    if len(diagrams) > 1 or len(rows) > 1:
        table = f"\\begin{{tabular}}{{{'c' * len(diagrams)}}}\n{table}\n\\end{{tabular}}"
    return f"% Needs \\usepackage{{forest,tipa}}\n{table}"


def to_document(diagrams: Sequence[Diagram]) -> str:
    """A whole document, with a page the size of the drawing."""
    body = to_forest(diagrams)
    return (
        f"\\documentclass[border=6pt]{{standalone}}\n{preamble(body)}\n\\usepackage{{forest}}\n"
        f"\\begin{{document}}\n{body}\n\\end{{document}}"
    )


def _caption(diagram: Diagram) -> str:
    width = compose([diagram]).width * _EM_IN_LATEX
    lines = r"\par ".join(map(escape, diagram.caption.splitlines()))
    return rf"\parbox[t]{{{width:.1f}em}}{{\centering {lines}}}"


def _label(node: Node) -> str:
    lines = list(map(escape, node.lines))
    if len(lines) > 1:
        rows = r"\\".join(lines)
        matrix = rf"$\left[\begin{{tabular}}{{@{{}}l@{{}}}}{rows}\end{{tabular}}\right]$"
        return rf"\raisebox{{\dimexpr\ht\strutbox-\height}}{{{matrix}}}"
    if node.is_matrix:
        return rf"\strut[{lines[0]}]"
    left, right = (
        rf"\textsubscript{{{letter}}}" if is_set else rf"\phantom{{\textsubscript{{{letter}}}}}"
        for letter, is_set in (("L", node.left), ("R", node.right))
    )
    return rf"\strut {left}{lines[0]}{right}" if node.left or node.right else rf"\strut {lines[0]}"


def _lines(node: Node, tiers: list[int], depth: int, skipped: int = 0) -> list[str]:
    options = [f"tier=t{node.tier}"]
    options += ["edge={very thick}"] * node.is_head + ["no edge"] * (not node.is_linked)
    options += [f"l*={skipped + 1}"] * bool(skipped)
    if node.linked and not node.below[-1].is_linked:  # centred over the tree, not over its tier
        options.append(f"calign primary child=1, calign secondary child={len(node.below) - 1}")
    lines = [f"{'  ' * depth}[{{{_label(node)}}}, {', '.join(options)}"]
    for below in node.below:
        between = tiers.index(below.tier) - tiers.index(node.tier) - 1
        lines += _lines(below, tiers, depth + 1, between)
    lines[-1] += "]"
    return lines
