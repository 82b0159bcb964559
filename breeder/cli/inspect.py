"""Commands that read a folder of results: inspect, why, ancestry, solutions and plot."""

import json
from typing import Any

import click

import breeder

_folder = click.argument("folder", metavar="DIR", type=click.Path())
_run = click.option("--run", type=int, help="Which run [the first].")
_trial = click.option("--trial", type=int, help="After which trial. 0 is the start [the last].")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _echo_json(value: Any, note: str = "") -> None:
    if note:
        click.echo(note, err=True)
    click.echo(json.dumps(value, ensure_ascii=False, indent=1))


@click.command()
@_folder
@_run
@_trial
@click.option("--top", default=3, type=click.IntRange(0), help="Describe this many in full [3].")
@click.option("--raw", is_flag=True, help="List the trees as they evolved, junk and all.")
@click.option("--trees", is_flag=True, help="Draw the constraints that are described.")
@click.option("--out", metavar="FILE", help="Draw them into a .svg, .pdf, .png or .tex file.")
@_json
def inspect(
    folder: str,
    run: int | None,
    trial: int | None,
    top: int,
    raw: bool,
    trees: bool,
    out: str | None,
    as_json: bool,
) -> None:
    """Show the grammar that a run learned, heaviest constraint first.

    \b
    Example:
      breeder inspect results/voicing --run 2 --trial 400
    """
    grammar = breeder.inspect(folder, run, trial)
    if out:
        grammar.drawing(top).save(out)
    if as_json:
        _echo_json(grammar.to_list(top, raw), grammar.note)
    else:
        click.echo(grammar.text(top, raw, trees))
