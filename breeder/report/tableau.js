// The tableau of any words that the user sets against each other, after any trial. There are too
// many to write into the page, so it sums the marks that were counted when it was written. The
// tests hold these cells and their LaTeX to those of `breeder why`.

const NEGLIGIBLE = 1e-4; // harmony, to which the page's numbers are rounded

const marksOf = ({ marks }, word) => marks.charCodeAt(word) - "0".charCodeAt(0);

// The places of the constraints that a frame has, heaviest first.
function present({ constraints }, frame) {
  const weight = (at) => constraints[at].weights[frame];
  return [...constraints.keys()].filter(weight).sort((a, b) => weight(b) - weight(a));
}

const columnsAt = (run, frame, words) =>
  present(run, frame).map((at) => {
    const { tree, text, weights } = run.constraints[at];
    return { tree, text, weight: weights[frame], marks: words.map((word) => marksOf(tree, word)) };
  });

// The constraints with the greatest share in what parts the winner from some one rival.
function deciding(columns, winner) {
  const gap = ({ parts }, row) => Math.abs(parts[row] - parts[winner]);
  const totals = columns[0]?.parts.map((_, row) => sum(columns.map((each) => gap(each, row))));
  const share = (each) => Math.max(...totals.map((total, row) => total && gap(each, row) / total));
  const ranked = columns
    .map((each) => ({ each, share: share(each), size: Math.max(...each.parts.map(Math.abs)) }))
    .filter(({ size }) => size)
    .sort((a, b) => b.share.toFixed(4) - a.share.toFixed(4) || b.size - a.size);
  const chosen = ranked.slice(0, INDEX.columns).map(({ each }) => each);
  return columns.filter((each) => chosen.includes(each));
}

// `rest` is the harmony of each word from the constraints that are not among the columns given.
function tableauOf({ batch, source }, words, given, rest, { observed, ...figure }) {
  const all = given.map((each) => {
    const marks = each.marks.map((mark) => each.tree.sign * mark);
    return { ...each, marks, parts: marks.map((mark) => mark * each.weight) };
  });
  const total = (some, row) => sum(some.map(({ parts }) => parts[row]));
  const harmony = words.map((_, row) => total(all, row) + rest[row]);
  const best = Math.max(...harmony);
  const isBest = harmony.map((each) => best - each < NEGLIGIBLE);
  const columns = deciding(all, isBest.indexOf(true));
  const others = harmony.map((each, row) => each - total(columns, row));
  const odds = harmony.map((each) => Math.exp(each - best));
  const totals = [
    others.some((each) => Math.abs(each) > NEGLIGIBLE) && ["others", others, 2],
    ["harmony", harmony, 2],
    observed && ["observed", observed, 3],
    words.length > 1 && ["probability", odds.map((each) => each / sum(odds)), 3],
  ].filter(Boolean);
  const weightText = (weight) => (weight < 0.01 ? `${+weight.toPrecision(2)}` : fixed(weight, 2));
  const numbers = [
    [...columns.map(({ weight }) => weightText(weight)), ...totals.map(() => "")],
    ...words.map((_, row) => [
      ...columns.map(({ marks }) => (marks[row] ? fixed(marks[row], 0) : "")),
      ...totals.map(([, values, digits]) => fixed(values[row], digits)),
    ]),
  ];
  const isNumbered = sum(columns.map(({ text }) => [...text].length + 2)) > INDEX.widestNames;

  // The cells and the key, given how a medium writes the words and the constraints.
  function laidOut(input, outputs, arrow, names) {
    const heads = names.map(([name], at) => (isNumbered ? `C${at + 1}` : name));
    const hasArrow = (row) => isBest[row] && isBest.includes(false);
    const labels = ["weight", ...outputs.map((text, row) => (hasArrow(row) ? arrow + text : text))];
    return [
      [input && `/${input}/`, ...heads, ...totals.map(([name]) => name)],
      labels.map((label, row) => [label, ...numbers[row]]),
      names.map(([name, gloss], at) => `${isNumbered ? `${heads[at]} = ` : ""}${name}: ${gloss}`),
    ];
  }

  function latex() {
    const outputs = words.map((word) => batch.latex[word]);
    const names = columns.map(({ tree }) => tree.latex);
    const [header, rows, key] = laidOut(batch.inputs[words[0]] ?? "", outputs, "$\\rightarrow$ ", names);
    const lines = [header, ...rows].map((cells) => `${cells.join(" & ")} \\\\`);
    lines.splice(2, 0, "\\hline\\hline");
    const body = ["\\hline", ...lines, "\\hline"].join("\n").replaceAll("−", () => "$-$");
    const tabular = `\\begin{tabular}{|l||${"c|".repeat(header.length - 1)}}\n${body}\n\\end{tabular}`;
    const notes = key.join("\\\\\n").replaceAll("{]}{[}", "{]}\\allowbreak{[}");
    const below = `\\nopagebreak\n{\\footnotesize\\raggedright\\noindent ${notes}\\par}\\medskip`;
    return INDEX.latex.join(tabular) + (notes && below);
  }

  const sides = words.map((word) => batch.words[word].split(ARROW));
  const [input, outputs] = [sides[0].at(-2) ?? "", sides.map((each) => each.at(-1))];
  const names = columns.map(({ text, tree }) => [text, tree.gloss]);
  const [header, rows, key] = laidOut(input, outputs, "→ ", names);
  const kinds = [...columns.map(() => ""), ...totals.map(([name]) => name)];
  const line = (tag, [label, ...cells]) =>
    html(
      "tr",
      {},
      html("th", {}, label),
      cells.map((cell, at) => html(tag, { class: `number ${kinds[at]}` }, pieces(cell))),
    );
  const parts = [html("thead", {}, line("th", header)), html("tbody", {}, rows.map((row) => line("td", row)))];
  const shown = scrolling("tableau", html("table", { class: "tableau" }, parts));
  return figureOf({ ...figure, source, latex }, shown, key.map((note) => aside(note)));
}

// The choice that the learner faced on a trial, under the grammar that it had before.
function choiceOf(run, trial) {
  const { choices } = run;
  if (!run.curve?.error || !trial) return null;
  const at = choices.trial.findLastIndex((each) => each <= trial);
  const met = choices.trial[at];
  const hint =
    met !== trial && aside(`The report lacks trial ${trial}. See `, run.command("why", { trial }));
  if (at < 0) return hint;
  const words = [choices.winner[at], choices.loser[at]];
  const rest = [choices.winnerUnnamed[at], choices.loserUnnamed[at]];
  const caption = `The choice on trial ${met}, before learning from it`;
  const columns = columnsAt(run, frameAt(run, met - 1), words);
  return [tableauOf(run, words, columns, rest, { what: "choice", caption, observed: [1, 0] }), hint];
}
