// Tableaux, and looking up a word or a segment. The marks were counted when the page was written.

const MOST_NEAR = 12;

const marksOf = (tree, word) => tree.marks.charCodeAt(word) - "0".charCodeAt(0);

// The places of the constraints that a frame has, heaviest first.
function present({ constraints }, frame) {
  const weight = (at) => constraints[at].weights[frame];
  return [...constraints.keys()].filter(weight).sort((a, b) => weight(b) - weight(a));
}

// As in `breeder why`: a column for each constraint that does most to part the words.
// `unnamed` is the harmony of each word from the constraints that the page does not name.
function tableauOf(run, frame, words, unnamed, { labels = [], ...figure }) {
  const all = present(run, frame).map((at, rank) => {
    const { tree, text, weights } = run.constraints[at];
    const marks = words.map((word) => tree.sign * marksOf(tree, word));
    const parts = marks.map((mark) => mark * weights[frame]);
    const [reach, size] = [Math.max(...parts) - Math.min(...parts), Math.max(...parts.map(Math.abs))];
    return { tree, text, weight: weights[frame], rank, marks, parts, reach, size };
  });
  const columns = all
    .filter(({ size }) => size)
    .sort((a, b) => b.reach - a.reach || b.size - a.size)
    .slice(0, INDEX.columns)
    .sort((a, b) => a.rank - b.rank);
  const total = (some, row) => sum(some.map(({ parts }) => parts[row]));
  const harmony = words.map((_, row) => total(all, row) + unnamed[row]);
  const others = harmony.map((each, row) => each - total(columns, row));
  const odds = harmony.map((each) => Math.exp(each - Math.max(...harmony)));
  const totals = [
    others.some((each) => Math.abs(each) > 1e-4) && ["others", others, 2],
    ["harmony", harmony, 2],
    words.length > 1 && ["probability", odds.map((each) => each / sum(odds)), 3],
  ].filter(Boolean);
  const weights = [...columns.map(({ weight }) => fixed(weight, 2)), ...totals.map(() => "")];
  const rows = words.map((_, row) => [
    ...columns.map(({ marks }) => (marks[row] ? fixed(marks[row], 0) : "")),
    ...totals.map(([, values, digits]) => fixed(values[row], digits)),
  ]);
  const latex = () =>
    filledLatex([
      ["", ...columns.map(({ tree }) => tree.latex), ...totals.map(([name]) => name)],
      ["weight", ...weights],
      ...rows.map((cells, row) => [run.batch.latex[words[row]], ...cells]),
    ]);
  const headings = [...columns.map(({ text }) => notation(text)), ...totals.map(([n]) => `#${n}`)];
  const label = (row) => labels[row] && html("small", { class: "aside" }, ` ${labels[row]}`);
  const line = (name, cells) => html("tr", {}, rowHeading(name), cells.map(numberCell));
  return figureOf(
    { ...figure, source: run.source, latex },
    table(
      "tableau",
      [" ", ...headings],
      [
        filled(line("weight", weights), { class: "aside" }, []),
        rows.map((cells, row) => line([notation(run.batch.words[words[row]]), label(row)], cells)),
      ],
    ),
  );
}

// The blank tableau has a row of names, one of weights and one for the candidates.
function filledLatex([names, weights, ...candidates]) {
  const rows = [[names], [weights], candidates];
  return INDEX.tableaux[names.length].replace(/^0(?: & 0)*(.*)$/gm, (_, end) =>
    rows
      .shift()
      .map((cells) => cells.join(" & ").replaceAll("−", () => "$-$") + end)
      .join("\n"),
  );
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
  const unnamed = [choices.winnerUnnamed[at], choices.loserUnnamed[at]];
  const caption = `The choice on trial ${met}, before learning from it`;
  const figure = { what: "choice", caption, labels: ["winner", "loser"] };
  return [tableauOf(run, frameAt(run, met - 1), words, unnamed, figure), hint];
}

const tidy = (text) => text.normalize().replace(/\s*(->|→)\s*/g, "→").replaceAll("g", "ɡ").trim();
const bare = (text) => tidy(text).replace(/[ˈˌ'.()+/\s]/g, "");

// The places of the words that were meant: as typed, with any stress, or by input or output.
function matching(batch, text) {
  batch.forms ??= batch.words.slice(0, batch.listed).map((word) => [tidy(word), bare(word)]);
  const [exact, loose] = [tidy(text), bare(text)];
  const tests = [
    ([form]) => form === exact,
    ([, form]) => form === loose,
    ([, form]) => form.startsWith(`${loose}→`),
    ([, form]) => form.endsWith(`→${loose}`),
  ];
  const places = (test) => [...batch.forms.keys()].filter((at) => test(batch.forms[at]));
  return tests.map(places).find((found) => found.length) ?? [];
}

// Commas part words, and so do spaces unless the folder writes them between segments.
function typedWords(batch, query) {
  const isSpaced = batch.words.some((word) => tidy(word).includes(" "));
  const texts = query.replace(/\s*(->|→)\s*/g, "→").split(isSpaced ? "," : /[,\s]/);
  return texts.map((text) => text.trim().replace("→", " → ")).filter(Boolean);
}

// The constraints of a frame for which `detail` has something to say.
function bearing(run, frame, kind, heading, detail, actions) {
  const rows = present(run, frame).flatMap((at) => {
    const { tree, weights } = run.constraints[at];
    const said = detail(tree);
    const name = rowHeading(constraintLink(run, at, kind, actions));
    return said ? [html("tr", {}, name, numberCell(fixed(weights[frame], 2)), said)] : [];
  });
  const unnamed = run.frames.macro_constraints[frame] - present(run, frame).length;
  return [
    rows.length ? table(kind, ["Constraint", "#Weight", heading], rows) : aside("There is none."),
    unnamed > 0 && aside(`The report does not name ${whole(unnamed)} more of this grammar.`),
  ];
}

function segmentFound(run, frame, segment, actions) {
  const classes = (tree) => {
    const found = tree.classes.filter(([, members]) => members.includes(segment));
    return found.length > 0 && html("td", {}, found.map(([text]) => html("div", {}, text)));
  };
  return [
    html("h4", {}, `Constraints with a class that has [${segment}], ${momentOf(run, frame)}`),
    bearing(run, frame, "naming", "Class", classes, actions),
  ];
}

function wordsFound(run, wanted, words, actions) {
  const { unnamed } = run.frames;
  const frame = unnamed[wanted] ? wanted : unnamed.length - 1;
  const texts = words.map((word) => run.batch.words[word]);
  const marked = (tree) => {
    const found = words.flatMap((word, at) => {
      const marks = marksOf(tree, word);
      return marks ? [example([[texts[at]], marks])] : [];
    });
    return found.length > 0 && html("td", {}, found);
  };
  const rest = words.map((word) => unnamed[frame][word] ?? 0);
  const figure = { what: "words", caption: `The tableau ${momentOf(run, frame)}` };
  const trial = run.frames.trial[wanted];
  const hint = [`For that ${momentOf(run, wanted)}, see `, run.command("why", { trial }, ...texts)];
  const heading = `Constraints that mark ${texts[1] ? "them" : "it"} ${momentOf(run, wanted)}`;
  return [
    tableauOf(run, frame, words, rest, figure),
    frame !== wanted && aside(hint),
    html("h4", {}, heading),
    bearing(run, wanted, "marking", "Marks", marked, actions),
  ];
}

function lookUp(run, trial, query, actions) {
  const { batch } = run;
  const frame = frameAt(run, trial);
  const choices = (texts) => texts.map((text) => wordLink(text, actions));
  const typed = typedWords(batch, query);
  if (!typed.length) return html("p", { class: "unsaved" }, choices(batch.segments));
  const segment = batch.segments.find((each) => tidy(each) === tidy(query));
  const found = typed.map((text) => matching(batch, text));
  const words = [...new Set(found.flat())];
  const lacking = typed.filter((_, at) => !found[at].length);
  const near = lacking.length === 1 ? containing(batch, lacking[0]) : [];
  const held = batch.isWhole ? "the folder's" : `the ${whole(batch.listed)} that the report holds`;
  const written = typed.flatMap((text, at) =>
    found[at].length ? found[at].map((word) => batch.words[word]) : [text],
  );
  return [
    segment != null && segmentFound(run, frame, segment, actions),
    words.length > 0 && wordsFound(run, frame, words, actions),
    segment == null &&
      lacking.length > 0 &&
      aside(
        `Not among ${held}${batch.isWhole ? " words" : ""}: ${lacking.join(", ")}. See `,
        run.command("why", { trial }, ...written),
      ),
    near.length > 0 &&
      html(
        "p",
        {},
        html("span", { class: "aside" }, `Words with ${lacking[0]}: `),
        choices(near.slice(0, MOST_NEAR)),
        near.length > MOST_NEAR && `and ${whole(near.length - MOST_NEAR)} more`,
      ),
  ];
}

function containing(batch, text) {
  const part = bare(text);
  return batch.words.filter((_, at) => batch.forms[at]?.[1].includes(part));
}
