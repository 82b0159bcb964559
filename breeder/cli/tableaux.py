"""Commands for tableaux: fit, suggest, and the group `breeder tableaux`."""

import contextlib
from pathlib import Path
from typing import Any

import click

import breeder
from breeder import maxent
from breeder.cli import options as shared
from breeder.cli import tableau_options as tableau
from breeder.cli.options import Options, check_output, print_columns

_USUAL_VARIANCES = "0.01,0.1,1,10,100,1000"


class Numbers(click.ParamType):
    name = "X,Y,..."

    def convert(self, value: Any, param: Any, ctx: Any) -> list[float]:
        return [click.FLOAT.convert(piece, param, ctx) for piece in value.split(",")]


@click.group()
def tableaux() -> None:
    """Predict, compare, cross-validate, simulate and learn gradually, on tableaux."""


@tableaux.command()
@tableau.source
@tableau.weights
@click.option("--plot", metavar="FILE", help="Draw predicted against observed: png, pdf or svg.")
@shared.overwrite_file
def predict(**options: Any) -> None:
    """Print each candidate's probability under saved weights, separated by tabs."""
    from breeder.maxent.printing import prediction_columns

    check_output(options["plot"])
    weights = maxent.read_weights(options["weights"])
    given = tableau.tableaux_of(options, weights), weights, options["temperature"]
    if options["plot"]:
        shared.save_plot(maxent.plot_fit(*given), options["plot"])
    print_columns(prediction_columns(*given))


@tableaux.command()
@tableau.source
@tableau.weights
@click.option("--input", "inputs", multiple=True, help="Only the tableaux of this input.")
@click.option("--latex", is_flag=True, help="Print LaTeX.")
def show(**options: Any) -> None:
    """Print tableaux with their harmonies and probabilities under saved weights."""
    weights = maxent.read_weights(options["weights"])
    render = maxent.latex_tableaux if options["latex"] else maxent.text_tableaux
    chosen = {key: options[key] for key in ("temperature", "inputs")}
    click.echo(render(tableau.tableaux_of(options, weights), weights, **chosen))


@tableaux.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(dir_okay=False))
@click.option("--pairs", metavar="FILE", help="The PairDistribution for Praat grammars.")
@click.option(
    "--drop",
    metavar="NAME[+NAME]",
    multiple=True,
    help="Add the first grammar without these constraints.",
)
@tableau.reading
@tableau.priors
@tableau.fitting
@tableau.as_table
def compare(files: tuple[str, ...], drop: tuple[str, ...], **options: Any) -> None:
    """Compare grammars for the same data by AIC, AICc, BIC and likelihood ratio.

    Given one file and no --drop, each of its constraints is dropped in turn.
    """
    stems = [Path(file).stem for file in files]
    titles = dict(zip(stems if len(set(stems)) == len(files) else files, files, strict=True))
    grammars = {name: tableau.tableaux_of(options | {"tableaux": titles[name]}) for name in titles}
    full = next(iter(grammars.values()))
    for names in drop or (full.constraints if len(files) == 1 else ()):
        dropped = [names] if names in full.constraints else names.split("+")
        grammars[f"without {names}"] = full.without(*dropped)
    fits = {
        name: maxent.fit(grammar, tableau.prior_of(options, grammar), **tableau.fitting_of(options))
        for name, grammar in grammars.items()
    }
    _print(maxent.compare_fits(fits), options)
    if any(each.loss.penalty.applies.any() for each in fits.values()):
        click.echo("Likelihood-ratio tests are made only of grammars without a prior.", err=True)


@tableaux.command()
@tableau.source
@click.option("--sigma2", type=Numbers(), help=f"L2 priors to try. [default: {_USUAL_VARIANCES}]")
@click.option("--l1", type=Numbers(), help="L1 priors to try.")
@click.option("--mu", type=Numbers(), default="0", help="Means to try with each of those.")
@click.option("--prior", "files", metavar="FILE", multiple=True, help="A table of priors to try.")
@click.option("--folds", default=5, show_default=True)
@click.option(
    "--by", type=click.Choice(["token", "tableau", "item"]), help="What a fold holds out."
)
@tableau.fitting
@tableau.as_table
def cross_validate(files: tuple[str, ...], folds: int, by: str | None, **options: Any) -> None:
    """Choose a prior by how well it predicts held-out data."""
    data = tableau.tableaux_of(options)
    if not (options["sigma2"] or options["l1"] or files):
        options["sigma2"] = Numbers().convert(_USUAL_VARIANCES, None, None)
    priors = {
        f"{kind}={size:g}" + (f" mu={mu:g}" if mu else ""): maxent.Prior(mu, **{kind: size})
        for kind in ("sigma2", "l1")
        for size in options[kind] or ()
        for mu in options["mu"]
    }
    priors |= {file: maxent.read_prior(file, data) for file in files}
    fitting = tableau.fitting_of(options)
    _print(maxent.cross_validate(data, priors, folds=folds, by=by, **fitting), options)


@tableaux.command()
@tableau.source
@tableau.weights
@click.option("--runs", default=1000, show_default=True, help="How many experiments.")
@click.option("--responses", type=int, help="Responses a tableau. By default, as many as observed.")
@click.option("--each", is_flag=True, help="Print every run's weights, not their summary.")
@tableau.priors
@tableau.fitting
@tableau.as_table
def simulate(each: bool, **options: Any) -> None:
    """Let a grammar answer an experiment many times, and fit each set of answers."""
    weights = maxent.read_weights(options["weights"])
    data = tableau.tableaux_of(options, weights)
    chosen = {key: options[key] for key in ("runs", "responses", "temperature")}
    prior = tableau.prior_of(options, data)
    runs = maxent.simulate(data, weights, prior=prior, **chosen, **tableau.fitting_of(options))
    _print(runs if each else maxent.summarise_simulation(runs), options)


@tableaux.command()
@tableau.source
@click.option(
    "--rule",
    "rules",
    type=click.Choice(["gradient", "winnow"]),
    multiple=True,
    default=["gradient"],
    help="Give it twice to run both, from the same weights and with the same sampling.",
)
@click.option("--steps", type=int, help="By default 1000, or once through an order.")
@click.option("--rate", default=0.1, show_default=True, help="The learning rate; Winnow's ε.")
@click.option(
    "--sample",
    metavar="KIND,...",
    help="Any of tableau, datum and output; or all or none. [default: none; with Winnow, all]",
)
@click.option("--order", metavar="FILE", help="Take the data from a table of Input and Output.")
@click.option("--in-order", is_flag=True, help="Take the tableaux one by one, as they are listed.")
@click.option("--window", default=1, help="Average over this many of the latest data.")
@click.option("--runs", default=10, show_default=True, help="How many runs to average.")
@click.option("--every", type=int, help="Record every so many steps. By default, 1000 times.")
@tableau.initial
@tableau.priors
@tableau.negative
@tableau.seed
@tableau.folder
@shared.overwrite
@shared.resume
def learn(rules: tuple[str, ...], sample: str | None, in_order: bool, **options: Any) -> None:
    """Learn step by step, and print the trajectory of weights and probabilities."""
    from breeder.maxent.saving import trajectory_columns

    if in_order and options["order"]:
        raise click.UsageError("Choose one of --order and --in-order.")
    data = tableau.tableaux_of(options)
    order: Any = maxent.read_order(options["order"], data) if options["order"] else None
    order = data.totals.nonzero()[0] if in_order else order
    learners = maxent.matched_learners(
        rules,
        sample=sample,
        initial=tableau.initial_of(options),
        prior=tableau.prior_of(options, data),
        **{key: options[key] for key in ("rate", "window", "negative")},
    )
    schedule = {key: options[key] for key in ("steps", "runs", "seed", "every")} | {"order": order}
    if not options["out"]:
        trajectories = {each.rule: each.learn(data, **schedule) for each in learners}
        print_columns(trajectory_columns(trajectories))
        return
    from breeder.runs.job import carry_out
    from breeder.runs.on_tableaux import TrajectoryJob

    job = TrajectoryJob(data, {e.rule: e for e in learners}, schedule, tableau.files_of(options))
    out, intent = options.pop("out"), {key: options.pop(key) for key in ("resume", "overwrite")}
    job.name = Path(options["tableaux"]).stem
    job.settings = options | {"rule": rules, "sample": sample, "in-order": in_order}
    with shared.reported(Path(out)):
        carry_out(job, out, **intent)


def _print(frame: Any, options: Options) -> None:
    from breeder.document import Document
    from breeder.maxent.printing import results_table, with_index

    if options["style"] == "tsv":
        print_columns(with_index(frame))
        return
    document = Document("", [results_table(frame.dropna(axis="columns", how="all"))])
    click.echo(document.latex(whole=False) if options["style"] == "latex" else document.text())


@click.command()
@tableau.source
@tableau.priors
@tableau.initial
@tableau.fitting
@click.option(
    "--tolerance", default=1e-8, show_default=True, help="The slope at which the search stops."
)
@click.option("--bootstrap", default=0, metavar="N", help="Refit N times to items drawn at random.")
@click.option("--show", is_flag=True, help="Print the tableaux too.")
@shared.as_json
@tableau.folder
@shared.overwrite
def fit(**options: Any) -> None:
    """Find the MaxEnt weights that fit some tableaux best.

    TABLEAUX is a table from OTSoft, maxent.ot, hgR or Prickett's learner, as text or a workbook;
    or a Praat OTGrammar, with its PairDistribution as PAIRS.
    """
    if options["show"] and options["as_json"]:
        raise click.UsageError("Choose one of --show and --json.")
    with _draft_of_fit(options) as draft:
        tableaux = tableau.tableaux_of(options)
        result = maxent.fit(
            tableaux,
            tableau.prior_of(options, tableaux),
            initial=tableau.initial_of(options),
            tolerance=options["tolerance"],
            bootstrap=options["bootstrap"],
            **tableau.fitting_of(options),
        )
        if draft:
            maxent.save_fit(result, draft)
    if options["show"]:
        click.echo(maxent.text_tableaux(tableaux, result.weights) + "\n")
    click.echo(maxent.fit_json(result) if options["as_json"] else result)


def _draft_of_fit(options: Options) -> contextlib.AbstractContextManager[Path | None]:
    if not options["out"]:
        return contextlib.nullcontext()
    from breeder.maxent.saving import FIT_FILES
    from breeder.runs.folder import saving

    name, inputs = Path(options["tableaux"]).stem, filter(None, tableau.files_of(options).values())
    return saving(options["out"], "fit", name, FIT_FILES, inputs, options["overwrite"])


@click.command()
@tableau.source
@tableau.negative
@tableau.seed
@shared.confine
@shared.set_option("selection=tournament")
@click.option("--jobs", default=1, help="The most processes to use. The search needs only one.")
@shared.as_json
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="Write the tableaux with the new columns, as .csv or .tsv.",
)
@shared.overwrite_file
def suggest(settings: Options, confine: str | None, as_json: bool, **options: Any) -> None:
    """Breed short constraints against what the constraints of TABLEAUX leave unexplained.

    TABLEAUX is in any format that `breeder fit` reads, and its candidates are words: IPA, or the
    symbols of --features.

    \b
    Example:
      breeder suggest wugs.csv --out more.csv && breeder fit more.csv
    """
    settings = shared.settings_of(settings, confine=confine)
    check_output(options["out"], settings.get("confine"), *tableau.files_of(options).values())
    typed = {key: options[key] for key in ("features", "alphabet", "spellings")}
    tableaux = tableau.tableaux_of(
        options | ({} if options["constraints"] else dict.fromkeys(typed))
    )
    passed = {name: options[name] for name in ("negative", "seed", "jobs")}
    found = breeder.suggest(tableaux, settings, features=shared.chart_of(**typed), **passed)
    click.echo(found.to_json() if as_json else found)
    if options["out"]:
        found.save(options["out"])
