"""`breeder init`: an experiment file to start from."""

import click

import breeder


@click.command()
@click.argument("file", required=False)
@click.option("--from", "source", metavar="NAME", help="Copy a bundled experiment and its stimuli.")
def init(file: str | None, source: str | None) -> None:
    """Write a commented experiment file to start from. Nothing is ever overwritten.

    FILE is experiment.toml by default, or with --from, NAME.toml.
    """
    for path in breeder.init(file, source):
        click.echo(f"Wrote {path}")
