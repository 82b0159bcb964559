"""The `breeder` command.

Each command is a few lines over a public function. Command modules import nothing heavy at the
top, so that `breeder --help` answers at once.
"""

import io
import sys
import warnings
from typing import Any

import click

from breeder.cli.experiments import compare, init, list_experiments, replay, run
from breeder.cli.inspect import ancestry, inspect, plot, report, solutions, why
from breeder.cli.lexicons import learn, sample, score
from breeder.cli.precompiling import precompile_when_needed
from breeder.cli.solve import produce, solve
from breeder.cli.tableaux import fit, suggest, tableaux
from breeder.cli.trees import draw, marks, mate
from breeder.process import tune_process
from phonology.errors import IN_COMMAND, InputError

JOBS = {
    "Run an experiment": [run, compare, replay, init, list_experiments],
    "See what evolved": [inspect, report, why, ancestry, plot, solutions, score],
    "Solve a problem": [solve, produce],
    "Fit and improve an analysis": [fit, suggest, tableaux],
    "Learn from a lexicon": [learn, sample],
    "Try out a constraint": [marks, draw, mate],
}


class BadInput(click.ClickException):
    """One message and exit status 2."""

    exit_code = 2


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List them by job, each with the whole of its first sentence."""
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(f"{c.name:9}", c.get_short_help_str(200)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        """Report warnings, bad input, and files that cannot be read or written, in plain words."""
        token = IN_COMMAND.set(True)
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda text, *_: click.echo(f"Warning: {text}", err=True)
                return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise BadInput(f"{place}{error.strerror or error}") from error
        finally:
            IN_COMMAND.reset(token)


@click.group(
    cls=Commands,
    commands=[command for commands in JOBS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="constraint-breeder")
def main() -> None:
    """Learn phonological grammars by breeding constraints, or by MaxEnt."""
    # IPA must survive a pipe on a system whose default encoding lacks it.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    tune_process()
    precompile_when_needed()
