"""Commands for experiments: run, list, compare, replay and init."""

from typing import Any

import click

import breeder
from breeder.cli import options as shared


@click.command()
@click.argument("experiment")
@shared.preset
@shared.job_options
@shared.checkpoint
def run(experiment: str, **options: Any) -> None:
    """Run an experiment and save the results in a folder.

    EXPERIMENT is a bundled name (see `breeder list`), a TOML file, or a table of stimuli with the
    columns word and label. A comparison file is run under each of its conditions.

    \b
    Example:
      breeder run voicing --runs 10 --set selection=tournament --out tournament
    """
    shared.run_job(breeder.run, experiment, options)


@click.command("list")
def list_experiments() -> None:
    """List the bundled experiments and presets."""
    from breeder.experiment import documents

    for title, folder in (("Experiments", documents.BUNDLED), ("Presets", documents.PRESETS)):
        click.echo(f"{title}, in {folder}:")
        for name, path in documents.bundled(folder).items():
            click.echo(f"  {name:24}{documents.read_document(path).get('description', '')}")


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
@click.option(
    "--task",
    type=click.Choice(["run", "learn", "solve", "suggest"]),
    help="The command whose settings are compared [run].",
)
@shared.features_option
@shared.reading_options
@shared.preset
@shared.job_options
@shared.checkpoint
def compare(
    experiment: str, vary: tuple[str, ...], follow: tuple[str, ...], **options: Any
) -> None:
    """Run an experiment under several conditions, with matched seeds, and compare them.

    EXPERIMENT is as for `breeder run`, or a comparison file, which names its own conditions.
    With --task, it is the data of that command, and the measures are the held-out score, the cost
    and CPU time.

    \b
    Example:
      breeder compare voicing --vary selection=winnow,tournament --vary mating=true,false
      breeder compare lumi --task solve --vary selection=winnow,tournament
    """
    from breeder.analysis.comparison.conditions import read_factors

    options |= {"vary": read_factors(vary), "follow": {tree: tree for tree in follow}}
    shared.run_job(breeder.compare, experiment, options)


@click.command()
@click.argument("table")
@click.option("--experiment", help="An experiment whose learner settings and chart to use.")
@click.option(
    "--vary", metavar="KEY=A,B,...", multiple=True, help="Values of a setting, or preset, to rank."
)
@click.option("--lapse", type=float, help="The share of responses that are guesses [fitted].")
@shared.preset
@shared.job_options
def replay(table: str, vary: tuple[str, ...], **options: Any) -> None:
    """Replay participants' trials, and find how likely a learner makes their responses.

    TABLE has a row a trial, with the columns participant, winner, loser, and response or correct.
    Runs are spent until the ranking holds, up to --runs (3,000) for each participant. The folder
    is results/NAME-replay.

    \b
    Example:
      breeder replay responses.csv --vary learner=breeder,maxent
    """
    from breeder.analysis.comparison.conditions import read_factors

    options["vary"] = read_factors(vary)
    shared.run_job(breeder.replay_participants, table, options, suffix="-replay")


@click.command()
@click.argument("file", required=False)
@click.option("--from", "source", metavar="NAME", help="Copy a bundled experiment and its stimuli.")
def init(file: str | None, source: str | None) -> None:
    """Write a commented experiment file to start from. Nothing is ever overwritten.

    FILE is experiment.toml by default, or with --from, NAME.toml.
    """
    for path in breeder.init(file, source):
        click.echo(f"Wrote {path}")
