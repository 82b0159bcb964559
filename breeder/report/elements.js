// Building the page. Whatever a user wrote goes in as a text node, never as markup.

const UNIT = document.body.dataset.unit; // trial, or generation

const $ = (selector, within = document) => within.querySelector(selector);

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

function refill(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

// The one exception: a tree that phonology.drawing drew, and whose labels it escaped.
function picture(markup) {
  const holder = html("div", { class: "picture" });
  holder.innerHTML = markup;
  return holder;
}

const aside = (...children) => html("p", { class: "aside" }, children);
const swatch = (colour) => html("i", { class: "swatch", style: `background: ${colour}` });
const numberCell = (text) => html("td", { class: "number" }, text);
const whole = (number) => number?.toLocaleString("en") ?? "";
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const joined = (items, between) => items.flatMap((item, at) => (at ? [between, item] : [item]));

// A line may break after a space or between bundles, but never between a sign and its feature.
function notation(text) {
  const pieces = text.split(/(?<= )|(?<=\])(?=\[)/).map((piece) => html("span", {}, piece));
  return html("span", { class: "notation" }, pieces);
}

function fixed(number, digits) {
  if (number == null) return "";
  const text = Math.abs(number).toLocaleString("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return number < 0 && /[1-9]/.test(text) ? `−${text}` : text;
}

// A heading that starts with # is that of a column of numbers.
function table(kind, headings, rows) {
  const heading = (text) =>
    text.startsWith?.("#")
      ? html("th", { class: "number" }, text.slice(1))
      : html("th", { class: text.className === "notation" ? "number" : null }, text);
  const head = html("thead", {}, html("tr", {}, headings.filter(Boolean).map(heading)));
  return html(
    "div",
    { class: "scroll" },
    html("table", { class: kind }, head, html("tbody", {}, rows)),
  );
}
