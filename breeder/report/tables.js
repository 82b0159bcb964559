// The tables of a document: their buttons, sorting by any column, and finding a row.

const SHORT_TABLE = 15; // rows, which need neither

function sortable(table) {
  const rows = [...table.tBodies[0].rows];
  const headings = $$("thead th", table);
  headings.forEach((heading, column) => {
    const isNumber = heading.matches(".number");
    const text = (row) => row.cells[column].textContent;
    const number = (row) => parseFloat(text(row).replace("−", "-").replaceAll(",", "")) || 0;
    const order = (a, b) => (isNumber ? number(a) - number(b) : text(a).localeCompare(text(b)));
    const sort = () => {
      // Numbers come with the greatest first.
      const before = heading.ariaSort ?? (isNumber ? "ascending" : "descending");
      const sign = before === "ascending" ? -1 : 1;
      for (const each of headings) each.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      table.tBodies[0].append(...rows.toSorted((a, b) => sign * order(a, b)));
    };
    refill(heading, html("button", { class: "link", title: "Sort", onclick: sort }, heading.textContent));
  });
}

function filterOf(figure) {
  const rows = $$("tbody tr", figure);
  const count = html("output", { class: "aside" });
  const scope = $(":scope > .aside", figure) ? ` among the first ${whole(rows.length)}` : "";
  const oninput = ({ target }) => {
    const has = (cell) => bare(cell.textContent).includes(bare(target.value));
    for (const row of rows) row.hidden = ![...row.cells].some(has);
    count.value = `${whole(rows.filter((row) => !row.hidden).length)} found${scope}`;
  };
  return html("label", { class: "filter" }, "Find ", html("input", { type: "search", oninput }), " ", count);
}

function equip(figure, source) {
  const { latex } = figure.parentNode.dataset;
  $("figcaption", figure).append(tools(latex ? "table" : "figure", source, latex && (() => latex)));
  if (!figure.matches(".table") || $$("tbody tr", figure).length <= SHORT_TABLE) return;
  sortable($("table", figure));
  $("figcaption", figure).after(filterOf(figure));
}
