"""Diagrams for LaTeX's `forest` package."""

from collections.abc import Sequence

from phonology.drawing.diagram import Diagram, Label, tiers_of
from phonology.drawing.scene import compose
from phonology.latex import escape, fitted

_STYLE = (
    "baseline, for tree={parent anchor=south, child anchor=north,"
    " inner sep=2pt, l=3.2em, l sep=0pt, fit=band}"
)
_EM_IN_LATEX = 0.9  # its fonts are narrower than those that a scene allows for
_LINE = 56  # ems, which need shrink only a little


def to_forest(diagrams: Sequence[Diagram]) -> str:
    """Code to paste into a document that loads `forest` and `tipa`."""
    tiers, bent = tiers_of(diagrams), compose(diagrams).bent
    trees = [_tree(diagram.top, tiers, bent) for diagram in diagrams]
    rows = ["\n&\n".join(trees)]
    if any(diagram.caption for diagram in diagrams):
        rows.append(" &\n".join(map(_caption, diagrams)))
    table = "\n\\\\\\noalign{\\medskip}\n".join(rows)
    if len(diagrams) > 1 or len(rows) > 1:
        table = f"\\begin{{tabular}}{{{'c' * len(diagrams)}}}\n{table}\n\\end{{tabular}}"
    return f"% Needs \\usepackage{{forest,tipa}}\n{table}"


def to_fitted(diagrams: Sequence[Diagram]) -> str:
    """Rows of trees that fit the line. Without `forest`, only their captions are set."""
    rows: list[list[Diagram]] = [[]]
    for diagram in diagrams:
        if rows[-1] and compose([*rows[-1], diagram]).width * _EM_IN_LATEX > _LINE:
            rows.append([])
        rows[-1].append(diagram)
    trees = "\n\\bigskip\n".join(fitted(to_forest(row)) for row in rows)
    captions = "".join(f"{escape(diagram.caption)}\\par\n" for diagram in diagrams)
    lacking = "(Install the package forest to see the trees.)"
    return f"\\ifdefined\\forest\n{trees}\n\\else\n{captions}{lacking}\n\\fi"


def _caption(diagram: Diagram) -> str:
    width = compose([diagram]).width * _EM_IN_LATEX
    lines = r"\par ".join(map(escape, diagram.caption.splitlines()))
    return rf"\parbox[t]{{{width:.1f}em}}{{\centering {lines}}}"


def _label(node: Label) -> str:
    lines = list(map(escape, node.lines))
    if len(lines) > 1:
        rows = r"\\".join(lines)
        matrix = rf"$\left[\begin{{tabular}}{{@{{}}l@{{}}}}{rows}\end{{tabular}}\right]$"
        return rf"\raisebox{{\dimexpr\ht\strutbox-\height}}{{{matrix}}}"
    if node.is_matrix:
        return rf"\strut[{lines[0]}]"
    subscript = rf"\textsubscript{{{escape(node.note)}}}" if node.note else ""
    lines[0] += subscript
    note = rf"\phantom{{{subscript}}}" if subscript and node.is_linked else ""
    left, right = (
        rf"\textsubscript{{{letter}}}" if is_set else rf"\phantom{{\textsubscript{{{letter}}}}}"
        for letter, is_set in (("L", node.left), ("R", node.right))
    )
    # Blanks on the other side keep the name under its line.
    if node.left or node.right:
        return rf"\strut {note}{left}{lines[0]}{right}"
    return rf"\strut {note}{lines[0]}"


def _tree(top: Label, tiers: list[int], bent: set[Label]) -> str:
    pairs = [(node, node.shared) for node in top.walk() if node.shared]
    names = {node: f"n{at}" for at, node in enumerate(each for pair in pairs for each in pair)}

    def lines(node: Label, above: int, depth: int) -> list[str]:
        """`above` is the place among the tiers of the node from which this one hangs."""
        edge = ["edge={very thick}"] if node.is_head else []
        if not node.is_linked:
            edge.append("no edge")
        own, opening = tiers.index(node.tier), "  " * depth
        if node in bent:
            above += 1
            opening += f"[, {', '.join(['shape=coordinate', f'tier=t{tiers[above]}', *edge])} "
        options = [f"tier=t{node.tier}", *edge]
        if own - above > 1:
            options.append(f"l*={own - above}")
        if node in names:
            options.append(f"name={names[node]}")
        if node.centre != node.below:
            first, last = (node.below.index(node.centre[end]) + 1 for end in (0, -1))
            options.append(f"calign primary child={first}, calign secondary child={last}")
        found = [f"{opening}[{{{_label(node)}}}, {', '.join(options)}"]
        for below in node.below:
            found += lines(below, own, depth + 1)
        found[-1] += "]]" if node in bent else "]"
        return found

    links = [rf"  \draw ({names[mora]}.south) -- ({names[below]}.north);" for mora, below in pairs]
    return "\n".join([r"\begin{forest}", f"  {_STYLE}", *lines(top, 0, 1), *links, r"\end{forest}"])
