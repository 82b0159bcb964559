"""What the commands that write results share."""

import contextlib
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from phonology import Chart

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


saved_folder = click.argument("folder", metavar="DIR", type=click.Path())
which_run = click.option("--run", type=int, help="Which run [the first].")
which_trial = click.option(
    "--trial", type=int, help="After which trial. 0 is the start [the last]."
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace the results in the folder.")
resume = click.option("--resume", is_flag=True, help="Finish what was interrupted or is damaged.")

job_options = together(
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
    click.option("--jobs", default=1, help="Worker processes. -1 is one for each core."),
    click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask scheduler."),
    resume,
    overwrite,
    click.option("--quiet", is_flag=True, help="Show no progress."),
)
preset = click.option("--preset", metavar="NAME", help="Settings to apply first, such as explore.")
checkpoint = click.option(
    "--checkpoint",
    "checkpoint_seconds",
    metavar="SECONDS",
    type=click.FloatRange(0),
    default=20,
    help="How often a long run is saved [20].",
)


def _as_mapping(
    _: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    """KEY=VALUE pairs. A column's name by itself is that of the words."""
    if option.name != "columns" and not all("=" in text for text in given):
        raise click.BadParameter("write TYPED=MEANT, as in sz=ʂ.")
    pairs = [text.split("=", 1) if "=" in text else ["word", text] for text in given]
    return {key.strip(): value.strip() for key, value in pairs}


column = click.option(
    "--column",
    "columns",
    metavar="[ROLE=]NAME",
    multiple=True,
    callback=_as_mapping,
    help="The name or number of the words' column, or of another, as in frequency=3.",
)
constraint_option = click.option(
    "--constraint",
    "constraints",
    metavar="TREE",
    multiple=True,
    help="A constraint to start from. It stays in the grammar.",
)
features_option = click.option(
    "--features",
    metavar="CHART",
    type=click.Path(dir_okay=False),
    help="A feature chart in place of IPA, or a .toml file with a [geometry] or a [hierarchy].",
)
spelling_options = together(
    click.option("--alphabet", metavar="NAME", help="ARPAbet or X-SAMPA, if not IPA."),
    click.option(
        "--spell",
        "spellings",
        metavar="TYPED=MEANT",
        multiple=True,
        callback=_as_mapping,
        help="The segments that a spelling stands for, as in sz=ʂ or 'ts=t s'.",
    ),
)
reading_options = together(
    column,
    click.option("--language", metavar="NAME", help="Which to take from a table of several."),
    spelling_options,
)


def chart_of(features: str | None, alphabet: str | None, spellings: dict[str, str]) -> "Chart":
    """The chart that --features and `spelling_options` ask for."""
    from phonology.features.chart_files import given_chart
    from phonology.features.language import chart_for

    return chart_for([], given_chart(features), alphabet, spellings)


def job_keywords(name: str, options: dict[str, Any]) -> dict[str, Any]:
    """`job_options`, and any others, as the keywords of a public function.

    `name` is that of the folder under results/, where there is no --out.
    """
    from breeder.experiment.documents import read_assignments

    keywords = dict(options)
    given = {key: value for key in ("runs", "seed") if (value := keywords.pop(key)) is not None}
    keywords["settings"] = read_assignments(keywords.pop("assignments")) | given
    keywords["progress"] = not keywords.pop("quiet")
    keywords["out"] = Path(keywords["out"] or Path("results", name))
    return keywords


def check_output(out: str | None, *inputs: str | None) -> None:
    """Refuse an --out file that the command reads, or that is the user's own."""
    if out:
        from breeder.runs.folder import writing_file

        context = click.get_current_context()
        overwrite = context.params.get("overwrite", False)
        context.with_resource(writing_file(out, filter(None, inputs), overwrite))


@contextlib.contextmanager
def reported(folder: Path) -> Iterator[None]:
    """Put Ctrl-C in plain words while a folder is filled, then print its summary."""
    try:
        yield
    except (KeyboardInterrupt, SystemError) as error:
        if not _is_interruption(error):
            raise
        click.echo("\nInterrupted. Finished runs are safe, and --resume does the rest.", err=True)
        raise SystemExit(130) from None
    click.echo((folder / "summary.txt").read_text(encoding="utf-8"))
    click.echo(f"The results are in {folder}. Try: breeder inspect {shlex.quote(str(folder))}")


def _is_interruption(error: BaseException | None) -> bool:
    """Ctrl-C in compiled code can come out as the cause of a SystemError."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)
