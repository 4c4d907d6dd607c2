"use strict";
// A cell is 10 by 21 units. Lines, bars and dots are drawn as shapes, so that they join in any font.
const W = 10, H = 21;
const CORNERS = {
  "╭": "m10 10.5q-5 0-5 5v5.5", "╮": "m0 10.5q5 0 5 5v5.5", "╰": "m10 10.5q-5 0-5-5v-5.5", "╯": "m0 10.5q5 0 5-5v-5.5",
};
// A joint's position, in base 3, gives the weight of each of its arms: none, light or heavy.
const JOINTS = "$joints", ARMS = ["h-5", "h5", "v-10.5", "v10.5"];
const SOLIDS = { "▸": "m0 6l9 4.5-9 4.5z", "◂": "m10 6l-9 4.5 9 4.5z", "▾": "m4.25 0h1.5v8h3.75l-4.5 9-4.5-9h3.75z",
  "▴": "m4.25 21h1.5v-8h3.75l-4.5-9-4.5 9h3.75z", "░": "m0 10h10v1h-10z" };
[..."▏▎▍▌▋▊▉█"].forEach((block, n) => { SOLIDS[block] = `m0 3h${(n + 1) * W / 8}v15h${-(n + 1) * W / 8}z`; });
const BRAILLE = [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2], [0, 3], [1, 3]];

const byId = (id) => document.getElementById(id);
const steps = [];
for (const changes of JSON.parse(byId("steps").textContent)) steps.push({ ...steps.at(-1), ...changes });
const largest = (key, least) => steps.reduce((most, step) => Math.max(most, step[key]), least);
let at = 0, timer = null;

function add(parent, name, attributes, text) {
  const element = document.createElementNS(parent.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  if (text) element.textContent = text;
  return parent.appendChild(element);
}

function paintRun([column, ink, run], row) {
  const cells = [...run], y = row * H, group = add(byId("picture"), "g", { class: `i${ink}` });
  add(group, "rect", { class: "behind", x: column * W, y: y + 1, width: cells.length * W, height: H - 2, rx: 3 });
  let solid = "";
  const strokes = ["", "", ""];
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i], x = (column + i) * W, dots = cell.codePointAt(0) - 0x2800;
    if (cell === "" || cell === " ") continue;
    const joint = cell.length === 1 ? JOINTS.lastIndexOf(cell) : -1;
    if (Object.hasOwn(CORNERS, cell)) strokes[1] += `M${x} ${y}${CORNERS[cell]}`;
    else if (joint > 0) {
      ARMS.forEach((arm, n) => { strokes[Math.floor(joint / 3 ** n) % 3] += `M${x + W / 2} ${y + H / 2}${arm}`; });
    } else if (Object.hasOwn(SOLIDS, cell)) solid += `M${x} ${y}${SOLIDS[cell]}`;
    else if (dots >= 0 && dots < 256) {
      BRAILLE.forEach(([across, down], bit) => {
        if (dots >> bit & 1) solid += `M${x + 1 + 5 * across} ${y + 2.6 + down * H / 4}a1.5 1.5 0 1 0 0-.01z`;
      });
    } else if (/^[!-~]$/.test(cell)) {
      let text = cell;
      while (/^[ -~]$/.test(cells[i + 1] ?? "")) text += cells[++i];
      add(group, "text", { x: [...text].map((_, n) => x + n * W).join(" "), y: y + 15.5 }, text);
    } else {
      const wide = cells[i + 1] === "", centre = x + (wide ? W : W / 2);
      add(group, "text", { class: wide ? "wide" : "", x: centre, y: y + 16, "text-anchor": "middle" }, cell);
    }
  }
  if (strokes[1]) add(group, "path", { class: "stroke", d: strokes[1] });
  if (strokes[2]) add(group, "path", { class: "stroke heavy", d: strokes[2] });
  if (solid) add(group, "path", { class: "solid", d: solid });
}

function show(position) {
  at = Math.min(Math.max(position, 0), steps.length - 1);
  const step = steps[at];
  byId("picture").replaceChildren();
  for (let row = 0; row < step.height; row++) step[row].forEach((run) => paintRun(run, row));
  byId("formula").replaceChildren();
  step.formula.forEach((side, n) => add(byId("formula"), "span", {}, n ? ` = ${side}` : side));
  byId("narration").textContent = step.narration;
  byId("cuts").textContent = step.cuts;
  byId("position").textContent = step.title;
  byId("slider").value = at;
  byId("first").disabled = byId("previous").disabled = at === 0;
  byId("last").disabled = byId("next").disabled = at === steps.length - 1;
  if (at === steps.length - 1) play(false);
}

function play(on) {
  clearInterval(timer);
  if (on && at === steps.length - 1) show(0);
  timer = on ? setInterval(() => show(at + 1), Math.max(Math.min(1000, 60000 / steps.length), 40)) : null;
  byId("play").classList.toggle("on", on);
}

function phase(direction) {
  let position = at + direction;
  while (steps[position] && !steps[position].phase) position += direction;
  show(position);
}

const theme = (dark) => { document.documentElement.className = dark ? "dark" : "light"; };
const actions = {
  first: () => show(0), previous: () => show(at - 1), next: () => show(at + 1), last: () => show(Infinity),
  play: () => play(!timer), theme: () => theme(document.documentElement.className !== "dark"),
};
const keys = {
  ArrowLeft: actions.previous, h: actions.previous, ArrowRight: actions.next, l: actions.next,
  Home: actions.first, g: actions.first, End: actions.last, G: actions.last,
  PageUp: () => phase(-1), PageDown: () => phase(1), " ": actions.play, t: actions.theme, T: actions.theme,
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
byId("slider").addEventListener("input", (event) => show(Number(event.target.value)));
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});

// One frame for every step, so that nothing jumps.
const width = largest("width", 40) * W, height = largest("height", 1) * H;
byId("picture").setAttribute("viewBox", `0 0 ${width} ${height}`);
byId("picture").style.maxHeight = `${height * 1.5}px`;
byId("slider").max = steps.length - 1;
theme(!matchMedia("(prefers-color-scheme: light)").matches);
const wanted = location.hash.slice(1);
show(steps.findIndex((step) => String(step.index) === wanted));
