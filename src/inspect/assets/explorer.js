// The explorer shows one function at a time, and of each pane only what is in sight. explorer.cpp describes the data.
"use strict";

/** @typedef {[line: number, kind: string, opcode: string, pieces: string[]]} Row */
/** @typedef {{left: number, top: number, width: number, height: number, line: number, svg: string}} Shape */
/** @typedef {{name: string, start: number, end: number}} PhpFunction */
/** @typedef {{name: string, start: number, note: string, rows?: Row[], picture?: number}} Section */
/** @typedef {{name: string, title: string, runsScript: boolean, sections: Section[]}} Stage */

const ROW_HEIGHT = 18;
const SPARE_ROWS = 20;
const SPARE_PIXELS = 200;
const NARROWEST_PANE = 400;
const CLOSED_AT_FIRST = ["optimized", "handlers", "ir"];
const NOT_COMPILED = "The JIT did not compile this function while the script ran. With -d zou.jit_threshold=2 it compiles " +
  "each function at its second call.";
const HINT = "Point at a line to see what it became, or at an opcode to learn what it does. Click a line to keep it lit.";

const data = JSON.parse(document.getElementById("data").textContent);
const pictureTexts = document.querySelectorAll(".picture-text");
const opcodes = new Map(data.opcodes.map(opcode => [opcode.name, opcode]));
const grid = document.getElementById("panes");
const functionList = document.getElementById("functions");

/** @type {{shown: PhpFunction | null, line: number, isPinned: boolean}} */
const state = {shown: null, line: 0, isPinned: false};

/** Children that are strings become text, never markup. */
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

class Pane {
  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.note = element("span", {className: "note"});
    this.bar = element("div", {className: "bar"}, element("h2", {}, stage.title), this.note);
    this.view = element("div", {className: "view", tabIndex: 0});
    this.root = element("section", {className: "pane", id: stage.name}, this.bar, this.view);
    this.root.hidden = CLOSED_AT_FIRST.includes(stage.name);
    /** @type {Section[] | null} */
    this.sections = null;
    this.view.addEventListener("scroll", () => this.update(false));
    this.view.addEventListener("mousemove", event => this.pointAt(event.target, false));
    this.view.addEventListener("click", event => this.pointAt(event.target, true));
  }

  addButton(label, title, onclick) {
    this.bar.append(element("button", {title, ariaLabel: title, onclick}, label));
  }

  /** @param {Element} target */
  pointAt(target, isClick) {
    const facts = target.closest("[data-line], [data-opcode]")?.dataset ?? {};
    explain(facts.opcode);
    const line = Number(facts.line);
    if (!line || (state.isPinned && !isClick)) return;
    if (isClick) state.isPinned = !state.isPinned || line !== state.line;
    if (isClick || line !== state.line) light(line, this);
  }

  /** Shows the current function and line, and with `scrolls` brings the line into sight. */
  update(scrolls) {
    if (this.root.hidden) return;
    const sections = this.stage.sections.filter(
      ({name, start}) => !name || (name === state.shown.name && start === state.shown.start));
    if (!this.sections || this.sections[0] !== sections[0]) {
      this.sections = sections;
      this.note.textContent = this.note.title = sections.length === 1 ? sections[0].note : "";
      this.load();
      if (!sections.length) this.view.replaceChildren(element("p", {className: "empty"}, this.excuse()));
      this.view.scrollTo(0, 0);
    }
    if (sections.length) this.paint(scrolls);
  }

  excuse() {
    return this.stage.runsScript ? NOT_COMPILED : "Nothing here.";
  }
}

class ListPane extends Pane {
  constructor(stage) {
    super(stage);
    /** @type {Row[]} */
    this.rows = [];
    this.list = element("div", {className: "rows"});
    this.headings = element("select", {ariaLabel: "Go to", hidden: true});
    this.headings.onchange = () => this.view.scrollTo(0, this.headings.value * ROW_HEIGHT);
    this.bar.append(this.headings);
  }

  load() {
    const title = ({name, note}) => this.sections.length > 1 ? [[0, "heading", "", ["h" + (note || name)]]] : [];
    this.rows = this.sections.flatMap(section => title(section).concat(section.rows));
    const options = this.rows.flatMap(([, kind, , pieces], index) =>
      kind === "heading" ? [new Option(pieces[0].slice(1), index)] : []);
    this.headings.replaceChildren(...options.slice(0, 500));
    this.headings.hidden = options.length < 2;
    this.range = "";
    this.list.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.view.replaceChildren(this.list);
  }

  paint(scrolls) {
    if (scrolls) this.reveal();
    const first = Math.max(0, Math.floor(this.view.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = first + Math.ceil(this.view.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    if (this.range !== `${first}-${end}`) {
      this.range = `${first}-${end}`;
      this.list.style.paddingTop = `${first * ROW_HEIGHT}px`;
      this.list.replaceChildren(...this.rows.slice(first, end).map(rowElement));
    }
    const isWholeFile = !this.sections[0]?.name;
    for (const row of this.list.children) {
      const line = Number(row.dataset.line);
      row.classList.toggle("lit", line === state.line);
      row.classList.toggle("outside", isWholeFile && !contains(state.shown, line));
    }
  }

  reveal() {
    const top = Math.ceil(this.view.scrollTop / ROW_HEIGHT), count = Math.floor(this.view.clientHeight / ROW_HEIGHT);
    const isLit = ([line]) => line === state.line;
    if (this.rows.slice(top, top + count - 2).some(isLit)) return;
    // A line recurs in each pass, and the one that is being read should stay.
    const heading = this.rows.findLastIndex(([, kind], index) => index <= top && kind === "heading");
    const later = this.rows.findIndex((row, index) => index > heading && isLit(row));
    const index = later >= 0 ? later : this.rows.findLastIndex(isLit);
    if (index >= 0) this.view.scrollTop = (index - Math.floor(count / 4)) * ROW_HEIGHT;
  }
}

class PicturePane extends Pane {
  constructor(stage) {
    super(stage);
    /** @type {Shape[]} */
    this.shapes = [];
    this.scale = 0.85;
    this.canvas = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    this.canvas.classList.add("picture");
    this.addButton("−", "Zoom out", () => this.zoom(0.8));
    this.addButton("+", "Zoom in", () => this.zoom(1.25));
  }

  /** Functions with the same name and first line share a pane, one below the other. */
  load() {
    let fullWidth = 0, fullHeight = 0;
    const numbers = text => text.split(" ", 5).map(Number);
    this.shapes = this.sections.flatMap(section => {
      const [size, ...lines] = pictureTexts[section.picture].textContent.split("\n"), above = fullHeight;
      fullWidth = Math.max(fullWidth, numbers(size)[0]);
      fullHeight += numbers(size)[1];
      return lines.map(text => {
        const [left, top, width, height, line] = numbers(text), svg = text.slice(text.indexOf("<"));
        return {left, top: top + above, width, height, line, svg: above ? `<g transform="translate(0 ${above})">${svg}</g>` : svg};
      });
    });
    this.canvas.setAttribute("viewBox", `0 0 ${fullWidth} ${fullHeight}`);
    this.view.replaceChildren(this.canvas);
    this.resize();
  }

  resize() {
    this.canvas.style.width = `${this.canvas.viewBox.baseVal.width * this.scale}px`;
    this.canvas.style.height = `${this.canvas.viewBox.baseVal.height * this.scale}px`;
  }

  zoom(factor) {
    this.scale = Math.min(4, Math.max(0.1, this.scale * factor));
    this.resize();
    this.update(true);
  }

  /** Whether some of a shape is in the view, when that is grown by a margin. */
  isInSight({left, top, width, height}, margin, view) {
    return (left + width) * this.scale > view.left - margin && left * this.scale < view.right + margin &&
      (top + height) * this.scale > view.top - margin && top * this.scale < view.bottom + margin;
  }

  sight() {
    const {scrollLeft: left, scrollTop: top, clientWidth, clientHeight} = this.view;
    return {left, top, right: left + clientWidth, bottom: top + clientHeight};
  }

  paint(scrolls) {
    // A graph of the whole file has only the first line of each function.
    const line = this.sections[0].name ? state.line : state.shown.start;
    const lit = this.shapes.find(shape => shape.line === line);
    if (scrolls && lit) this.reveal(lit);
    const sight = this.sight();
    const mark = ({left, top, width, height}) => `<rect class="lit" x="${left}" y="${top}" width="${width}" height="${height}"/>`;
    this.canvas.innerHTML = this.shapes.filter(shape => this.isInSight(shape, SPARE_PIXELS, sight))
      .map(shape => (shape.line === line ? mark(shape) : "") + shape.svg).join("");
  }

  /** @param {Shape} shape */
  reveal(shape) {
    if (this.isInSight({...shape, width: shape.width / 3}, -2 * ROW_HEIGHT, this.sight())) return;
    const {clientWidth, clientHeight} = this.view;
    this.view.scrollTo(shape.left * this.scale - Math.max(8, (clientWidth - shape.width * this.scale) / 2),
                       shape.top * this.scale - clientHeight / 3);
  }
}

/** @param {Row} row */
function rowElement([line, kind, opcode, pieces]) {
  const row = element("div", {className: `row ${kind}`});
  for (const piece of pieces) row.append(element("span", {className: piece[0]}, piece.slice(1)));
  if (line) row.dataset.line = line;
  if (opcode) row.dataset.opcode = opcode;
  return row;
}

/** @param {string | undefined} name */
function explain(name) {
  const opcode = opcodes.get(name), faint = text => element("span", {className: "c"}, text);
  const parts = !opcode ? [faint(HINT)] : [
    element("span", {className: "k"}, opcode.name),
    element("span", {}, opcode.summary),
    ...["op1", "op2", "extended"].filter(field => opcode[field]).map(field => faint(`${field}: ${opcode[field]}`)),
    faint(opcode.effects),
  ];
  document.getElementById("explanation").replaceChildren(...parts);
}

/** @param {PhpFunction} candidate */
function contains(candidate, line) {
  return line >= candidate.start && line <= candidate.end;
}

/** The innermost function around a line. Of several on the same lines, the one that is shown stays. */
function functionAt(line) {
  const size = candidate => candidate === data.functions[0] ? Number.MAX_SAFE_INTEGER : candidate.end - candidate.start;
  return [state.shown, ...data.functions].filter(candidate => contains(candidate, line))
    .reduce((best, candidate) => size(candidate) < size(best) ? candidate : best, data.functions[0]);
}

/** @param {Pane | null} origin The pane under the pointer, which must hold still. */
function light(line, origin) {
  state.line = line;
  if (origin && !origin.sections[0].name) state.shown = functionAt(line);
  functionList.selectedIndex = data.functions.indexOf(state.shown);
  grid.classList.toggle("pinned", state.isPinned);
  for (const pane of panes) pane.update(pane !== origin);
}

/** @param {PhpFunction} chosen */
function show(chosen) {
  state.shown = chosen;
  state.isPinned = false;
  light(chosen.start, null);
}

/** The source takes the cells of the first column that the other panes leave over. */
function arrange() {
  const open = panes.filter(pane => !pane.root.hidden), others = open.length - 1;
  const columns = Math.max(1, Math.min(Math.floor(grid.clientWidth / NARROWEST_PANE), others > 2 ? 3 : others + 1));
  const rows = Math.ceil((others + Math.min(2, Math.ceil(others / 2))) / columns);
  grid.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
  const spare = rows * columns - others, sourceRows = Math.max(1, Math.min(rows, spare));
  source.root.style.gridRow = `span ${sourceRows}`;
  for (const pane of open) pane.root.style.gridColumn = pane === open.at(-1) ? `span ${1 + spare - sourceRows}` : "";
  for (const [pane, button] of switches) button.ariaPressed = !pane.root.hidden;
  light(state.line, null);
}

/** Leaves only this pane beside the source, or brings back those that were open before. */
function enlarge(pane) {
  const isAlone = [...switches.keys()].every(other => other.root.hidden === (other !== pane));
  for (const other of switches.keys()) {
    if (!isAlone) other.wasHidden = other.root.hidden;
    other.root.hidden = isAlone ? Boolean(other.wasHidden) : other !== pane;
  }
  arrange();
}

const sourceRows = data.source.map((pieces, index) => [index + 1, "plain", "", pieces]);
const source = new ListPane({name: "source", title: "Source", sections: [{name: "", note: "", rows: sourceRows}]});
const panes = [source];
/** @type {Map<Pane, HTMLButtonElement>} */
const switches = new Map();
for (const stage of data.panes) {
  const pane = stage.sections[0]?.picture === undefined ? new ListPane(stage) : new PicturePane(stage);
  const onclick = () => {
    pane.root.hidden = !pane.root.hidden;
    arrange();
  };
  pane.addButton("⤢", "Show alone, or show the others again", () => enlarge(pane));
  panes.push(pane);
  switches.set(pane, element("button", {onclick}, stage.title));
}

grid.append(...panes.map(pane => pane.root));
document.getElementById("switches").append(...switches.values());
for (const {name} of data.functions) functionList.append(new Option(name));
functionList.onchange = () => show(data.functions[functionList.selectedIndex]);
addEventListener("resize", arrange);
addEventListener("keydown", event => {
  if (event.key !== "Escape") return;
  state.isPinned = false;
  light(state.line, null);
});

// A link may name a line, as in page.html#12.
const linkedLine = Number(location.hash.slice(1)) || 0;
state.shown = data.functions[0];
state.shown = functionAt(linkedLine);
state.line = linkedLine || -1;
explain();
arrange();
