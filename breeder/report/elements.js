// Building the page. Whatever a user wrote goes in as a text node, never as markup.

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

const INDEX = JSON.parse($("#index").textContent);
const UNIT = document.body.dataset.unit; // trial, or generation

const TITLE = $("h1").textContent;
const unpacked = new Map();

function unpack(id) {
  if (!unpacked.has(id)) {
    const bytes = Uint8Array.from(atob($(`#${id}`).textContent), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(id, new Response(stream).json());
  }
  return unpacked.get(id);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// An element with a data-key gets the focus, and the scrolling, of the one that it replaces.
function refill(node, ...children) {
  const before = new Map(
    $$("[data-key]", node).map((each) => [
      each.dataset.key,
      [each.scrollLeft, each.scrollTop, each === document.activeElement],
    ]),
  );
  const focusWithin = node.contains(document.activeElement) && document.activeElement;
  const fallback = focusWithin && focusWithin.parentElement.closest("[data-key]")?.dataset.key;
  node.replaceChildren();
  filled(node, {}, children);
  for (const each of before.size ? $$("[data-key]", node) : []) {
    const [left, top, hadFocus] = before.get(each.dataset.key) ?? [];
    if (left || top) each.scrollTo(left, top);
    if (hadFocus || each.dataset.key === fallback) each.focus({ preventScroll: true });
  }
  return node;
}

// One exception: a tree that phonology.drawing drew, and whose labels it escaped.
function picture(markup) {
  const holder = html("div", { class: "picture" });
  holder.innerHTML = markup;
  return holder;
}

const aside = (...children) => html("p", { class: "aside" }, children);
const swatch = (colour) => html("i", { class: "swatch", style: `background: ${colour}` });
const numberCell = (text) => html("td", { class: "number" }, text);
const rowHeading = (...children) => html("th", { scope: "row" }, children);
const whole = (number) => number?.toLocaleString("en") ?? "";
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const joined = (items, between) => items.flatMap((item, at) => (at ? [between, item] : [item]));
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

const link = (key, onclick, ...children) =>
  html("button", { class: "link", "data-key": key, onclick }, children);

// A line may break after a space or between bundles, but never between a sign and its feature.
const pieces = (text) =>
  text.split(/(?<= )|(?<=\])(?=\[)/).map((piece) => html("span", { class: "piece" }, piece));

const notation = (text) => html("span", { class: "notation" }, pieces(text));

function fixed(number, digits) {
  if (number == null) return "";
  const text = Math.abs(number).toFixed(digits);
  return number < 0 && /[1-9]/.test(text) ? `−${text}` : text;
}

const scrolling = (label, ...children) =>
  html(
    "div",
    { class: "scroll", tabindex: 0, role: "group", "aria-label": label, "data-key": label },
    children,
  );

// A heading that starts with # is that of a column of numbers.
function table(kind, headings, rows) {
  const heading = (text) =>
    text.startsWith("#")
      ? html("th", { class: "number" }, text.slice(1))
      : html("th", {}, text);
  const head = html("thead", {}, html("tr", {}, headings.filter(Boolean).map(heading)));
  return scrolling(kind, html("table", { class: kind }, head, html("tbody", {}, rows)));
}

// Its content is made when it is first opened, by a click or for printing.
function folded(kind, summary, content) {
  const details = html("details", { class: kind }, html("summary", {}, summary));
  details.fill = () => details.children.length === 1 && filled(details, {}, [content()]);
  details.ontoggle = details.fill;
  return details;
}

// A command on a folder, which is named in full so that it works from any directory.
function command(verb, folder, options, ...operands) {
  const quoted = (text) =>
    /^[\w./:=-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
  const place = new URL(folder.split("/").map(encodeURIComponent).join("/"), location);
  const path =
    folder && place.protocol === "file:"
      ? decodeURIComponent(place.pathname).replace(/^\/(?=\w:)|(?<=.)\/$/g, "")
      : folder || "DIR"; // the result was not saved
  const flags = Object.entries(options).flatMap(([name, value]) =>
    value === true ? [`--${name}`] : [`--${name}`, `${value}`],
  );
  const end = operands.some((each) => each.startsWith("-")) ? ["--"] : [];
  const words = ["breeder", verb, path, ...flags, ...end, ...operands];
  return html("code", { class: "command" }, words.map(quoted).join(" "));
}
