// Taking a figure away as SVG, PNG or LaTeX.

const PNG_SCALE = 3;
const LONGEST_SIDE = 16000; // pixels, which every browser's canvas allows
const PAINT = ["fill", "stroke", "stroke-width", "opacity", "font-size", "font-family"];

// A copy of the figure is laid out whole and in the light colours, and traced as it then stands.
function traced(figure, source) {
  const copy = figure.cloneNode(true);
  for (const each of $$(".tools, .cursor, .unsaved, .filter", copy)) each.remove();
  const stage = html("div", { class: "stage document" }, copy, aside(source));
  document.body.append(stage);
  const origin = stage.getBoundingClientRect();
  const boxOf = (node) => {
    const { left, top, width, height } = node.getBoundingClientRect();
    const box = { x: left - origin.left, y: top - origin.top, width, height };
    return Object.fromEntries(Object.entries(box).map(([name, size]) => [name, +size.toFixed(1)]));
  };

  function trace(node) {
    if (node instanceof Text) return traceText(node, boxOf);
    const [box, style] = [boxOf(node), getComputedStyle(node)];
    if (node instanceof SVGSVGElement) return traceDrawing(node, box);
    const bottom = box.y + box.height;
    const rule = { x1: box.x, x2: box.x + box.width, y1: bottom, y2: bottom };
    return [
      node.matches(".swatch") && svg("rect", { ...box, fill: style.backgroundColor }),
      node.matches("th, td") && svg("line", { ...rule, stroke: style.borderBottomColor }),
      [...node.childNodes].map(trace),
    ];
  }

  const [width, height] = [stage.scrollWidth, stage.scrollHeight];
  const paper = svg("rect", { width, height, fill: "#fff" });
  const image = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, paper, trace(stage));
  stage.remove();
  return dataAddress(image);
}

function traceText(node, boxOf) {
  if (!node.data.trim()) return null;
  const range = new Range();
  range.setStart(node, node.data.search(/\S/));
  range.setEnd(node, node.data.trimEnd().length);
  const { x, y, height } = boxOf(range);
  const { color, fontSize, fontWeight, fontFamily } = getComputedStyle(node.parentNode);
  const font = { "font-size": fontSize, "font-weight": fontWeight, "font-family": fontFamily };
  const baseline = (y + 0.79 * height).toFixed(1);
  return svg("text", { x, y: baseline, fill: color, ...font }, node.data.trim());
}

// Other programs know neither the page's style sheet nor its variables.
function traceDrawing(node, box) {
  const copy = filled(node.cloneNode(true), { ...box, overflow: "visible" }, []);
  const copies = [copy, ...$$("*", copy)];
  [node, ...$$("*", node)].forEach((each, at) => {
    const style = getComputedStyle(each);
    for (const name of each.matches("text") ? PAINT : PAINT.slice(0, -2))
      copies[at].setAttribute(name, style.getPropertyValue(name));
  });
  return copy;
}

const dataAddress = (image) =>
  `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(image))}`;

// A figure that a command drew is saved as it is.
function drawn({ src, naturalWidth: width, naturalHeight: height }) {
  if (src.startsWith("data:image/svg")) return src;
  return dataAddress(svg("svg", { width, height }, svg("image", { href: src, width, height })));
}

async function rastered(address) {
  const image = html("img", { src: address });
  await image.decode();
  const scale = Math.min(PNG_SCALE, LONGEST_SIDE / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((size) => Math.round(size * scale));
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.toDataURL();
}

// The buttons of the figure that they are put into. `source` says where it is from.
function tools(what, source, latex) {
  const button = (label, verb, act) =>
    html(
      "button",
      {
        "data-key": `${what} ${label}`,
        "aria-label": `${verb} ${what} as ${label}`,
        title: `${verb} as ${label}`,
        onclick: (event) => act(event.currentTarget),
      },
      label,
    );
  const save = (suffix, convert) => async (pressed) => {
    const figure = pressed.closest("figure");
    const image = $("img", figure) ? drawn($("img", figure)) : traced(figure, source);
    const stem = `${source} ${what}`.replace(/[^\p{L}\p{N}]+/gu, "-").slice(-100);
    html("a", { href: await convert(image), download: `${stem}.${suffix}` }).click();
  };
  const copy = async (pressed) => {
    const copying = async () => navigator.clipboard.writeText(latex());
    pressed.textContent = await copying().then(
      () => "Copied",
      () => "The browser refused",
    );
    setTimeout(() => (pressed.textContent = "LaTeX"), 2000);
  };
  return html(
    "span",
    { class: "tools" },
    button("SVG", "Save", save("svg", String)),
    button("PNG", "Save", save("png", rastered)),
    latex && button("LaTeX", "Copy", copy),
  );
}

function figureOf({ what, source, caption, latex }, ...children) {
  const heading = html("figcaption", {}, html("span", {}, caption), tools(what, source, latex));
  return html("figure", { "data-what": what }, heading, children);
}
