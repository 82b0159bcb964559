// Charts over the trials, drawn at the width of their place so that their text keeps its size.

const MARGIN = { left: 34, right: 16, top: 10, bottom: 34 };
const FLAG = 15; // pixels, for the number of a constraint that arrives
const LAST_STEP = 8; // pixels, without which a change on the last trial would not show
const LEAST_WIDTH = 200;
const DASHES = ["", "6 3", "2 3"];
const PART_COLOURS = ["--ink", "--c5", "--c4", "--c3"].map((name) => `var(${name})`);

function ticks(end, most, least = 0) {
  const rough = Math.max(end / most, least, 1e-9);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const count = Math.floor(end / step + 1e-6) + 1;
  return Array.from({ length: count }, (_, at) => Number((at * step).toPrecision(6)));
}

class Chart {
  constructor({ width: room, height, last, top = 1, bottom = 0, headroom = 0, label }) {
    const width = Math.max(room, LEAST_WIDTH);
    const [across, down] = [
      width - MARGIN.left - MARGIN.right,
      height - MARGIN.top - MARGIN.bottom,
    ];
    this.x = (trial) => +(MARGIN.left + (across * Math.min(trial, last)) / last).toFixed(1);
    this.y = (value) => +(headroom + MARGIN.top + (down * (top - value)) / (top - bottom)).toFixed(1);
    this.trialAt = (x) =>
      Math.max(0, Math.min(last, Math.round(((x - MARGIN.left) / across) * last)));
    this.last = last;
    this.ends = { y1: this.y(top), y2: this.y(bottom) };
    const size = { width, height: height + headroom, viewBox: `0 0 ${width} ${height + headroom}` };
    this.node = svg("svg", { class: "chart", ...size, role: "img", "aria-label": label });
    const below = ticks(-bottom, 2).map((value) => -value);
    for (const value of new Set([...ticks(top, Math.max(down / 40, 3)), ...below])) {
      const y = this.y(value);
      this.add("line", { class: "grid", x1: this.x(0), x2: this.x(last), y1: y, y2: y });
      this.add("text", { x: MARGIN.left - 5, y: y + 4, "text-anchor": "end" }, value);
    }
    for (const trial of ticks(last, width / 75, 1)) {
      this.add("text", { x: this.x(trial), y: this.ends.y2 + 15, "text-anchor": "middle" }, trial);
    }
    this.add("text", { x: this.x(last / 2), y: this.ends.y2 + 29, "text-anchor": "middle" }, UNIT);
  }

  add(tag, attributes, ...children) {
    return this.node.appendChild(svg(tag, attributes, children));
  }

  // Up to the first trial past the edge, where `x` stops it.
  within(trials) {
    return trials.slice(0, trials.findIndex((trial) => trial > this.last) + 1 || undefined);
  }

  line(trials, values, style, ...children) {
    const d = this.within(trials).map(
      (trial, at) => `${at ? "L" : "M"}${this.x(trial)} ${this.y(values[at])}`,
    );
    return this.add("path", { d: d.join(""), fill: "none", ...style }, children);
  }

  dots(points, colour) {
    const d = points
      .filter(([trial]) => trial <= this.last)
      .map(([trial, value]) => `M${this.x(trial)} ${this.y(value)}h0`)
      .join("");
    this.add("path", { d, stroke: colour, "stroke-width": 3, "stroke-linecap": "round" });
  }

  // Filled from 0, so bands are stacked by drawing the tallest first.
  area(trials, values, colour) {
    const d = this.within(trials)
      .map((trial, at) => `H${this.x(trial)}V${this.y(values[at])}`)
      .join("");
    this.add("path", { d: `M${this.x(0)} ${this.y(0)}${d}h${LAST_STEP}V${this.y(0)}Z`, fill: colour });
  }

  upright(trial, style) {
    return this.add("line", { x1: this.x(trial), x2: this.x(trial), ...this.ends, ...style });
  }

  // Gives the chart a cursor that can be dragged.
  follow(onTrial) {
    const cursor = this.upright(0, { class: "cursor" });
    const drag = (event) =>
      onTrial(this.trialAt(event.clientX - this.node.getBoundingClientRect().left));
    this.node.onpointerdown = (event) => {
      this.node.setPointerCapture(event.pointerId);
      drag(event);
    };
    this.node.onpointermove = (event) =>
      this.node.hasPointerCapture(event.pointerId) && drag(event);
    this.point = (trial) => filled(cursor, { x1: this.x(trial), x2: this.x(trial) }, []);
  }
}

const stroke = (colour, width, dash = "") => ({
  stroke: colour,
  "stroke-width": width,
  "stroke-dasharray": dash,
});

function key(text, style) {
  const sample = style.stroke
    ? svg("path", { d: "M0 4h20", ...style })
    : svg("circle", { cx: 14, cy: 4, r: 3, ...style });
  return html("span", {}, svg("svg", { width: 20, height: 8, "aria-hidden": true }, sample), text);
}

const chartFigure = (what, source, caption, chart, keys) =>
  figureOf({ what, source, caption }, chart.node, html("div", { class: "legend aside" }, keys));

function colourOf(run, at) {
  const { inert, tree } = run.constraints[at];
  if (at < run.coloured) return `var(--c${at})`;
  return `var(--${inert ? "pale" : tree.faithfulness ? "slate" : "grey"})`;
}

const totalWeight = (frames, at) =>
  frames.markedness[at] + frames.faithfulness[at] + frames.inert[at];

// The constraints that came to matter are numbered. Numbers that would collide are stacked.
function arrivals(run, { width, last }) {
  const ends = [];
  return (run.constraints ?? [])
    .slice(0, run.coloured)
    .map(({ arrival, text }, at) => ({ arrival, text, at }))
    .filter(({ arrival }) => arrival > 0 && arrival <= last)
    .sort((a, b) => a.arrival - b.arrival)
    .map((each) => {
      const level = [...ends, 0].findIndex((end) => end <= each.arrival);
      ends[level] = each.arrival + (1.2 * FLAG * last) / Math.max(width, LEAST_WIDTH);
      return { ...each, level };
    })
    .sort((a, b) => b.at - a.at); // so that the heaviest is drawn last, over the others
}

function curveChart(run, size) {
  const { curve } = run;
  const arrived = arrivals(run, size);
  const headroom = FLAG * Math.max(0, ...arrived.map(({ level }) => level + 1));
  const chart = new Chart({ ...size, height: 184, headroom, label: "The learning curve" });
  const keys = [];
  for (const [name, start] of curve.phases.filter(([, start]) => start && start < size.last)) {
    chart.upright(start, stroke("var(--soft)", 1, "4 3"));
    chart.add("text", { x: chart.x(start) + 4, y: chart.ends.y2 - 5 }, name);
  }
  for (const { arrival, text, at, level } of arrived) {
    const [x, y] = [chart.x(arrival), chart.ends.y1 - FLAG * (level + 0.6)];
    chart.upright(arrival, { class: "arrival", ...stroke(colourOf(run, at), 1.5) });
    chart.add(
      "g",
      { class: "flag" },
      svg("title", {}, `${text} arrives at ${UNIT} ${arrival}`),
      svg("circle", { cx: x, cy: y, r: FLAG / 2 - 0.5, fill: colourOf(run, at) }),
      svg("text", { x, y: y + 4, "text-anchor": "middle" }, at + 1),
    );
  }
  const kinds = curve.error
    ? [
        ["right answer", "var(--grey)"],
        ["error", "var(--ink)"],
      ]
    : [];
  kinds.forEach(([name, colour], erred) => {
    const points = curve.trial.map((trial, at) => [trial, curve.probability[at]]);
    chart.dots(
      points.filter((_, at) => curve.error[at] === erred),
      colour,
    );
    keys.push(key(name, { fill: colour }));
  });
  if (!curve.error) chart.line(curve.trial, curve.accuracy, stroke("var(--ink)", 1.5));
  for (const { arrival, text, at } of arrived.reverse()) {
    const label = [`${at + 1} `, notation(text), ` arrives at ${arrival}`];
    keys.push(html("span", {}, swatch(colourOf(run, at)), label));
  }
  if (curve.thinned)
    keys.push(html("span", {}, `${whole(curve.trial.length)} of the ${UNIT}s are shown.`));
  return [chart, chartFigure("curve", run.source, "Chance of a right answer", chart, keys)];
}

function groupChart({ curve, source }, size) {
  const bottom = Math.min(0, ...curve.parts.map(([, values]) => Math.min(...values)));
  const chart = new Chart({
    ...size,
    height: 144,
    bottom,
    label: "The accuracy on each group of stimuli",
  });
  const keys = curve.parts.map(([name, values], at) => {
    const style = stroke(PART_COLOURS[at % PART_COLOURS.length], 1.5, DASHES[at % DASHES.length]);
    chart.line(curve.trial, values, style);
    return key(name, style);
  });
  if (curve.partCount > keys.length)
    keys.push(html("span", {}, `${whole(curve.partCount - keys.length)} more are in curve.csv.`));
  return [chart, chartFigure("groups", source, "Accuracy by group", chart, keys)];
}

// A lexicon's last refit is no generation, and its weights would look like a collapse.
const bredTrials = ({ frames, refit }) => frames.trial.filter((trial) => trial !== refit);

function weightChart(run, size, onConstraint) {
  const { markedness, faithfulness, inert } = run.frames;
  const trial = bredTrials(run);
  const totals = trial.map((_, at) => totalWeight(run.frames, at));
  const top = Math.max(...totals) || 1;
  const chart = new Chart({
    ...size,
    height: 184,
    top,
    label: "The weights of the constraints, stacked",
  });
  chart.area(trial, totals, "var(--pale)");
  chart.area(
    trial,
    markedness.map((weight, at) => weight + faithfulness[at]),
    "var(--slate)",
  );
  chart.area(trial, markedness, "var(--grey)");
  const leaders = run.constraints.slice(0, run.coloured);
  const keys = [];
  for (let at = leaders.length - 1; at >= 0; at--) {
    const upTo = (frame) => sum(leaders.slice(0, at + 1).map((each) => each.weights[frame]));
    chart.area(
      trial,
      trial.map((_, frame) => upTo(frame)),
      colourOf(run, at),
    );
    const label = [swatch(colourOf(run, at)), notation(leaders[at].text)];
    keys.unshift(link(`key ${at}`, () => onConstraint(at), label));
  }
  keys.push(html("span", {}, swatch("var(--grey)"), "others"));
  if (faithfulness.some(Boolean))
    keys.push(html("span", {}, swatch("var(--slate)"), "faithfulness"));
  if (inert.some(Boolean)) keys.push(html("span", {}, swatch("var(--pale)"), "inert"));
  const caption = run.refit ? "Weight, before the last refit" : "Weight";
  return [chart, chartFigure("weights", run.source, caption, chart, keys)];
}

function diversityChart({ frames, source }, size) {
  const top = Math.max(...frames.trees) || 1;
  const chart = new Chart({
    ...size,
    height: 124,
    top,
    label: "How many trees and macro-constraints there are",
  });
  const series = { "distinct trees": frames.trees, "macro-constraints": frames.macro_constraints };
  const twice = (values) => values.flatMap((value) => [value, value]);
  const keys = Object.entries(series).map(([name, values], at) => {
    const style = stroke("var(--soft)", 1.3, DASHES[2 * at]);
    chart.line(twice(frames.trial).slice(1), twice(values), style);
    return key(name, style);
  });
  return [chart, chartFigure("diversity", source, "Diversity", chart, keys)];
}
