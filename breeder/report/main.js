// Choosing a condition and a run. The address keeps the view, so that it can be bookmarked.

const index = JSON.parse($("#index").textContent);
const sections = [...document.querySelectorAll(".section")];
const view = { condition: null, run: null };
let remembering;

const explorer = new Explorer(() => {
  // Browsers refuse to rewrite the address as often as a drag would ask.
  clearTimeout(remembering);
  remembering = setTimeout(() => {
    const { trial, constraint = "" } = explorer;
    history.replaceState(null, "", `#${new URLSearchParams({ ...view, trial, constraint })}`);
  }, 200);
});

function overview() {
  drawOverview($(".overview", sections[view.condition]), index[view.condition], view.run, visit);
}

async function show(condition, wanted, trial, constraint) {
  const { rows } = index[condition];
  if (condition !== view.condition) {
    sections.forEach((section, at) => (section.hidden = at !== condition));
    refill(
      $("#run"),
      rows.filter((row) => document.getElementById(`run-${condition}-${row.run}`)).map(runOption),
    );
    if ($("#condition")) $("#condition").value = condition;
  }
  const chosen =
    rows.find((row) => row.run === wanted) ??
    rows.find((row) => row.success && row.sketch) ??
    rows[0];
  const run = chosen?.run;
  Object.assign(view, { condition, run });
  $("#explore").hidden = !chosen;
  if (!chosen) return;
  $("#run").value = run;
  overview();
  const data = await unpack(`run-${condition}-${run}`);
  if (view.condition !== condition || view.run !== run) return; // another was chosen meanwhile
  explorer.show(data, chosen.trials_to_criterion, trial, constraint);
  $("#explore").dataset.shown = `${condition}-${run}`;
}

async function visit(run) {
  await show(view.condition, run);
  $("#explore").focus({ preventScroll: true });
  $("#explore").scrollIntoView();
}

function showAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [condition, ...rest] = ["condition", "run", "trial", "constraint"].map((name) =>
    parseInt(given.get(name)),
  );
  if (given.has("run") || view.condition === null) show(index[condition] ? condition : 0, ...rest);
}

$("#run").onchange = (event) => show(view.condition, Number(event.target.value));
$("#condition")?.addEventListener("change", (event) => show(Number(event.target.value), view.run));
sections.forEach((section, at) => {
  const details = $(".all-runs", section);
  details.addEventListener("toggle", () => filled(details, {}, [runTable(index[at])]), {
    once: true,
  });
  section.addEventListener("click", (event) => {
    const run = event.target.closest("[data-run]")?.dataset.run;
    if (run) visit(Number(run));
  });
});

let drawnWidth = document.body.clientWidth;
addEventListener("resize", () => {
  if (drawnWidth === document.body.clientWidth || !explorer.run) return;
  drawnWidth = document.body.clientWidth;
  overview();
  explorer.drawCharts();
});
addEventListener("hashchange", showAddress);
showAddress();
