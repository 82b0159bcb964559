"""Reading a report as its user would."""

import shlex

from click.testing import CliRunner

from breeder.cli import main


def cells(page, table):
    """The text of a table's body, by row, with the minus sign of a keyboard."""
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    rows = page.locator(f"{table} tbody tr").evaluate_all(script)
    return [[cell.replace("−", "-") for cell in row] for row in rows]


def listed(page):
    """The constraints in the grammar's table, with their weights."""
    return [(row[0], row[1]) for row in cells(page, ".constraints") if " other" not in row[0]]


def slide(page, trial):
    """Move to a trial, and leave the focus where it is."""
    script = "(slider, trial) => { slider.value = trial; slider.dispatchEvent(new Event('input')) }"
    page.locator("#trial").evaluate(script, trial)


def top_of(page, selector):
    return page.locator(selector).first.evaluate("node => node.getBoundingClientRect().top")


def output_of(text):
    """What a command on the page prints."""
    name, *arguments = shlex.split(text)
    result = CliRunner().invoke(main, arguments)
    assert (name, result.exit_code) == ("breeder", 0), result.output
    return result.stdout
