"""Files that go with tableaux: priors and weights by constraint name, and orders of data."""

import json
import logging
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from breeder.maxent.formats import praat
from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.priors import MIN_SIGMA2, NO_PRIOR, Prior
from phonology.errors import InputError, suggestion
from phonology.tables import (
    FilePath,
    InputTable,
    Row,
    TableSource,
    is_remarks,
    read_table,
    read_text,
)

GRAMMAR_FILE = "grammar.json"
GRAMMAR_VERSION = 1

_PRIOR_COLUMNS = {
    **dict.fromkeys(["mu", "μ", "mean"], "mu"),
    **dict.fromkeys(["sigma", "σ", "sd"], "sigma"),
    **dict.fromkeys(["sigma2", "sigmasquared", "sigmasq", "σ2", "variance", "var"], "sigma2"),
    **dict.fromkeys(["l1", "lambda", "λ"], "l1"),
}


def read_prior(path: TableSource, tableaux: Source, others: Prior | None = None) -> Prior:
    """A prior from a table with the columns Constraint, Mu, Sigma or Sigma2, and Lambda.

    Parameters
    ----------
    path : path, DataFrame or rows
        Without a header its columns are name, μ and σ, as in maxent.ot.
    tableaux : Tableaux, path or DataFrame
        Whose constraints the rows name.
    others : Prior, optional
        For the constraints that are not listed. Without it, all must be.
    """
    table, tableaux = read_table(path), given_tableaux(tableaux)
    header = table.find_header("constraint")
    columns = {1: "mu", 2: "sigma"} if header is None else _prior_columns(table, header)
    values = (others or NO_PRIOR).on(tableaux)._asdict()
    listed: set[int] = set()
    for name, row in _named_rows(table, header):
        if tableaux.is_left_out(name):
            continue
        try:
            constraint = tableaux.column(name)
        except InputError as error:
            raise table.error(row, None, str(error)) from None
        if constraint in listed:
            raise table.error(row, None, f"{name!r} is listed twice.")
        listed.add(constraint)
        if header is None and len(row) != 3:
            raise table.error(row, None, "without a header, a row is a constraint, μ and σ.")
        for column, kind in columns.items():
            if row[column]:
                key = "sigma2" if kind == "sigma" else kind
                values[key][constraint] = _prior_value(table, row, column, kind)
    absent = [name for column, name in enumerate(tableaux.constraints) if column not in listed]
    if absent and others is None:
        raise InputError(
            f"{table.path}: there is no row for {absent[0]!r}. Add one (with blank cells for no "
            "prior), or give --sigma2 or --l1 for the constraints that are not listed."
        )
    if header is None:
        logging.getLogger(__name__).warning(
            "%s has no header, so its third column is taken as σ, as in maxent.ot. If it is σ², as "
            "in the MaxEnt Grammar Tool, add the header Constraint, Mu, Sigma2.",
            table.path,
        )
    return Prior(**values)


def read_weights(path: FilePath) -> dict[str, float]:
    """Weights by name: from a fit's folder or JSON, a Praat OTGrammar, or a table.

    Parameters
    ----------
    path
        The folder or file. A table has the columns constraint and weight.
    """
    file = Path(path) / GRAMMAR_FILE if Path(path).is_dir() else Path(path)
    if praat.is_praat(file):
        return praat.read_objects(file)[0].weights
    if file.suffix.lower() == ".json":
        return _saved_weights(file)
    table = read_table(file)
    header = table.find_header("constraint") and table.header("constraint", "weight")
    weights: dict[str, float] = {}
    for name, row in _named_rows(table, header):
        if name in weights:
            raise table.error(row, None, f"{name!r} is listed twice.")
        if header is None and len(row) != 2:
            raise table.error(row, None, "without a header, a row is a constraint and its weight.")
        weights[name] = table.number(row, "weight" if header else 1)
    is_from_a_fit = table.find_header("constraint", "standard_error")
    if not is_from_a_fit and weights and min(weights.values()) < 0 and max(weights.values()) <= 0:
        raise InputError(
            f"{path}: no weight is positive. Here a positive weight penalises, so if these are "
            "penalties, drop their minus signs. If they are rewards, give them as JSON: "
            '{"weights": {"NoCoda": -1}}.'
        )
    return weights


def read_order(path: TableSource, tableaux: Source) -> list[tuple[str, str]]:
    """Data in the order of a table with the columns Input and Output.

    Parameters
    ----------
    path
        The table.
    tableaux
        Those that its rows must be found in.
    """
    table, tableaux = read_table(path), given_tableaux(tableaux)
    order = []
    for row in table.records("input", "output"):
        order.append((row["input"], row["output"]))
        try:
            tableaux.find(*order[-1])
        except InputError as error:
            raise table.error(row, None, str(error)) from None
    if not order:
        raise InputError(f"{table.path}: there are no data below the header.")
    return order


def _named_rows(table: InputTable, header: Row | None) -> Iterator[tuple[str, Row]]:
    if not table.rows:
        raise InputError(f"{table.path}: the file is empty.")
    if header is None:
        return ((row[0], row) for row in table.below_title())
    return ((row["constraint"], row) for row in table.records("constraint"))


def _prior_columns(table: InputTable, header: Row) -> dict[int, str]:
    columns: dict[int, str] = {}
    for column, name in enumerate(header):
        if name.casefold() in ("constraint", "") or is_remarks(name):
            continue
        plain = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
        if (kind := _PRIOR_COLUMNS.get(plain)) is None:
            hint = suggestion(name, ["Mu", "Sigma", "Sigma2", "Lambda"])
            raise table.error(header, column, f"{name!r} is not part of a prior. {hint}")
        if kind.rstrip("2") in {other.rstrip("2") for other in columns.values()}:
            raise table.error(header, column, f"{name!r} repeats what another column gives.")
        columns[column] = kind
    if not set(columns.values()) - {"mu"}:
        raise table.error(header, None, "a prior needs a column Sigma, Sigma2 or Lambda.")
    return columns


def _prior_value(table: InputTable, row: Row, column: int, kind: str) -> float:
    value = table.number(row, column)
    if kind != "mu" and value < 0:
        raise table.error(row, column, f"{kind} cannot be negative.")
    value = value * value if kind == "sigma" else value
    if kind.startswith("sigma") and value < MIN_SIGMA2:
        raise table.error(row, column, f"{kind} must be above 0.")
    return value


def _saved_weights(file: Path) -> dict[str, float]:
    try:
        saved = json.loads(read_text(file))
        version = saved.get("format_version", GRAMMAR_VERSION)
        weights = {name: float(weight) for name, weight in saved["weights"].items()}
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: this is not JSON. {error.msg}.") from None
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{file}: it needs 'weights', with a number for each name.") from None
    if version != GRAMMAR_VERSION:
        raise InputError(f"{file}: format version {version} is not one that this program reads.")
    return weights
