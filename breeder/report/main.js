// The address holds the view. A choice adds to the browser's history, and a drag only amends it.

const PAPER = 680; // pixels across A4, within its margins
const PLACES = ["summary", "explore", "lookup", "card"];
const sections = $$(".section");
const chosen = { condition: null, run: null, at: null };
let remembering;

const box = $("#words") ?? { value: "" };
const hasReady = Boolean($("#overview #lookup"));

const actions = {
  choose: (at) => go({ ...view(), constraint: explorer.run.constraints[at].text, at: "card" }),
  lookUp: (words) => go({ ...view(), words, at: "lookup" }),
  moved() {
    chosen.at = document.activeElement === box ? "lookup" : "explore";
    // Browsers refuse to rewrite the address as often as a drag would ask.
    clearTimeout(remembering);
    remembering = setTimeout(remember, 200);
  },
};
const explorer = sections.length > 0 && new Explorer(actions);

const view = () => ({ ...chosen, ...(explorer.run && explorer.view), words: box.value });
const sourceOf = (condition) =>
  [...new Set([TITLE, INDEX.sections[condition].name])].join(", ");

function addressOf(given) {
  const entries = Object.entries(given).filter(([, value]) => value || value === 0);
  return `#${new URLSearchParams(entries)}`;
}

function viewOf(address) {
  const given = Object.fromEntries(new URLSearchParams(address.slice(1)));
  for (const name of ["condition", "run", "trial"]) given[name] = parseInt(given[name]);
  const usual = given.words && hasReady ? "lookup" : "explore";
  return { ...given, at: PLACES.includes(given.at) ? given.at : address[1] && usual };
}

// The bare address is the top of the report, which Back must still lead to.
function remember() {
  remembering = clearTimeout(remembering);
  history[location.hash ? "replaceState" : "pushState"]("seen", "", addressOf(view()));
}

async function go(wanted, isRevealed = true) {
  if (remembering) remember();
  if (!(await show(wanted))) return;
  if (addressOf(view()) !== location.hash) history.pushState("seen", "", addressOf(view()));
  if (isRevealed) reveal("nearest");
}

function reveal(block) {
  const place = $(`#${chosen.at}`);
  if (!place || place.hidden) return;
  (chosen.at === "lookup" ? $("#words") : place).focus({ preventScroll: true });
  const isWhole = block === "start" || chosen.at !== "card" || place.offsetHeight > innerHeight;
  place.scrollIntoView({ block: isWhole ? "start" : block });
}

function drawRuns(condition) {
  const visit = (run) => go({ condition, run, at: "explore" });
  const run = condition === chosen.condition ? chosen.run : null;
  const place = $(".overview", sections[condition]);
  drawOverview(place, INDEX.sections[condition], sourceOf(condition), run, visit);
}

async function showReady() {
  const query = box.value;
  const found = query ? await lookUpReady(query, actions) : [];
  if (query === box.value) refill($("#found"), found).dataset.shown = query;
}

// Returns whether the view is still the one that is wanted, once its run is unpacked.
async function show(wanted) {
  box.value = wanted.words ?? "";
  chosen.at = wanted.at;
  if (hasReady) await showReady();
  if (!explorer) return true;
  const condition = INDEX.sections[wanted.condition] ? wanted.condition : 0;
  const { rows, name, usual } = INDEX.sections[condition];
  if (condition !== chosen.condition) {
    sections.forEach((section, at) => section.classList.toggle("elsewhere", at !== condition));
    refill($("#run"), rows.filter((row) => row.batch != null).map(runOption));
    for (const menu of $$(".condition select")) menu.value = condition;
  }
  const row = rows.find(({ run }) => run === wanted.run) ?? rows.find(({ run }) => run === usual);
  const run = row?.run;
  Object.assign(chosen, { condition, run });
  $("#explore").hidden = !row;
  if (!row) return true;
  $("#run").value = run;
  $("#explore h2").textContent = `Run ${run}${name === TITLE ? "" : ` of ${name}`}`;
  drawRuns(condition);
  const data = await loadRun(condition, row, `${sourceOf(condition)}, run ${run}`);
  if (chosen.condition !== condition || chosen.run !== run) return false;
  explorer.show(data, wanted);
  $("#explore").dataset.shown = `${condition}-${run}`;
  return true;
}

function startExploring() {
  const lasting = () => ({ words: box.value, zoom: $("#zoom").checked });
  $("#zoom").onchange = () => go({ ...view(), at: "explore" }, false);
  $("#run").onchange = ({ target }) =>
    go({ ...chosen, ...lasting(), run: Number(target.value), at: "explore" }, false);
  for (const menu of $$(".condition select")) {
    const { at } = menu.dataset;
    // The summary above the explorer changes its height with the condition.
    menu.onchange = async () => {
      const top = $("#explore").getBoundingClientRect().top;
      await go({ ...chosen, ...lasting(), condition: Number(menu.value), at }, false);
      if (at === "explore") scrollBy(0, $("#explore").getBoundingClientRect().top - top);
    };
  }
  sections.forEach((section, at) => {
    const runs = folded("all-runs", "Table of runs", () => runTable(INDEX.sections[at], at));
    $("section", section).append(runs);
  });
  let drawnWidth = document.body.clientWidth;
  addEventListener("resize", () => {
    if (drawnWidth === document.body.clientWidth || !explorer.run) return;
    drawnWidth = document.body.clientWidth;
    drawRuns(chosen.condition);
    explorer.drawCharts();
  });
  $("#adding").append(command("report", INDEX.folder, { words: "FILE" }));
}

function followAddress() {
  box.oninput = () => {
    if (hasReady) showReady();
    else explorer.showTrial(explorer.trial);
    actions.moved();
  };
  addEventListener("click", (event) => {
    const address = event.target.closest("a[href^='#']")?.getAttribute("href");
    if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const wanted = viewOf(address);
    if (wanted.words) actions.lookUp(wanted.words);
    else go(address === "#explore" ? { ...view(), at: "explore" } : wanted);
  });
  // The browser itself scrolls back to a view that it has seen.
  addEventListener("popstate", async ({ state }) => {
    remembering = clearTimeout(remembering);
    if ((await show(viewOf(location.hash))) && !state) reveal("start");
  });
  show(viewOf(location.hash)).then(() => reveal("start"));
}

// A table that could not be made narrow enough for paper is to be printed smaller.
function fitTables() {
  document.body.classList.add("measuring");
  const widths = new Map($$("table").map((each) => [each, each.offsetWidth]));
  document.body.classList.remove("measuring");
  for (const [each, width] of widths) each.style.setProperty("--fit", Math.min(1, PAPER / width));
}

// Paper has nothing to click, so all is opened but the lists of every word.
function printWhole() {
  let close = () => {};
  const showOthers = (areOpen) => {
    if (!explorer.run) return;
    explorer.areOthersOpen = areOpen;
    explorer.showTrial(explorer.trial);
  };
  addEventListener("beforeprint", () => {
    const [closed, wereOthersOpen] = [$$("details:not([open], .long)"), explorer.areOthersOpen];
    for (const each of closed) each.fill?.();
    for (const each of closed) each.open = true;
    for (const condition of sections.keys()) drawRuns(condition);
    showOthers(true);
    fitTables();
    close = () => {
      for (const each of closed) each.open = false;
      showOthers(wereOthersOpen);
    };
  });
  addEventListener("afterprint", () => close());
}

for (const figure of $$("[data-latex] > figure")) {
  const condition = sections.indexOf(figure.closest(".section"));
  equip(figure, condition < 0 ? TITLE : sourceOf(condition));
}
printWhole();
if (explorer) startExploring();
followAddress();
