// One run: its charts, its grammar at the chosen trial, and the chosen constraint.

const REFIT =
  "The last generation was weighted afresh on all the words. Of a list of whole words, only the " +
  "restrictions were kept, and not the mere tendencies.";

// A run's data, joined to what it shares with the others of its batch.
async function loadRun(condition, row, source) {
  const { folder, rows } = INDEX.sections[condition];
  const run = { source, passedAt: row.trials_to_criterion };
  run.command = (verb, options, ...operands) =>
    command(verb, folder, { run: row.run, ...options }, ...operands);
  if (row.batch == null) {
    const more = command("report", folder, { runs: rows.length });
    return { ...run, problems: ["This run is not in the report. For one that has it: ", more] };
  }
  const id = `batch-${condition}-${row.batch}`;
  const batch = await unpack(id);
  for (const each of batch.runs[row.run].constraints ?? []) each.tree = batch.trees[each.text];
  return { ...batch.runs[row.run], ...run, batch };
}

const frameAt = ({ frames }, trial) =>
  Math.max(
    frames.trial.findLastIndex((start) => start <= trial),
    0,
  );

function momentOf({ frames, refit }, frame, trial = frames.trial[frame]) {
  if (trial === refit) return "after the last refit";
  return trial ? `after ${UNIT} ${trial}` : "at the start";
}

class Explorer {
  charts = [];
  areOthersOpen = false;

  // `actions` has choose(place of a constraint), lookUp(text) and moved().
  constructor(actions) {
    this.actions = actions;
    $("#trial").oninput = (event) => this.move(event.target.valueAsNumber);
    $("#earlier").onclick = () => this.step(-1);
    $("#later").onclick = () => this.step(1);
    this.hasLookUp = Boolean($("#explore #lookup")); // a problem's is at the top of the page
  }

  get view() {
    const constraint = this.run.constraints?.[this.constraint]?.text;
    return { trial: this.trial, constraint, zoom: $("#zoom").checked };
  }

  // The view may be anything that was typed into the address.
  show(run, { trial, constraint, zoom }) {
    this.run = run;
    const end = Math.max(run.frames?.trial.at(-1) ?? 0, run.curve?.trial.at(-1) ?? 0, 1);
    const start = run.curve?.phases.at(-1)?.[1] ?? 0; // the criterion is counted in the last phase
    const rise = run.passedAt ? Math.min(start + Math.ceil(run.passedAt * 1.5), end) : end;
    $("#zooming").hidden = rise === end;
    $("#zoom").checked = Boolean(zoom);
    $("#trial").max = this.last = zoom ? rise : end;
    $("#grammar").hidden = !run.frames;
    if (this.hasLookUp) $("#lookup").hidden = !run.frames;
    if (this.hasLookUp && run.frames) {
      const examples = run.ready?.keys.map(([inputs]) => inputs[0]) ?? run.batch.words;
      $("#words").placeholder = `such as ${examples.slice(0, 2).join(", ")}`;
    }
    refill($("#notice"), joined(run.problems, " ")).hidden = !run.problems.length;
    const first = ($("#trial").min = run.frames?.trial[0] ?? 0);
    this.trial = Number.isInteger(trial) ? Math.max(first, Math.min(trial, this.last)) : this.last;
    const heaviest = run.frames ? present(run, frameAt(run, this.trial)) : [];
    const isMarkedness = (at) => !run.constraints[at].inert && !run.constraints[at].tree.faithfulness;
    const named = run.constraints?.findIndex(({ text }) => text === constraint) ?? -1;
    const chief = heaviest.includes(run.chief) ? run.chief : heaviest.find(isMarkedness);
    this.constraint = named >= 0 ? named : (chief ?? heaviest[0]);
    $("#card").hidden = this.constraint === undefined;
    refill($("#card"), !$("#card").hidden && cardOf(run, this.constraint, this.actions));
    this.drawCharts();
    this.showTrial(this.trial);
  }

  drawCharts() {
    const { run } = this;
    const last = Math.max(this.last - (this.last === run.refit), 1);
    const size = { width: $("#charts").clientWidth, last };
    const drawn = [
      run.curve && curveChart(run, size),
      run.frames && weightChart(run, size, this.actions.choose),
      run.curve?.parts.length && groupChart(run, size),
      run.quantum && diversityChart(run, size),
    ].filter(Boolean);
    this.charts = drawn.map(([chart]) => chart);
    for (const chart of this.charts) {
      chart.follow((trial) => this.move(trial));
      chart.point(this.trial);
    }
    refill(
      $("#charts"),
      drawn.map(([, figure]) => figure),
    );
  }

  step(direction) {
    const trials = this.run.frames?.trial ?? [];
    const found =
      direction > 0 ? trials.find((t) => t > this.trial) : trials.findLast((t) => t < this.trial);
    if (found <= this.last) this.move(found);
  }

  move(trial) {
    this.showTrial(Math.max(trial, $("#trial").min));
    this.actions.moved();
  }

  showTrial(trial) {
    const { run } = this;
    this.trial = $("#trial").value = trial;
    $("#now").value = trial === run.refit ? "refit" : trial;
    for (const chart of this.charts) chart.point(trial);
    if (!run.frames) return void refill($("#grammar"));
    refill($("#grammar"), this.grammar(frameAt(run, trial)), choiceOf(run, trial));
    if (this.hasLookUp) refill($("#found"), lookUp(run, trial, $("#words").value, this.actions));
  }

  grammar(frame) {
    const { run } = this;
    const { trial, until, accuracy, trees, macro_constraints: macros } = run.frames;
    const isExact = this.trial <= until[frame];
    const census = accuracy
      ? `Accuracy ${fixed(accuracy[frame], 3)}. ${counted(trees[frame], "distinct tree")} in ` +
        `${counted(macros[frame], "macro-constraint")}.`
      : `${counted(trees[frame], "constraint")}.`;
    const caption = `The grammar ${momentOf(run, frame, isExact ? this.trial : trial[frame])}`;
    const note = (...parts) => html("p", { class: "aside unsaved" }, parts);
    const unnamed = macros[frame] - present(run, frame).length;
    const options = { trial: trial[frame], top: macros[frame] };
    return figureOf(
      { what: "grammar", source: run.source, caption },
      aside(census),
      !isExact && note(`This is the last before ${UNIT} ${this.trial} that the report holds.`),
      this.trial === run.refit &&
        note(REFIT),
      this.constraintTable(frame),
      this.areOthersOpen &&
        unnamed > 0 &&
        note("All are named by ", run.command("inspect", options)),
    );
  }

  constraintTable(frame) {
    const { run } = this;
    const { accuracy, trial, macro_constraints: macros } = run.frames;
    const named = present(run, frame);
    const isCounted = frame === trial.length - 1 && run.constraints.some((each) => each.counts);
    const weightOf = (places) => sum(places.map((at) => run.constraints[at].weights[frame]));
    const line = (attributes, name, weight, loss, counts) =>
      html(
        "tr",
        attributes,
        rowHeading(name),
        numberCell(fixed(weight, 2)),
        run.quantum && numberCell(whole(Math.round(weight / run.quantum))),
        accuracy && numberCell(loss),
        isCounted && [numberCell(whole(counts?.[0])), numberCell(counts?.[1])],
      );
    const rows = named.map((at, rank) => {
      const { inert, lost, counts } = run.constraints[at];
      const loss = inert ? "inert" : rank < run.rows ? fixed(lost?.[frame] ?? 0, 3) : "";
      const attributes = { class: at === this.constraint ? "chosen" : null, "data-at": at };
      const name = constraintLink(run, at, "row", this.actions);
      return line(attributes, name, weightOf([at]), loss, counts);
    });
    const lighter = rows.splice(run.rows);
    const [others, total] = [macros[frame] - rows.length, totalWeight(run.frames, frame)];
    if (others) {
      const toggle = () => {
        this.areOthersOpen = !this.areOthersOpen;
        this.showTrial(this.trial);
      };
      const name = link("others", toggle, counted(others, "other"));
      name.setAttribute("aria-expanded", this.areOthersOpen);
      rows.push(line({ class: "others" }, name, total - weightOf(named.slice(0, run.rows))));
    }
    if (this.areOthersOpen) {
      rows.push(lighter.map((row) => (row.classList.add("lighter"), row)));
      const name = `${whole(others - lighter.length)} that the report does not name`;
      if (others > lighter.length) rows.push(line({ class: "lighter" }, name, total - weightOf(named)));
    }
    const headings = ["Constraint", "#Weight", run.quantum && "#Copies", accuracy && "#Accuracy lost"];
    return table("constraints", [...headings, ...(isCounted ? ["#Observed", "#Expected"] : [])], rows);
  }
}
