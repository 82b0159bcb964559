"""`breeder run` and `breeder list`: carrying out experiments."""

from pathlib import Path
from typing import Any

import click

import breeder
from breeder.cli.options import experiment_options, overrides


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
    columns word and label.

    \b
    Example:
      breeder run voicing --runs 10 --set selection=tournament --out tournament
    """
    from breeder.experiment import documents

    folder = Path(out or Path("results", Path(experiment).stem))
    settings = overrides(assignments, runs=runs, seed=seed)
    if "kind" in documents.read_document(documents.find(experiment)):
        if options["preset"] or options["resume"] or options["scheduler"]:
            raise click.UsageError("--preset, --resume and --scheduler are for runs on stimuli.")
        breeder.run_on_tableaux(experiment, folder, settings, overwrite=options["overwrite"])
    else:
        breeder.run(experiment, folder, settings, progress=not quiet, **options)
    click.echo((folder / "summary.txt").read_text(encoding="utf-8"))
    click.echo(f"Tables and figures are in {folder}")


@click.command("list")
def list_experiments() -> None:
    """List the bundled experiments and presets."""
    from breeder.experiment import documents

    for title, folder in (("Experiments", documents.BUNDLED), ("Presets", documents.PRESETS)):
        click.echo(f"{title}, in {folder}:")
        for name, path in documents.bundled(folder).items():
            click.echo(f"  {name:24}{documents.read_document(path).get('description', '')}")
