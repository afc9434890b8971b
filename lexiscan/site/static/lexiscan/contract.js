// Ties a contract to its record: evidence, finding and selecting words, and saving what the reviewer decides.
import { PageView, TextView } from "./contract-views.js";

const byId = (id) => document.getElementById(id);
const { text, pages } = JSON.parse(byId("content").textContent);
const letters = [...text];
const [side, editor, bar, problem] = ["side", "editor", "selection", "problem"].map(byId);
const editorProblem = editor.querySelector(".notice");

const textView = new TextView(byId("sheets"), letters, select);
const pageView = pages.length ? new PageView(byId("sheets"), pages, select) : null;
let view = pageView ?? textView;
let shown = null;
let selected = null;
let editing = null;
let saving = false;

// The contract

const placesOf = (written) => written.split(" ").map((place) => place.split("-").map(Number)).map(([start, end]) => ({ start, end }));
const wordsAt = ({ start, end }) => letters.slice(start, end).join("").replace(/\s+/g, " ").replace(/^[\s“"]+|[\s,;:”"]+$/g, "");

function draw() {
  const marks = [...side.querySelectorAll("[data-tone] [data-places]")].flatMap((source) => {
    const { tone, title } = source.closest("[data-tone]").dataset;
    return placesOf(source.dataset.places).map((place) => ({ ...place, look: tone, title }));
  });
  // Clauses lie beneath values, and a mention that two values share is drawn once, for the first.
  const once = marks.filter((mark, index) => marks.findIndex(({ start, end }) => start === mark.start && end === mark.end) === index);
  once.sort((a, b) => b.end - b.start - (a.end - a.start));
  if (shown) once.push({ ...shown, look: "shown" });
  if (selected) once.push({ ...selected, look: "selected" });
  view.draw(once);
}

function show(place) {
  shown = place;
  draw();
  view.goTo(place, "shown");
}

function select(place, redraw = true) {
  selected = place && wordsAt(place) ? place : null;
  bar.hidden = !selected || Boolean(editing);
  // Signing off locks the values. Clauses can still be added.
  const values = bar.querySelector("optgroup");
  values.disabled = "signed" in byId("record").dataset;
  if (values.disabled && values.contains(bar.querySelector("select").selectedOptions[0])) bar.querySelector("[data-topic]")?.setAttribute("selected", "");
  if (selected) bar.querySelector("q").textContent = wordsAt(selected).slice(0, 200);
  if (selected && editing) cite(selected);
  if (redraw) draw();
}

byId("as-text")?.addEventListener("click", ({ target }) => {
  view = view === textView ? pageView : textView;
  target.textContent = view === textView ? "Show the pages" : "Show the text";
  view.open();
  if (shown) show(shown);
  else draw();
});

let hit = { query: "", number: -1 };
byId("find").addEventListener("submit", (event) => {
  event.preventDefault();
  const query = event.target.querySelector("input").value.trim();
  const pattern = query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]").replace(/["“”]/g, '["“”]');
  const hits = query ? [...text.matchAll(new RegExp(pattern, "giu"))] : [];
  hit = { query, number: query === hit.query ? (hit.number + 1) % (hits.length || 1) : 0 };
  byId("found").textContent = hits.length ? `${hit.number + 1} of ${hits.length}` : query && "Not found";
  if (!hits.length) return select(null);
  const start = [...text.slice(0, hits[hit.number].index)].length;
  select({ start, end: start + [...hits[hit.number][0]].length });
  view.goTo(selected ?? { start }, "selected");
});

// The record

const fieldNamed = (name) => side.querySelector(`[data-field="${CSS.escape(name)}"]`);

function say(notice, message) {
  notice.textContent = message;
  notice.hidden = !message;
}

// Resolves to what went wrong, or to "". Whatever happens, an open editor keeps what was typed into it.
async function save(change) {
  if (saving) return "The last change is still being saved.";
  saving = true;
  const token = document.cookie.match(/(?:^|; )lexiscan_csrf=([^;]+)/)?.[1] ?? side.querySelector("[name=csrfmiddlewaretoken]").value;
  const body = new URLSearchParams({ csrfmiddlewaretoken: token, revision: byId("record").dataset.revision, ...change });
  try {
    const answer = await (await fetch(side.dataset.url, { method: "POST", body })).json();
    const views = [...side.querySelectorAll(".pane, details")].map(({ id, open, scrollTop }) => ({ id, open, scrollTop }));
    side.append(editor);
    byId("record").replaceWith(new DOMParser().parseFromString(answer.panel, "text/html").getElementById("record"));
    if (editing) fieldNamed(editing.field)?.append(editor);
    for (const { id, open } of views) Object.assign(byId(id) ?? {}, { open });
    for (const { id, scrollTop } of views) Object.assign(byId(id) ?? {}, { scrollTop });
    byId("saved").textContent = answer.problem ? "" : `Saved, as revision ${byId("record").dataset.revision}.`;
    draw();
    return answer.problem;
  } catch {
    return "That could not be saved. Check your connection, log in again in another tab if need be, and try once more.";
  } finally {
    saving = false;
  }
}

// The editor has a list for a field with choices, and a box to type in for any other.
const valueInput = () => editor.elements[editor.elements.choice.hidden ? "value" : "choice"];
const detailInputs = () => [...editor.querySelectorAll("[data-for]:not([hidden]) [name]")];

function edit(section, action, entry = {}) {
  const { field, title, example } = section.dataset;
  const { of = "", words = "" } = entry;
  const { value, choice } = editor.elements;
  editing = { field, action, of, words, untouched: words };
  section.append(editor);
  editor.hidden = false;
  bar.hidden = true;
  choice.replaceChildren(section.querySelector("template")?.content.cloneNode(true) ?? "");
  choice.hidden = !choice.options.length;
  value.hidden = value.disabled = !choice.hidden;
  Object.assign(value, { value: words, placeholder: example, ariaLabel: title });
  choice.ariaLabel = title;
  if (words) choice.value = words;
  for (const part of editor.querySelectorAll("[data-for]")) part.hidden = part.dataset.for !== field;
  for (const input of detailInputs()) input.value = entry[input.name] ?? "";
  byId("editor-help").textContent = choice.hidden
    ? "Type it, or select it in the contract: selecting also teaches the model."
    : "Choose the answer, and select the words of the contract that give it.";
  say(editorProblem, "");
  value.select();
  valueInput().focus();
  editor.scrollIntoView({ block: "nearest" });
}

function cite(place) {
  const input = editor.elements.value;
  if (input.value === editing.untouched) input.value = editing.untouched = wordsAt(place).slice(0, 500);
  editing.place = place;
  byId("editor-help").textContent = `Evidence: “${wordsAt(place).slice(0, 120)}”`;
}

function closeEditor() {
  const section = fieldNamed(editing.field);
  editing = null;
  editor.hidden = true;
  select(null);
  section?.focus({ preventScroll: true });
}

editor.addEventListener("reset", closeEditor);
editor.addEventListener("keydown", ({ key }) => key === "Escape" && closeEditor());
editor.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { field, action, of, place } = editing;
  const details = Object.fromEntries(detailInputs().map(({ name, value }) => [name, value]));
  const refusal = await save({ about: "value", field, action, of, value: valueInput().value, ...details, ...place });
  say(editorProblem, refusal);
  if (!refusal) return editing && closeEditor();
  // If a colleague has taken the old value away, what was typed can still be added.
  const entries = [...(fieldNamed(field)?.querySelectorAll("[data-of]:has([data-edit])") ?? [])];
  if (editing && !entries.some((entry) => entry.dataset.of === of)) editing.action = "add";
  valueInput().focus();
});

bar.addEventListener("reset", () => select(null));
bar.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [option, place] = [bar.querySelector("select").selectedOptions[0], selected];
  if ("topic" in option.dataset) {
    const refusal = await save({ about: "clause", action: "add", topic: option.value, ...place });
    say(problem, refusal);
    if (refusal) return;
    select(null);
    return byId("clauses").focus();
  }
  edit(fieldNamed(option.value), "add");
  cite(place);
});

side.addEventListener("change", async ({ target }) => {
  if (target.id !== "assignee") return;
  // Assigning shows the record as it is now, but must not pass a colleague's change off as seen.
  const { revision, seen } = byId("record").dataset;
  say(problem, await save({ about: "assignee", assignee: target.value, seen }));
  byId("record").dataset.revision = revision;
  byId("assignee").focus();
});

// A change redraws the record, and may bring another button under the pointer. A second click is not meant for that.
const SECOND_CLICK_MS = 1200;
let lastChange = { at: -Infinity };

function isSecondClick({ detail, clientX, clientY }) {
  const isNear = Math.hypot(clientX - lastChange.clientX, clientY - lastChange.clientY) < 6;
  return detail > 0 && isNear && (saving || performance.now() - lastChange.at < SECOND_CLICK_MS);
}

side.addEventListener("click", async (event) => {
  const { target, clientX, clientY } = event;
  const button = target.closest("#record button:not(#editor *)");
  if (!button) return;
  const section = button.closest("[data-about]");
  const { about, field, signed_off } = section.dataset;
  const clicked = button.closest(".entry")?.dataset ?? {};
  const { of, clause } = clicked;
  if (button.dataset.places) {
    const places = placesOf(button.dataset.places);
    const next = button.ariaCurrent ? places.findIndex(({ start }) => start === shown.start) + 1 : 0;
    side.querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.ariaCurrent = "true";
    return show(places[next % places.length]);
  }
  if (isSecondClick(event)) return;
  if (button.dataset.edit) return edit(section, button.dataset.edit, clicked);
  if (about === "sign-off" && editing) return say(problem, "Save or cancel the value that you are typing first.");
  lastChange = { at: performance.now(), clientX, clientY };
  const change = Object.entries({ about, field, of, clause, signed_off, action: button.dataset.action });
  say(problem, await save(Object.fromEntries(change.filter(([, value]) => value !== undefined))));
  lastChange.at = performance.now();
  const entry = [...side.querySelectorAll(".entry")].find(({ dataset, parentElement }) =>
    clause ? dataset.clause === clause : dataset.of === of && parentElement.dataset.field === field);
  // Nor is a second Enter, so the focus stays near the change but on nothing that would make another.
  const next = entry ?? (field ? fieldNamed(field) : byId(clause ? "clauses" : "values"));
  next.tabIndex = -1;
  next.focus({ preventScroll: true });
});

function followAddress() {
  const asked = location.hash.match(/^#at-(\d+-\d+)$/);
  if (asked) show(placesOf(asked[1])[0]);
}

addEventListener("beforeunload", (event) => editing && valueInput().value !== editing.words && event.preventDefault());
addEventListener("hashchange", followAddress);
view.open();
draw();
followAddress();
