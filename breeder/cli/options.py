"""Options that the commands which run experiments share."""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

_EXPERIMENT_OPTIONS = [
    click.option("--out", type=click.Path(), help="The folder for the results [results/NAME]."),
    click.option("--runs", type=int, help="How many learners to simulate."),
    click.option("--seed", type=int, help="The seed from which each run's own derives."),
    click.option(
        "--set",
        "assignments",
        metavar="KEY=VALUE",
        multiple=True,
        help="Change a setting, as in selection=tournament or mutation.gain=0.2.",
    ),
    click.option("--preset", metavar="NAME", help="Settings to apply first, such as explore."),
    click.option("--jobs", default=1, help="Worker processes. -1 is one for each core."),
    click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask scheduler."),
    click.option("--resume", is_flag=True, help="Finish an interrupted experiment."),
    click.option(
        "--checkpoint",
        "checkpoint_seconds",
        metavar="SECONDS",
        type=click.FloatRange(0),
        default=20,
        help="How often a long run is saved [20].",
    ),
    click.option("--overwrite", is_flag=True, help="Replace the results in the folder."),
    click.option("--quiet", is_flag=True, help="Show no progress."),
]


def experiment_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_EXPERIMENT_OPTIONS):
        command = option(command)
    return command


def overrides(assignments: tuple[str, ...], **given: int | None) -> dict[str, Any]:
    """What --set and the options that stand for settings ask for."""
    from breeder.experiment.documents import read_assignments

    chosen = {key: value for key, value in given.items() if value is not None}
    return read_assignments(assignments) | chosen


def folder_for(experiment: str, out: str | None) -> Path:
    return Path(out or Path("results", Path(experiment).stem))


@contextlib.contextmanager
def reported(folder: Path) -> Iterator[None]:
    """Put warnings and Ctrl-C in plain words while a folder is filled, then print its summary."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: click.echo(f"Warning: {text}", err=True)
            yield
    except (KeyboardInterrupt, SystemError) as error:
        if not _is_interruption(error):
            raise
        click.echo("\nInterrupted. Finished runs are safe, and --resume does the rest.", err=True)
        raise SystemExit(130) from None
    click.echo((folder / "summary.txt").read_text(encoding="utf-8"))
    click.echo(f"Tables and figures are in {folder}")


def _is_interruption(error: BaseException | None) -> bool:
    """Ctrl-C in compiled code can come out as the cause of a SystemError."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)
