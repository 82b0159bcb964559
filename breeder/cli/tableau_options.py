"""Options that the commands on tableaux share, and what they stand for."""

import math
from collections.abc import Collection

import click

from breeder import maxent
from breeder.cli.options import Options, chart_of, features_option, spelling_options, together

reading = together(
    click.option(
        "--constraints", metavar="FILE", help="Count these constraints, one a line, on the outputs."
    ),
    features_option,
    spelling_options,
    click.option(
        "--minus",
        type=click.Choice(["violation", "reward"]),
        help="What a mark of -1 means, where the table cannot show it.",
    ),
    click.option("--without", metavar="NAME", multiple=True, help="Leave out this constraint."),
)
source = together(
    click.argument("tableaux", type=click.Path(dir_okay=False)),
    click.argument("pairs", type=click.Path(dir_okay=False), required=False),
    reading,
)
priors = together(
    click.option("--sigma2", type=float, help="An L2 prior with this variance, σ²."),
    click.option("--l1", type=float, help="An L1 prior with this λ."),
    click.option("--mu", type=float, default=0.0, help="The prior's μ. The default is 0."),
    click.option("--prior", metavar="FILE", help="A table of priors by constraint."),
)
negative = click.option("--negative", is_flag=True, help="Let weights go below 0.")
seed = click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
fitting = together(
    negative,
    click.option(
        "--restarts",
        type=click.IntRange(min=0),
        help="Random starts after the first. By default up to 99 with hidden structure, else none.",
    ),
    seed,
)
initial = click.option(
    "--initial", metavar="NUMBER|FILE", help="One starting weight for all, or a file of weights."
)
weights = together(
    click.option(
        "--weights",
        metavar="FILE",
        required=True,
        help="A fit's folder or JSON, a table of constraints and weights, or a Praat OTGrammar.",
    ),
    click.option("--temperature", type=float, default=1.0, help="Divide harmonies by this."),
)
folder = click.option("--out", metavar="DIR", help="A folder for tables and figures.")
as_table = together(
    click.option("--tsv", "style", flag_value="tsv", help="Separate by tabs and keep every digit."),
    click.option("--latex", "style", flag_value="latex", help="Print LaTeX."),
)


def tableaux_of(options: Options, known: Collection[str] = ()) -> "maxent.Tableaux":
    typed = [options[key] for key in ("features", "alphabet", "spellings")]
    if any(typed) and not options["constraints"]:
        raise click.UsageError("--features, --alphabet and --spell need --constraints.")
    tableaux = maxent.read_tableaux(
        options["tableaux"],
        options.get("pairs"),
        constraints=options["constraints"],
        chart=chart_of(*typed) if any(typed) else None,
        minus=options["minus"],
        known=known,
    )
    return tableaux.without(*options["without"]) if options["without"] else tableaux


def prior_of(options: Options, tableaux: "maxent.Tableaux") -> "maxent.Prior":
    sigma2, l1 = options["sigma2"], options["l1"]
    prior = maxent.Prior(options["mu"], math.inf if sigma2 is None else sigma2, l1 or 0.0)
    if not options["prior"]:
        return prior
    for_the_rest = sigma2 is not None or l1 is not None or options["mu"]
    return maxent.read_prior(options["prior"], tableaux, prior if for_the_rest else None)


def initial_of(options: Options) -> float | dict[str, float] | None:
    try:
        return None if options["initial"] is None else float(options["initial"])
    except ValueError:
        return maxent.read_weights(options["initial"])


def fitting_of(options: Options) -> Options:
    return {key: options[key] for key in ("negative", "restarts", "seed")}


def files_of(options: Options) -> dict[str, str | None]:
    """The files that a command reads, by what they hold."""
    keys = ("tableaux", "pairs", "constraints", "features", "prior", "initial", "order", "weights")
    return {key: options.get(key) for key in keys}
