// The editor on the review page. The server cuts the sentence into pieces with their offsets, so nothing is counted here.
const field = document.querySelector("#decision [name=spans]");
const sentence = document.getElementById("words");
const pieces = [...sentence.children].map((node) => ({ node, start: +node.dataset.start, end: +node.dataset.end }));
const words = pieces.filter((piece) => piece.node.textContent.trim());
const versions = [...document.querySelectorAll("[data-spans]")];
const labels = [...document.querySelectorAll("#decision button[data-label]")];

let marks = JSON.parse(field.defaultValue);
let anchor = 0;
let cursor = 0;

const chosen = () => [words[Math.min(anchor, cursor)].start, words[Math.max(anchor, cursor)].end];
const canonical = (spans) => JSON.stringify([...spans].sort((one, other) => one[0] - other[0]));

function draw() {
  const [first, stop] = chosen();
  for (const { node, start, end } of pieces) {
    const mark = marks.find((span) => span[0] <= start && end <= span[1]);
    node.className = mark ? labels.find((button) => button.dataset.label === mark[2]).className : "";
    node.classList.toggle("chosen", first <= start && end <= stop);
    node.dataset.label = mark && end === mark[1] ? mark[2] : "";
  }
  field.value = canonical(marks);
  for (const button of versions) {
    button.closest(".card").classList.toggle("lead", canonical(JSON.parse(button.dataset.spans)) === field.value);
  }
}

function choose(to, widen) {
  cursor = Math.max(0, Math.min(words.length - 1, to));
  if (!widen) anchor = cursor;
  draw();
}

// Goes round the places that anyone marked.
function jump(step) {
  const all = [...marks, ...versions.flatMap((button) => JSON.parse(button.dataset.spans))];
  const [first, stop] = chosen();
  const ahead = (span) => step * (span[0] - first || span[1] - stop) > 0;
  all.sort((one, other) => step * (one[0] - other[0] || one[1] - other[1]));
  const target = all.find(ahead) ?? all[0];
  if (!target) return;
  anchor = words.findIndex((word) => word.end > target[0]);
  choose(words.findLastIndex((word) => word.start < target[1]), true);
}

function mark(label) {
  const [first, stop] = chosen();
  marks = marks.filter((span) => span[1] <= first || stop <= span[0]);
  if (label) marks.push([first, stop, label]);
}

function onPress(button, change) {
  button.addEventListener("click", () => {
    change();
    draw();
    sentence.focus({ preventScroll: true });
  });
}

for (const button of versions) onPress(button, () => (marks = JSON.parse(button.dataset.spans)));
for (const button of labels) onPress(button, () => mark(button.dataset.label));
words.forEach(({ node }, index) => {
  node.addEventListener("mousedown", (event) => choose(index, event.shiftKey));
  node.addEventListener("mouseenter", (event) => event.buttons === 1 && choose(index, true));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key === "Delete" ? "backspace" : event.key.toLowerCase();
  // Enter belongs to whatever has the focus, and holding a key must not decide one sentence after another.
  if (key === "enter" && event.target.closest("a, button, summary")) return;
  const button = [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);
  const moves = {
    arrowleft: () => choose(cursor - 1, event.shiftKey),
    arrowright: () => choose(cursor + 1, event.shiftKey),
    arrowup: () => jump(-1),
    arrowdown: () => jump(1),
  };
  if (!button && !moves[key]) return;
  event.preventDefault();
  if (moves[key]) moves[key]();
  else if (!event.repeat) button.click();
});

draw();
