// One constraint: its tree, its words, its variants and its ancestry.

const EXAMPLES = 8;

function constraintLink(run, at, place, actions) {
  const { text } = run.constraints[at];
  const label = [swatch(colourOf(run, at)), notation(text)];
  return link(`${place} ${text}`, () => actions.choose(at), label);
}

const wordLink = (text, actions) =>
  html("button", { class: "link word", onclick: () => actions.lookUp(text) }, text);

// Every second piece of the word is matched.
function example([stretches, marks]) {
  const parts = stretches.map((piece, at) => (at % 2 ? html("mark", {}, piece) : piece));
  const times = marks > 1 && html("span", { class: "aside" }, `×${marks}`);
  return html("span", { class: "word" }, parts, times);
}

// A few of the words that a tree marks, or spares, and all of them below.
function wordList({ batch }, tree, areMarked, actions) {
  const places = [...Array(batch.listed).keys()].filter((at) => !marksOf(tree, at) !== areMarked);
  const some =
    tree[areMarked ? "marked" : "spared"] ??
    places.slice(0, EXAMPLES).map((at) => [[batch.words[at]], marksOf(tree, at)]);
  const all = () =>
    scrolling(
      `words ${areMarked}`,
      places.map((at) => wordLink(batch.words[at], actions)),
    );
  const summary = batch.isWhole
    ? `All ${whole(places.length)}`
    : `${whole(places.length)} among the ${whole(batch.listed)} words that the report holds`;
  const isCut = places.length > some.length || (!batch.isWhole && some.length > 0);
  return some.length || places.length ? [some.map(example), isCut && folded("long", summary, all)] : [];
}

function facts(run, { tree, life, bredAs, general = [] }, actions) {
  const rival = (at) => constraintLink(run, at, "general", actions);
  const entries = {
    "Known as": tree.names ? joined(tree.names, "; ") : [],
    "Bred as": bredAs ? [notation(bredAs), ", which these words cannot tell from it"] : [],
    Classes: tree.classes.map(([text]) => html("div", { class: "notation" }, text)),
    Marks: [tree.reach && html("div", {}, tree.reach), ...wordList(run, tree, true, actions)],
    Spares: wordList(run, tree, false, actions),
    Seen: [life],
    "More general": joined(general.map(rival), ", "),
  };
  const shown = Object.entries(entries).filter(([, parts]) => parts.some(Boolean));
  return html(
    "dl",
    {},
    shown.map(([name, parts]) => [html("dt", {}, name), html("dd", {}, parts)]),
  );
}

function variantList({ variants, variantCount, trial }) {
  if (variantCount < 2) return null;
  const row = ({ text, gloss, weight, word }) =>
    html(
      "tr",
      {},
      html("td", {}, notation(text), html("div", { class: "aside" }, gloss)),
      html("td", {}, word && notation(`[${word}]`)),
      numberCell(fixed(weight, 2)),
    );
  return [
    html("h4", {}, `Variants after ${UNIT} ${trial}`),
    aside("The stimuli cannot tell these apart, but new words could."),
    table("variants", ["Variant", "Differs on", "#Weight"], variants.map(row)),
    variantCount > variants.length &&
      aside(`And ${whole(variantCount - variants.length)} lighter.`),
  ];
}

function rawList({ raw, rawCount, trial, text }) {
  if (rawCount === 1 && raw[0][0] === text) return null;
  const row = ([tree, weight]) =>
    html("tr", {}, html("td", {}, notation(tree)), numberCell(fixed(weight, 2)));
  const heading = rawCount > raw.length ? `The ${raw.length} heaviest` : "Tree";
  return folded("raw", `${counted(rawCount, "raw tree")} after ${UNIT} ${trial}`, () =>
    table("raw", [heading, "#Weight"], raw.map(row)),
  );
}

function ancestrySteps({ batch, source }, steps) {
  if (steps.length === 1) {
    const [{ trial }] = steps;
    return aside(trial ? `It came in with no parents, at ${UNIT} ${trial}.` : "The run began with it.");
  }
  // Each tree stands over its labels, in a box after which the line may break.
  const boxed = (text, ...notes) => {
    const { forest, caption } = batch.trees[text];
    const labels = String.raw`\parbox{11em}{\centering ${[caption, ...notes].join("\\par ")}}`;
    return `\\begin{tabular}[t]{c}\n${forest}\\\\\n${labels}\n\\end{tabular}`;
  };
  const flowing = (boxes) => `{\\raggedright\\noindent\n${boxes.join("\n")}\\par}`;
  const labelled = (text, note) => [
    picture(batch.trees[text].svg),
    notation(text),
    html("span", { class: "aside" }, pieces(note)),
  ];
  const birth = html("div");
  const choose = (chosen) => {
    const { birth: stages, trial } = steps[chosen];
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === chosen));
    const caption = `The birth of step ${chosen + 1}, at ${UNIT} ${trial}`;
    const latex = () => flowing(stages.map(([, text, role]) => boxed(text, role)));
    const parts = stages.map(([role, text]) => html("div", {}, labelled(text, role)));
    const row = filled(scrolling("birth", parts), { class: "scroll birth" }, []);
    refill(birth, figureOf({ what: "birth", source, caption, latex }, row));
  };
  const buttons = steps.map(({ text, trial, cause }, at) =>
    html("button", { onclick: () => choose(at) }, labelled(text, `${UNIT} ${trial}: ${cause}`)),
  );
  choose(steps.length - 1);
  const arrow = () => html("span", { class: "arrow", "aria-hidden": true }, "→");
  const items = buttons.map((button, at) => html("li", {}, at > 0 && arrow(), button));
  const latex = () => flowing(steps.map((each) => boxed(each.text, `${UNIT} ${each.trial}`, each.latex)));
  return [
    figureOf(
      { what: "ancestry", source, caption: `Ancestry, in ${steps.length} steps`, latex },
      html("p", { class: "aside unsaved" }, "Each step changed its form. Choose one to see the birth."),
      html("ol", { class: "steps" }, items),
    ),
    birth,
  ];
}

function ancestryOf(run, { ancestry, text, trial }) {
  if (ancestry) return ancestrySteps(run, ancestry);
  if (run.noAncestry.length) return aside(run.noAncestry);
  return run.isBred && aside("For its ancestry, see ", run.command("ancestry", { trial }, text));
}

function cardOf(run, at, actions) {
  const constraint = run.constraints[at];
  const { tree, text, inert, variants, trial } = constraint;
  const figure = { what: "tree", source: `${run.source}: ${text}`, latex: () => tree.forest };
  return [
    html("h3", {}, swatch(colourOf(run, at)), notation(text)),
    html(
      "div",
      { class: "portrait" },
      figureOf(figure, picture(tree.svg)),
      html(
        "div",
        {},
        html("p", { class: "gloss" }, tree.gloss[0].toUpperCase(), tree.gloss.slice(1), "."),
        inert && aside("It marks all the words alike, so it never affects a choice."),
        facts(run, constraint, actions),
        variants
          ? [variantList(constraint), rawList(constraint)]
          : aside("For its variants, see ", run.command("inspect", { trial, top: 100 })),
      ),
    ),
    ancestryOf(run, constraint),
  ];
}
