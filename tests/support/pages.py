"""Reading a report as its user would."""

import json
import shlex

from click.testing import CliRunner

from breeder.cli import main


def cells(page, table):
    """The text of a table's body, by row, with the minus sign of a keyboard."""
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    rows = page.locator(f"{table} tbody tr").evaluate_all(script)
    return [[cell.replace("−", "-") for cell in row] for row in rows]


def tableaux(page, within="#found"):
    """The cells of each tableau, from its header down."""
    script = """tables => tables.map(table => [...table.rows].map(row =>
        [...row.cells].map(cell => cell.textContent.replace("−", "-"))))"""
    return page.locator(f"{within} .tableau").evaluate_all(script)


def looked_up(page, query):
    """The tableaux that are found for what is typed into the box."""
    page.fill("#words", query)
    if page.locator("#overview #lookup").count():  # they are unpacked first
        page.wait_for_selector(
            f"#found[data-shown={json.dumps(query, ensure_ascii=False)}]", state="attached"
        )
    return tableaux(page)


def printed(tableau):
    """The cells of one of `why`'s tableaux."""
    header, weights, rows, _, _ = tableau.cells()
    return [header, weights, *rows]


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
