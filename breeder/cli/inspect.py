"""Commands that read a folder of results: inspect, why, ancestry, solutions, plot and report."""

import json
from typing import Any

import click

import breeder
from breeder.cli import options as shared
from breeder.cli.options import check_output


def _print_json(value: Any, *notes: str) -> None:
    shared.print_notes(*notes)
    click.echo(json.dumps(value, ensure_ascii=False, indent=1))


@click.command()
@shared.saved_folder
@shared.which_moment
@click.option("--top", default=3, type=click.IntRange(0), help="Describe this many in full [3].")
@click.option("--raw", is_flag=True, help="List the trees as they evolved, junk and all.")
@click.option("--trees", is_flag=True, help="Draw the constraints that are described.")
@click.option("--out", metavar="FILE", help="Draw them into a .svg, .pdf, .png or .tex file.")
@shared.as_json
def inspect(
    folder: str, top: int, raw: bool, trees: bool, out: str | None, as_json: bool, **moment: Any
) -> None:
    """Show the grammar that a run learned, heaviest constraint first.

    For a comparison, a replay or work on tableaux, show the summary.

    \b
    Example:
      breeder inspect results/voicing --run 2 --trial 400
    """
    check_output(out, folder)
    grammar: Any = breeder.inspect(folder, **moment)
    if out:
        grammar.drawing(top).save(out)
    if as_json:
        _print_json(grammar.to_list(top, raw), grammar.note)
    else:
        click.echo(grammar.text(top, raw, trees))


@click.command()
@shared.saved_folder
@click.argument("words", metavar="[WORD]...", nargs=-1)
@shared.which_moment
@click.option("--top", type=click.IntRange(0), help="Constraints with a column [5 or more].")
@click.option("--latex", is_flag=True, help="Print a tabular, which needs the package tipa.")
@shared.as_json
def why(latex: bool, as_json: bool, **arguments: Any) -> None:
    """Show the tableau of any words, and where each constraint matches them.

    Where the folder has inputs, a word is an input, an output or a stem, and is shown among all its
    rivals. Without words, show the choice that the learner faced on the trial.

    \b
    Example:
      breeder why results/voicing pad bat sat.ma --run 2
    """
    tableau = breeder.why(**arguments)
    if as_json:
        _print_json(tableau.to_list(), tableau.note)
    elif latex:
        shared.print_notes(tableau.note)
        click.echo(tableau.latex())
    else:
        click.echo(tableau)


@click.command()
@shared.saved_folder
@click.argument("constraint", required=False)
@shared.which_moment
@click.option("--raw", is_flag=True, help="List the parents and offspring of each step.")
@click.option("--step", type=click.IntRange(1), help="Draw the birth of this step alone.")
@click.option(
    "--out", metavar="FILE", help="Draw into .svg, .pdf, .png or .tex, or save all as .graphml."
)
@shared.as_json
def ancestry(raw: bool, step: int | None, out: str | None, as_json: bool, **arguments: Any) -> None:
    """Trace the matings and mutations that made a constraint, by replaying its run.

    CONSTRAINT is in the notation, or is a rank as `breeder inspect` shows it. By default it is
    the first that it describes.
    """
    check_output(out, arguments["folder"])
    if (arguments["constraint"] or "").isdecimal():
        arguments["constraint"] = int(arguments["constraint"])
    found = breeder.ancestry(**arguments)
    if step is None:
        if out:
            found.save(out)
        if as_json:
            _print_json(found.to_list())
        else:
            click.echo(found.text(raw))
    elif step > len(found.steps):
        raise click.BadParameter(f"the last step is {len(found.steps)}.", param_hint="--step")
    elif out:
        found.steps[step - 1].drawing().save(out)
    else:
        click.echo(found.steps[step - 1].drawing())


@click.command()
@shared.saved_folder
@click.option("--out", metavar="FILE", help="Draw a bar chart into a .png, .pdf or .svg file.")
@shared.as_json
def solutions(folder: str, out: str | None, as_json: bool) -> None:
    """Show which grammars recur across the runs, and how often they succeed."""
    check_output(out, folder)
    found = breeder.solutions(folder)
    if out:
        shared.save_plot(breeder.plot_solutions(found), out)
    if as_json:
        _print_json(found.to_list(), *found.missing)
    else:
        click.echo(found)


@click.command()
@shared.saved_folder
@shared.which_run
@click.option(
    "--panel",
    "panels",
    metavar="NAME",
    multiple=True,
    help="trials, groups, weights, diversity or trees. Give any number [all].",
)
@click.option("--until", type=int, help="The last trial to show.")
@click.option("--out", metavar="FILE", required=True, help="A .png, .pdf or .svg file.")
def plot(folder: str, out: str, **options: Any) -> None:
    """Plot a run's learning curve with its innovations, weights and diversity."""
    check_output(out, folder)
    shared.save_plot(breeder.plot(folder, **options), out)


@click.command()
@shared.saved_folder
@click.option("--out", metavar="FILE", help="Where to write it [DIR/report.html].")
@click.option(
    "--words", metavar="FILE", help="Invented words to look up, besides the folder's own."
)
@click.option("--runs", default=1000, type=click.IntRange(0), help="Runs to explore [1000].")
@click.option("--ancestry", type=click.IntRange(0), help="Runs to replay [a few seconds' worth].")
@click.option("--jobs", default=-1, help="Worker processes. -1 is one for each core [-1].")
@shared.quiet
def report(folder: str, out: str | None, words: str | None, quiet: bool, **options: Any) -> None:
    """Write one HTML file, which works offline, to explore any folder of results."""
    click.echo(breeder.write_report(folder, out, words=words or (), progress=not quiet, **options))
