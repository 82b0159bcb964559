// One run: its charts, its grammar at the chosen trial, and the chosen constraint.

const TABLEAU_ROOM = 190; // pixels for each constraint that gets a column

async function unpack(id) {
  const packed = document.getElementById(id)?.textContent;
  if (!packed)
    return { problems: ["This run is not in the report. breeder report --runs includes more."] };
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

class Explorer {
  charts = [];

  constructor(onChange) {
    this.onChange = onChange;
    $("#trial").oninput = (event) => this.showTrial(event.target.valueAsNumber);
    $("#earlier").onclick = () => this.step(-1);
    $("#zoom").onchange = () => this.show(this.run, this.passedAt, this.trial, this.constraint);
    $("#later").onclick = () => this.step(1);
  }

  // `trial` and `constraint` may be anything that was typed into the address.
  show(run, passedAt, trial, constraint) {
    Object.assign(this, { run, passedAt });
    const end = Math.max(run.frames?.trial.at(-1) ?? 0, run.curve?.trial.at(-1) ?? 0, 1);
    const start = run.curve?.phases.at(-1)?.[1] ?? 0; // the criterion is counted in the last phase
    const rise = passedAt ? Math.min(start + Math.ceil(passedAt * 1.5), end) : end;
    $("#zooming").hidden = rise === end;
    this.last = $("#zoom").checked ? rise : end;
    $("#trial").max = this.last;
    refill($("#notice"), run.problems.join(" ")).hidden = !run.problems.length;
    refill($("#grammar"));
    this.trial = Number.isInteger(trial) ? Math.max(0, Math.min(trial, this.last)) : this.last;
    const heaviest = run.frames ? this.present(this.frameAt(this.trial)) : [];
    const usual = heaviest.find((at) => at < run.coloured) ?? heaviest[0];
    this.drawCharts();
    this.showConstraint(run.constraints?.[constraint] ? constraint : usual);
    this.showTrial(this.trial);
  }

  drawCharts() {
    const { run } = this;
    const size = { width: $("#charts").clientWidth, last: this.last };
    const drawn = [
      run.curve && curveChart(run, size),
      run.frames && weightChart(run, size, (at) => this.choose(at)),
      run.curve?.parts.length && groupChart(run, size),
      run.quantum && diversityChart(run, size),
    ].filter(Boolean);
    this.charts = drawn.map(([chart]) => chart);
    for (const chart of this.charts) {
      chart.follow((trial) => this.showTrial(trial));
      chart.point(this.trial);
    }
    refill(
      $("#charts"),
      drawn.map(([, parts]) => html("figure", {}, parts)),
    );
  }

  frameAt(trial) {
    return Math.max(
      0,
      this.run.frames.trial.findLastIndex((start) => start <= trial),
    );
  }

  present(frame) {
    const weight = (at) => this.run.constraints[at].weights[frame];
    return [...this.run.constraints.keys()].filter(weight).sort((a, b) => weight(b) - weight(a));
  }

  step(direction) {
    const trials = this.run.frames?.trial ?? [];
    const found =
      direction > 0 ? trials.find((t) => t > this.trial) : trials.findLast((t) => t < this.trial);
    if (found <= this.last) this.showTrial(found);
  }

  showTrial(trial) {
    this.trial = $("#trial").value = $("#now").value = trial;
    for (const chart of this.charts) chart.point(trial);
    if (this.run.frames) {
      const frame = this.frameAt(trial);
      refill($("#grammar"), this.census(frame), this.constraintTable(frame), this.tableau(frame));
    }
    this.onChange();
  }

  census(frame) {
    const { trial, until, accuracy, trees, macro_constraints: macros } = this.run.frames;
    const isExact = this.trial <= until[frame];
    const shown = isExact ? this.trial : trial[frame];
    const parts = [
      accuracy && `Accuracy ${fixed(accuracy[frame], 3)}.`,
      accuracy
        ? `${counted(trees[frame], "distinct tree")} in ${counted(macros[frame], "macro-constraint")}.`
        : `${counted(trees[frame], "constraint")}.`,
      !isExact && `This is the last grammar before ${UNIT} ${this.trial} that the report holds.`,
    ];
    return [
      html("h3", {}, shown ? `The grammar after ${UNIT} ${shown}` : "The grammar at the start"),
      aside(parts.filter(Boolean).join(" ")),
    ];
  }

  constraintTable(frame) {
    const { run } = this;
    const present = this.present(frame);
    const isCounted =
      frame === run.frames.trial.length - 1 && run.constraints.some((each) => each.counts);
    const amounts = (weight) => [
      numberCell(fixed(weight, 2)),
      run.quantum && numberCell(whole(Math.round(weight / run.quantum))),
    ];
    const rows = present.map((at) => {
      const { text, inert, weights, lost, counts } = run.constraints[at];
      return html(
        "tr",
        {
          class: at === this.constraint ? "chosen" : null,
          "data-at": at,
          onclick: () => this.choose(at),
        },
        html(
          "th",
          { scope: "row" },
          html("button", { class: "link" }, swatch(colourOf(run, at)), notation(text)),
        ),
        amounts(weights[frame]),
        lost && numberCell(inert ? "inert" : fixed(lost[frame], 3)),
        isCounted && [numberCell(whole(counts?.[0])), numberCell(fixed(counts?.[1], 1))],
      );
    });
    const others = run.frames.macro_constraints[frame] - present.length;
    const listed = present.reduce((sum, at) => sum + run.constraints[at].weights[frame], 0);
    if (others) {
      const weight = totalWeight(run.frames, frame) - listed;
      const label = html("th", { scope: "row", class: "aside" }, counted(others, "other"));
      rows.push(html("tr", {}, label, amounts(weight), run.frames.accuracy && html("td")));
    }
    const headings = [
      "Constraint",
      "#Weight",
      run.quantum && "#Copies",
      run.frames.accuracy && "#Accuracy lost",
    ];
    return table(
      "constraints",
      isCounted ? [...headings, "#Observed", "#Expected"] : headings,
      rows,
    );
  }

  tableau(frame) {
    const { constraints, frames } = this.run;
    const pair = frames.pair?.[frame];
    if (!pair) return null;
    const { words, marks, harmony } = pair;
    const most = Math.max(1, Math.floor($("#grammar").clientWidth / TABLEAU_ROOM));
    const columns = this.present(frame)
      .filter((at) => marks[0][at] !== marks[1][at])
      .slice(0, most);
    const row = (word, side) => {
      const shown = columns.reduce(
        (sum, at) => sum + marks[side][at] * constraints[at].weights[frame],
        0,
      );
      return html(
        "tr",
        {},
        html(
          "th",
          { scope: "row" },
          notation(word),
          html("span", { class: "aside" }, side ? " loser" : " winner"),
        ),
        columns.map((at) => numberCell(marks[side][at] ? fixed(marks[side][at], 0) : "")),
        numberCell(fixed(harmony[side] - shown, 2)),
        numberCell(fixed(harmony[side], 2)),
        numberCell(fixed(1 / (1 + Math.exp(harmony[1 - side] - harmony[side])), 3)),
      );
    };
    const names = columns.map((at) => notation(constraints[at].text));
    return [
      html("h3", {}, `How it judges the words of trial ${frames.trial[frame]}`),
      table("tableau", ["Word", ...names, "#Others", "#Harmony", "#P"], words.map(row)),
    ];
  }

  showConstraint(at) {
    this.constraint = at;
    $("#card").hidden = at === undefined;
    if (at !== undefined)
      refill(
        $("#card"),
        cardOf(this.run, at, (other) => this.choose(other)),
      );
    for (const row of document.querySelectorAll(".constraints [data-at]")) {
      row.classList.toggle("chosen", Number(row.dataset.at) === at);
    }
  }

  choose(at) {
    this.showConstraint(at);
    this.onChange();
    $("#card").focus({ preventScroll: true });
    $("#card").scrollIntoView({ block: "nearest" });
  }
}
