// One constraint: its tree, its words, its variants and its ancestry.

function example({ pieces, marks }) {
  const parts = pieces.map((piece, at) => (at % 2 ? html("mark", {}, piece) : piece));
  return html(
    "span",
    { class: "word" },
    parts,
    marks > 1 && html("span", { class: "aside" }, `×${marks}`),
  );
}

function facts(run, constraint, onConstraint) {
  const { names, classes, reach, marked, spared, first, arrival, general } = constraint;
  const rival = (at) =>
    html(
      "button",
      { class: "link notation", onclick: () => onConstraint(at) },
      run.constraints[at].text,
    );
  const again = arrival <= first ? "" : `, and for good at ${UNIT} ${arrival}`;
  const entries = {
    "Known as": names.length && names.join("; "),
    Classes: classes.length && classes.map((text) => html("div", { class: "notation" }, text)),
    Marks: (reach || marked.length) && [html("div", {}, reach), marked.map(example)],
    Spares: spared.length && spared.map(example),
    Seen: first || again ? `first at ${UNIT} ${first}${again}` : "from the start",
    "More general": general.length && joined(general.map(rival), ", "),
  };
  const shown = Object.entries(entries).filter(([, value]) => value);
  return html(
    "dl",
    {},
    shown.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
  );
}

function variantList({ variants, variantCount, trial }) {
  if (variantCount < 2) return null;
  const row = ({ text, gloss, names, weight, word }) =>
    html(
      "tr",
      {},
      html("td", {}, notation(text), html("div", { class: "aside" }, [gloss, ...names].join("; "))),
      html("td", {}, word && notation(`[${word}]`)),
      numberCell(fixed(weight, 2)),
    );
  return [
    html("h4", {}, `Variants after trial ${trial}`),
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
  return html(
    "details",
    {},
    html("summary", {}, `${counted(rawCount, "raw tree")} after trial ${trial}`),
    table("raw", [rawCount > raw.length ? "The heaviest" : "Tree", "#Weight"], raw.map(row)),
  );
}

function ancestrySteps({ steps, earlier }) {
  if (steps.length === 1) return aside("The run began with it.");
  const birth = html("div", {
    class: "birth",
    tabindex: 0,
    role: "group",
    "aria-label": "The birth",
  });
  const stage = ([role, text, markup]) =>
    html(
      "figure",
      {},
      picture(markup),
      html("figcaption", {}, html("div", { class: "aside" }, role), notation(text)),
    );
  const choose = (chosen) => {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === chosen));
    refill(birth, steps[chosen].birth.map(stage));
  };
  const buttons = steps.map((step, at) =>
    html(
      "button",
      { onclick: () => choose(at) },
      picture(step.picture),
      notation(step.text),
      html("span", { class: "aside" }, `trial ${step.trial}: ${step.cause}`),
    ),
  );
  choose(steps.length - 1);
  const omitted = earlier ? ` It begins after ${counted(earlier, "earlier step")}.` : "";
  return [
    aside(`Each step changed the simplest form. Choose one to see its birth.${omitted}`),
    html(
      "ol",
      { class: "steps" },
      buttons.map((button) => html("li", {}, button)),
    ),
    birth,
  ];
}

function cardOf(run, at, onConstraint) {
  const [constraint, noAncestry] = [run.constraints[at], run.noAncestry || null];
  return [
    html("h3", {}, swatch(colourOf(run, at)), notation(constraint.text)),
    html(
      "div",
      { class: "portrait" },
      picture(constraint.picture),
      html(
        "div",
        {},
        html("p", { class: "gloss" }, constraint.gloss),
        constraint.inert && aside("It marks all the words alike, so it never affects a choice."),
        facts(run, constraint, onConstraint),
        variantList(constraint),
        rawList(constraint),
      ),
    ),
    (constraint.ancestry || noAncestry) && html("h4", {}, "Ancestry"),
    constraint.ancestry ? ancestrySteps(constraint.ancestry) : noAncestry && aside(noAncestry),
  ];
}
