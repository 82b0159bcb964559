// Looking up a word or a segment, among the spellings that were listed when the page was written.

const MOST_NEAR = 12;
const MOST_FOUND = 20; // tableaux at once
const ARROW = /\s*(?:->|→)\s*/;
const SAME = { g: "ɡ", ":": "ː", "'": "ˈ", "’": "ˈ", ʦ: "ts", ʣ: "dz", ʧ: "tʃ", ʤ: "dʒ", ʨ: "tɕ", ʥ: "dʑ" };

// Ever looser forms of a word: as typed, without its prosody and morphemes, and without its tones.
const tidy = (text) =>
  text
    .normalize("NFD")
    .replace(/[g:'’ʦʣʧʤʨʥ]/g, (letter) => SAME[letter])
    .replace(/^[\s/[-]+|[\s/\]-]+$/g, "");
const bare = (text) => tidy(text).replace(/[ˈˌʼ.()+√…\s\u0361\u035c\u032f-]/g, "");
const toneless = (text) => bare(text).replace(/[\u0300-\u0302\u0304\u030b\u030c\u030f\u1dc4-\u1dc9˥-˩¹²³⁴⁵1-5]/g, "");

// `keys` has some lists of spellings for each item. The first `sure` lists name it outright.
function finder(keys, sure) {
  const indexes = new Map();
  function among(form, lists, text) {
    const name = `${form.name} ${lists}`;
    if (!indexes.has(name)) {
      const index = new Map();
      keys.forEach((own, at) => {
        for (const key of new Set(lists.flatMap((list) => own[list] ?? []).map(form)))
          (index.get(key) ?? index.set(key, []).get(key)).push(at);
      });
      indexes.set(name, index);
    }
    return form(text) && indexes.get(name).get(form(text));
  }
  const find = (text) => {
    // What stands before an arrow, or between slashes, is an input.
    const [input] = text.split(ARROW);
    const isInput = sure > 1 && /^([^→]*→[^→,]*|\/.*\/)$/.test(text);
    for (const lists of isInput ? [[0]] : [[...Array(sure).keys()], [sure]])
      for (const form of [tidy, bare, toneless]) {
        const found = among(form, lists, isInput ? input : text);
        if (found) return found;
      }
    return [];
  };
  find.near = (text) => {
    const spellings = keys.flatMap((own) => own.slice(0, sure).flatMap((list) => list.slice(0, 1)));
    return [...new Set(spellings)].filter((each) => bare(each).includes(bare(text)));
  };
  return find;
}

// Commas part words, and so do spaces, unless they are within a word that is known.
function typedWords(query, isKnown) {
  const parted = (text, between, then) => (isKnown(text) ? [text] : text.split(between).flatMap(then));
  const whole = query.trim().replace(new RegExp(ARROW, "g"), "→");
  const texts = parted(whole, ",", (part) => parted(part.trim(), /\s+/, (word) => [word]));
  return texts.filter(bare).map((text) => text.replace("→", " → "));
}

// What to say of the words that were not found. `omitted` counts those that there was no room for.
function lackingNote(lacking, omitted, finders, why, actions) {
  if (!lacking.length) return null;
  const near = lacking.length === 1 ? finders.flatMap((find) => find.near(lacking[0])) : [];
  const held = omitted ? `those that the report holds, which lacks ${whole(omitted)}` : "the folder's words";
  return [
    aside(`Not among ${held}: ${lacking.join(", ")}. `, why && ["See ", why]),
    near.length > 0 &&
      html(
        "p",
        {},
        html("span", { class: "aside" }, `Words with ${lacking[0]}: `),
        near.slice(0, MOST_NEAR).map((text) => wordLink(text, actions)),
        near.length > MOST_NEAR && `and ${whole(near.length - MOST_NEAR)} more`,
      ),
  ];
}

// A tableau as breeder.document rendered it, with all that a user wrote escaped.
function readyTableau([markup, latex], source) {
  const holder = html("div");
  holder.innerHTML = markup;
  $("figcaption", holder).append(tools("tableau", source, () => latex));
  return filled(holder.firstChild, { "data-what": "tableau" }, []);
}

function readyPlaces(found) {
  const places = [...new Set(found.flat())];
  const more = places.length - MOST_FOUND;
  return [places.slice(0, MOST_FOUND), more > 0 && aside(`And ${whole(more)} more.`)];
}

// For a problem or a fit, whose tableaux belong to no one trial.
async function lookUpReady(query, actions) {
  const ready = await unpack("ready-0");
  const find = (ready.find ??= finder(ready.keys, 2));
  const typed = typedWords(query, (text) => find(text).length);
  const [places, more] = readyPlaces(typed.map(find));
  const packs = await Promise.all(places.map((at) => unpack(`ready-${1 + Math.floor(at / ready.pack)}`)));
  const lacking = typed.filter((text) => !find(text).length);
  const why = (ready.omitted || INDEX.sections.length) && command("why", INDEX.folder, {}, ...lacking);
  return [
    places.map((at, place) => readyTableau(packs[place][at % ready.pack], TITLE)),
    more,
    lackingNote(lacking, ready.omitted, [find], why || null, actions),
  ];
}

// The constraints of a frame for which `detail` has something to say.
function bearing(run, frame, kind, heading, detail, actions) {
  const rows = present(run, frame).flatMap((at) => {
    const { tree, weights } = run.constraints[at];
    const said = detail(tree);
    const name = rowHeading(constraintLink(run, at, kind, actions));
    return said ? [html("tr", {}, name, numberCell(fixed(weights[frame], 2)), said)] : [];
  });
  const unnamed = run.frames.macro_constraints[frame] - present(run, frame).length;
  return [
    rows.length ? table(kind, ["Constraint", "#Weight", heading], rows) : aside("There is none."),
    unnamed > 0 && aside(`The report does not name ${whole(unnamed)} more of this grammar.`),
  ];
}

function segmentFound(run, frame, segment, actions) {
  const classes = (tree) => {
    const found = tree.classes.filter(([, members]) => members.includes(segment));
    return found.length > 0 && html("td", {}, found.map(([text]) => html("div", {}, text)));
  };
  return [
    html("h4", {}, `Constraints with a class that has [${segment}], ${momentOf(run, frame)}`),
    bearing(run, frame, "naming", "Class", classes, actions),
  ];
}

// Returns the frame that there was room for, and the tableau of words that have no input.
function compared(run, wanted, words, actions) {
  const { batch, frames, last } = run;
  const final = frames.trial.length - 1;
  const figure = (frame) => ({ what: "words", caption: `The tableau ${momentOf(run, frame)}` });
  if (words.some((word) => word >= batch.othersFrom)) {
    const places = words.map((word) => (word < batch.listed ? word : word - batch.othersFrom + batch.listed));
    const columns = last.columns.map((each) => {
      const marks = places.map((place) => marksOf(each, place));
      return { ...each, tree: batch.trees[each.text], marks };
    });
    const rest = places.map((place) => last.rest[place] ?? 0);
    return [final, tableauOf(run, words, columns, rest, figure(final))];
  }
  const frame = frames.unnamed[wanted] ? wanted : final;
  const rest = words.map((word) => frames.unnamed[frame][word] ?? 0);
  const marked = (tree) => {
    const found = words.filter((word) => marksOf(tree, word));
    const examples = found.map((word) => example([[batch.words[word]], marksOf(tree, word)]));
    return found.length > 0 && html("td", {}, examples);
  };
  return [
    frame,
    tableauOf(run, words, columnsAt(run, frame, words), rest, figure(frame)),
    html("h4", {}, `Constraints that mark ${words.length > 1 ? "them" : "it"} ${momentOf(run, wanted)}`),
    bearing(run, wanted, "marking", "Marks", marked, actions),
  ];
}

function lookUp(run, trial, query, actions) {
  const { batch, ready } = run;
  if (!query.trim())
    return html("p", { class: "unsaved" }, batch.segments.map((text) => wordLink(text, actions)));
  const [frame, final] = [frameAt(run, trial), run.frames.trial.length - 1];
  const isHeld = (at) => (at < batch.listed || at >= batch.othersFrom) && !(at in batch.inputs);
  const keysOf = (text, at) => [isHeld(at) ? [text, batch.spelled[at] ?? text] : []];
  const findWord = (batch.find ??= finder(batch.words.map(keysOf), 1));
  const findInput = ready ? (ready.find ??= finder(ready.keys, 2)) : finder([], 2);
  const isKnown = (text) => findWord(text).length || findInput(text).length;
  const typed = typedWords(query, isKnown);
  const words = [...new Set(typed.flatMap(findWord))];
  const [places, more] = readyPlaces(typed.filter((text) => !findWord(text).length).map(findInput));
  const segment = batch.segments.find((each) => tidy(each) === tidy(query));
  const [shown, ...comparison] = words.length ? compared(run, frame, words, actions) : [frame];
  const written = typed.flatMap((text) =>
    findWord(text).length ? findWord(text).map((word) => batch.words[word]) : [text],
  );
  const why = () => run.command("why", { trial }, ...written);
  const lacking = segment == null ? typed.filter((text) => !isKnown(text)) : [];
  const omitted = ready ? ready.omitted : batch.omitted;
  return [
    segment != null && segmentFound(run, frame, segment, actions),
    places.length > 0 && html("h4", {}, `Under the grammar ${momentOf(run, final)}`),
    places.map((at) => readyTableau(ready.tableaux[at], run.source)),
    more,
    comparison,
    (shown !== frame || (places.length > 0 && frame !== final)) &&
      aside(`For the tableau ${momentOf(run, frame, trial)}, see `, why()),
    lackingNote(lacking, omitted, [findWord, findInput], why(), actions),
  ];
}
