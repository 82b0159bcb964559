"""`breeder compare`: one experiment under several conditions."""

from typing import Any

import click

import breeder
from breeder.cli.options import experiment_options, folder_for, overrides, reported


@click.command()
@click.argument("experiment")
@click.option(
    "--vary",
    metavar="KEY=A,B,...",
    multiple=True,
    help="Values of a setting, or of preset, to compare. Several are crossed.",
)
@click.option(
    "--follow", metavar="CONSTRAINT", multiple=True, help="Report this macro-constraint's weight."
)
@experiment_options
def compare(
    experiment: str, vary: tuple[str, ...], follow: tuple[str, ...], **options: Any
) -> None:
    """Run an experiment under several conditions, with matched seeds, and compare them.

    EXPERIMENT is as for `breeder run`, or a comparison file, which names its own conditions.

    \b
    Example:
      breeder compare voicing --vary selection=winnow,tournament --vary mating=true,false
    """
    from breeder.analysis.comparison.conditions import read_factors

    folder = folder_for(experiment, options.pop("out"))
    given = {name: options.pop(name) for name in ("runs", "seed")}
    options["settings"] = overrides(options.pop("assignments"), **given)
    options["progress"] = not options.pop("quiet")
    with reported(folder):
        named = {constraint: constraint for constraint in follow}
        breeder.compare(experiment, folder, read_factors(vary), follow=named, **options)
