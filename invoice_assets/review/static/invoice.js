// An invoice's page: evidence and corrections.
import { on } from "./events.js";

const FIELDS = ".fields :is(input, select)[name]";
const corrections = () => document.querySelector(".corrections");
const named = (attribute, name) => document.querySelector(`[${attribute}="${CSS.escape(name)}"]`);
const isBeside = () => matchMedia("(min-width: 1001px)").matches;

// A field by its name, a line's first cell as in "lines.2", or another as in "lines.2:quantity".
function inputOf(place) {
  const [name, cell] = place.split(":");
  return corrections().querySelector(`[data-evidence="${CSS.escape(name)}"] [name${cell ? `=${cell}` : ""}]`);
}

function showEvidence(element, { scroll }) {
  document.querySelector(".mark.active")?.classList.remove("active");
  const mark = named("data-mark", element.dataset.evidence);
  mark?.classList.add("active");
  if (scroll && isBeside()) mark?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (element.dataset.source) document.getElementById("source").textContent = element.dataset.source;
}

export function showFirstFinding() {
  if (isBeside()) document.querySelector(".mark.flagged")?.scrollIntoView({ block: "nearest" });
}

on("mouseover", "[data-evidence]", (element) => showEvidence(element, { scroll: false }));
on("focusin", "[data-evidence]", (element) => showEvidence(element, { scroll: true }));
on("click", "[data-evidence]", (element) => showEvidence(element, { scroll: true }));
on("click", ".case:not(:has(.filling)) [data-mark], .einvoice [data-mark]", (mark) => edit(inputOf(mark.dataset.mark)));
on("click", "[data-zooms]", (button) => {
  button.closest(".viewer").classList.toggle("zoomed");
  document.querySelector(".mark.active, .mark.flagged")?.scrollIntoView({ block: "center", inline: "center" });
});

function edit(input) {
  input?.focus();
  input?.select?.();
}

function isChanged(input) {
  if (input.matches("select")) return !input.selectedOptions[0].defaultSelected;
  return input.value !== input.defaultValue;
}

const isConfirmed = (input) => document.querySelector(`[data-confirms="${input.name}"]:checked`);
const changedFields = (form) => [...form.querySelectorAll(FIELDS)].filter((input) => isChanged(input) || isConfirmed(input));
const hasChangedLines = (form) => lineChanges(form).length > 0;

export const hasEdits = () => corrections()?.querySelector(".save").hidden === false;

export function forgetEdits() {
  if (hasEdits()) corrections().querySelector(".save").hidden = true;
}

// A field that is sent counts as checked by a person, so only those that were changed or confirmed are.
export function correctionData(form) {
  const data = new FormData(form);
  const changed = changedFields(form);
  for (const input of form.querySelectorAll(`${FIELDS}, .lines input`)) {
    if (!changed.includes(input)) data.delete(input.name);
  }
  for (const [name, text] of lineChanges(form)) data.set(name, text);
  return data;
}

// Named as `decide` names them. A removed line is only hidden, so that those after it keep their positions.
function lineChanges(form) {
  return [...form.querySelectorAll(".lines tbody tr")].flatMap((row, index) => {
    const line = `lines.${index + 1}`;
    const cells = [...row.querySelectorAll("input")].filter(isChanged);
    if (row.hidden || (row.matches(".added") && !cells.length)) return [[line, ""]];
    return cells.map((input) => [`${line}.${input.name}`, input.value]);
  });
}

function noteEdits() {
  const form = corrections();
  form.querySelector(".save").hidden = !changedFields(form).length && !hasChangedLines(form);
}

on("input", ":is(.fields, .lines) :is(input, select)", (input) => {
  input.classList.toggle("changed", isChanged(input));
  noteEdits();
});
on("keydown", ".fields select", (select, event) => {
  if (event.key !== "Enter" || !hasEdits()) return;
  event.preventDefault();
  select.form.requestSubmit();
});
on("submit", ".corrections", (_, event) => {
  if (hasEdits()) return;
  event.preventDefault();
  event.stopImmediatePropagation();
});
on("click", "[data-edits]", (button) => {
  const held = button.dataset.edits.split(" ").map(inputOf);
  edit(held.find(Boolean) ?? corrections().querySelector(FIELDS));
});
on("click", "[data-untucks]", (button) => {
  corrections().classList.add("untucked");
  button.remove();
});
on("click", "[data-adds-line]", () => {
  const lines = corrections().querySelector(".lines tbody");
  lines.append(document.getElementById("new-line").content.cloneNode(true));
  edit(lines.lastElementChild.querySelector("input"));
});
on("click", "[data-removes-line]", (button) => {
  const row = button.closest("tr");
  if (row.matches(".added")) row.remove();
  else row.hidden = true;
  noteEdits();
});
on("click", "[data-discards]", () => {
  forgetEdits();
  location.reload();
});
addEventListener("beforeunload", (event) => {
  if (hasEdits()) event.preventDefault();
});

const opened = document.querySelector("main[data-invoice]");
if (opened) sessionStorage.setItem("invoice", opened.dataset.invoice);
showFirstFinding();
