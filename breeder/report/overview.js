// All the runs of one folder: their curves together, and their table.

const MOST_TABLE_ROWS = 2000;
const PRINTED_WIDTH = 480; // pixels, for a chart that is not on the screen

function drawOverview(place, { rows, criterion }, source, chosen, onRun) {
  const sketched = rows.filter((row) => row.sketch);
  if (!sketched.length) return;
  const last = Math.max(...sketched.map((row) => row.sketch[0].at(-1)), 1);
  const chart = new Chart({
    width: place.clientWidth || PRINTED_WIDTH,
    height: 264,
    last,
    label: "The accuracy of each run",
  });
  const style = (success) => stroke(success === 0 ? "var(--grey)" : "var(--c0)", 1.3);
  const order = (row) => (row.run === chosen ? 2 : (row.success ?? 0));
  for (const row of sketched.sort((a, b) => order(a) - order(b))) {
    const look = {
      class: row.run === chosen ? "sketch chosen" : "sketch",
      opacity: 0.7,
      ...style(row.success),
    };
    chart.line(
      ...row.sketch,
      { ...look, onclick: () => onRun(row.run) },
      svg("title", {}, `Run ${row.run}`),
    );
  }
  const isDrawn = sketched.some((row) => row.run === chosen);
  const keys = isDrawn ? [key(`run ${chosen}`, stroke("var(--c1)", 2.5))] : [];
  if (criterion != null) {
    const dotted = stroke("var(--ink)", 1, "2 3");
    chart.line([0, last], [criterion, criterion], dotted);
    keys.push(key("passed", style(1)), key("did not pass", style(0)), key("criterion", dotted));
  }
  const which = sketched.length < rows.length ? `${sketched.length} of the runs` : "each run";
  refill(place, chartFigure("runs", source, `Accuracy of ${which}`, chart, keys));
}

function runTable({ rows }, condition) {
  const columns = [
    ["#Accuracy", "accuracy", (value) => numberCell(fixed(value, 3))],
    ["#Trials to criterion", "trials_to_criterion", (value) => numberCell(whole(value))],
    ["#Errors", "errors", (value) => numberCell(whole(value))],
    ["Solution", "solution", (value) => html("td", {}, notation(value ?? ""))],
  ].filter(([, name]) => rows.some((row) => row[name] != null));
  const line = (row) =>
    html(
      "tr",
      {},
      rowHeading(html("a", { href: `#condition=${condition}&run=${row.run}` }, row.run)),
      columns.map(([, name, cell]) => cell(row[name])),
    );
  const headings = ["Run", ...columns.map(([heading]) => heading)];
  return [
    table("runs", headings, rows.slice(0, MOST_TABLE_ROWS).map(line)),
    rows.length > MOST_TABLE_ROWS && aside("runs.csv has the rest."),
  ];
}

function runOption({ run, accuracy, solution }) {
  return html(
    "option",
    { value: run },
    [run, fixed(accuracy, 2), solution].filter(Boolean).join("  ·  "),
  );
}
