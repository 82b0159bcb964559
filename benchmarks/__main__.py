"""Run benchmark suites: every module here that defines `run(data, scratch)`.

A suite yields pairs of a description and a result. `data` is the folder with the baselines
and the public data, or None, in which case the suite leaves out what needs it.
"""

import importlib
import pkgutil
import tempfile
from pathlib import Path

import click

MODULES = {
    module.name: importlib.import_module(f"benchmarks.{module.name}")
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name != "__main__"
}
SUITES = {name: module.run for name, module in MODULES.items() if hasattr(module, "run")}


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The folder that holds baseline/, tableaux/ and lexicons/.",
)
def main(suites: tuple[str, ...], data: Path | None) -> None:
    """Time the named suites, or all of them."""
    for name in suites or SUITES:
        click.echo(f"# {name}")
        with tempfile.TemporaryDirectory() as scratch:
            for description, result in SUITES[name](data, Path(scratch)):
                click.echo(f"{description}: {result}")


main()
