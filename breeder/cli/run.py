"""`breeder run` and `breeder list`: carrying out experiments."""

from typing import Any

import click

import breeder
from breeder.cli.options import experiment_options, folder_for, overrides, reported


@click.command()
@click.argument("experiment")
@experiment_options
def run(
    experiment: str,
    out: str | None,
    runs: int | None,
    seed: int | None,
    assignments: tuple[str, ...],
    quiet: bool,
    **options: Any,
) -> None:
    """Run an experiment and save the results in a folder.

    EXPERIMENT is a bundled name (see `breeder list`), a TOML file, or a table of stimuli with the
    columns word and label. A comparison file is run under each of its conditions.

    \b
    Example:
      breeder run voicing --runs 10 --set selection=tournament --out tournament
    """
    folder, settings = folder_for(experiment, out), overrides(assignments, runs=runs, seed=seed)
    with reported(folder):
        from breeder.analysis.comparison.conditions import is_design
        from breeder.experiment import documents

        document = documents.read_document(path := documents.find(experiment))
        if is_design(document, path):
            breeder.compare(experiment, folder, settings=settings, progress=not quiet, **options)
        elif "kind" not in document:
            breeder.run(experiment, folder, settings, progress=not quiet, **options)
        elif options["preset"] or options["resume"] or options["scheduler"]:
            raise click.UsageError("--preset, --resume and --scheduler are for runs on stimuli.")
        else:
            breeder.run_on_tableaux(experiment, folder, settings, overwrite=options["overwrite"])


@click.command("list")
def list_experiments() -> None:
    """List the bundled experiments and presets."""
    from breeder.experiment import documents

    for title, folder in (("Experiments", documents.BUNDLED), ("Presets", documents.PRESETS)):
        click.echo(f"{title}, in {folder}:")
        for name, path in documents.bundled(folder).items():
            click.echo(f"  {name:24}{documents.read_document(path).get('description', '')}")
