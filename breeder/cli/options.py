"""The options that several commands take, and the ways in which they give their results."""

import contextlib
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from phonology import Chart

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
Options = dict[str, Any]

# The options that are short for --set, by the names of their settings.
_SETTINGS = ("runs", "seed", "tiers", "constraints", "underlying", "confine")


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def pairs(flag: str, name: str, metavar: str, help: str, example: str = "") -> Decorator:
    """An option whose KEY=VALUE texts make a dict. With no example, a bare text is the word's."""

    def as_dict(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        if example and not all("=" in text for text in given):
            raise click.BadParameter(f"write {metavar}, as in {example}.")
        split = (text.split("=", 1) if "=" in text else ("word", text) for text in given)
        return {key.strip(): value.strip() for key, value in split}

    return click.option(flag, name, metavar=metavar, multiple=True, callback=as_dict, help=help)


def set_option(example: str) -> Decorator:
    help = f"Change a setting, as in {example}."
    return pairs("--set", "settings", "KEY=VALUE", help, "selection=tournament")


saved_folder = click.argument("folder", metavar="DIR", type=click.Path())
which_run = click.option("--run", type=int, help="Which run [the first].")
which_moment = together(
    which_run,
    click.option("--trial", type=int, help="After which trial. 0 is the start [the last]."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
quiet = click.option("--quiet", is_flag=True, help="Show no progress.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace the results in the folder.")
overwrite_file = click.option("--overwrite", is_flag=True, help="Replace that file.")
resume = click.option("--resume", is_flag=True, help="Finish what was interrupted or is damaged.")

job_options = together(
    click.option("--out", type=click.Path(), help="The folder for the results [results/NAME]."),
    click.option("--runs", type=int, help="How many learners to simulate."),
    click.option("--seed", type=int, help="The seed from which each run's own derives."),
    set_option("selection=tournament or mutation.gain=0.2"),
    click.option("--jobs", default=1, help="Worker processes. -1 is one for each core."),
    click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask scheduler."),
    resume,
    overwrite,
    quiet,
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
column = pairs(
    "--column",
    "columns",
    "[ROLE=]NAME",
    "The name or number of the words' column, or of another, as in frequency=3.",
)
confine = click.option(
    "--confine", metavar="textbook|FILE", help="Try only the textbook's constraints, or a file's."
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
    pairs(
        "--spell",
        "spellings",
        "TYPED=MEANT",
        "The segments that a spelling stands for, as in sz=ʂ or 'ts=t s'.",
        example="sz=ʂ",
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


def settings_of(typed: Mapping[str, str], **named: Any) -> Options:
    """What --set says, under those options that name a setting and were given."""
    from breeder.experiment.documents import read_value

    given = {key: value for key, value in named.items() if value not in (None, (), {})}
    return {key: read_value(text) for key, text in typed.items()} | given


def run_job(job: Callable[..., Any], source: str, options: Options, suffix: str = "") -> None:
    """Call a public function with `job_options` and any others, and print its summary."""
    named = {key: options.pop(key) for key in _SETTINGS if key in options}
    options["settings"] = settings_of(options["settings"], **named)
    options["progress"] = not options.pop("quiet")
    options["out"] = Path(options["out"] or Path("results", Path(source).stem + suffix))
    with reported(options["out"]):
        job(source, **options)


def print_columns(columns: Mapping[str, Any]) -> None:
    from phonology.tables import write_columns

    write_columns(sys.stdout, columns)


def print_notes(*notes: object) -> None:
    """On standard error, so that what is printed can be piped. An empty one is skipped."""
    for note in filter(None, notes):
        click.echo(note, err=True)


def save_plot(figure: Any, path: str) -> None:
    from breeder.figures import save_figure

    save_figure(figure, path)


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
