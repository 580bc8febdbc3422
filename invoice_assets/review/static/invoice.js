// An invoice's page: evidence, corrections, and the lists of suppliers and orders.
import { latestText, on } from "./events.js";

const FIELDS = ".fields :is(input, select)[name]";
const corrections = () => document.querySelector(".corrections");
const named = (attribute, name) => document.querySelector(`[${attribute}="${CSS.escape(name)}"]`);
const inputOf = (name) => corrections().querySelector(`[data-evidence="${CSS.escape(name)}"] :is(input, select)`);
const choicesText = latestText();

function showEvidence(element, { scroll }) {
  document.querySelector(".mark.active")?.classList.remove("active");
  const mark = named("data-mark", element.dataset.evidence);
  mark?.classList.add("active");
  if (scroll) mark?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (element.dataset.source) document.getElementById("source").textContent = element.dataset.source;
}

export function showFirstFinding() {
  const isBeside = matchMedia("(min-width: 1001px)").matches;
  if (isBeside) document.querySelector(".mark.flagged")?.scrollIntoView({ block: "nearest" });
}

on("mouseover", "[data-evidence]", (element) => showEvidence(element, { scroll: false }));
on("focusin", "[data-evidence]", (element) => showEvidence(element, { scroll: true }));
on("click", "[data-evidence]", (element) => showEvidence(element, { scroll: true }));
on("click", "[data-mark]", (mark) => edit(inputOf(mark.dataset.mark)));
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

const isConfirmed = (input) => named("data-confirms", input.name)?.checked;
const changedFields = (form) => [...form.querySelectorAll(FIELDS)].filter((input) => isChanged(input) || isConfirmed(input));
const hasChangedLines = (form) => Boolean(form.dataset.hasOtherLines) || [...form.querySelectorAll(".lines input")].some(isChanged);

export const hasEdits = () => corrections()?.querySelector(".save").hidden === false;

export function forgetEdits() {
  if (hasEdits()) corrections().querySelector(".save").hidden = true;
}

// A field that is sent counts as checked by a person, so only those that were changed or confirmed are.
export function correctionData(form) {
  const data = new FormData(form);
  const changed = changedFields(form);
  for (const input of form.querySelectorAll(FIELDS)) if (!changed.includes(input)) data.delete(input.name);
  if (hasChangedLines(form)) data.set("has_changed_lines", "yes");
  return data;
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
on("click", "[data-edits]", () => {
  const held = [...document.querySelectorAll(".hold [data-evidence]")].map((hold) => inputOf(hold.dataset.evidence));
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
  button.closest("tr").remove();
  corrections().dataset.hasOtherLines = "yes";
  noteEdits();
});
on("click", "[data-discards]", () => {
  forgetEdits();
  location.reload();
});
addEventListener("beforeunload", (event) => {
  if (hasEdits()) event.preventDefault();
});

on("input", "[data-offers]", async (input) => {
  const html = await choicesText(`${input.dataset.offers}&like=${encodeURIComponent(input.value)}`);
  if (html === null) return;
  const teach = input.form.elements.teach;
  input.form.querySelector(".choices").innerHTML = html;
  if (teach) input.form.elements.teach.checked = teach.checked;
});
on("keydown", "[data-offers]", (input, event) => {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  const first = input.form.querySelector("[type=radio]");
  first?.click();
  first?.focus();
});

const opened = document.querySelector("main[data-invoice]");
if (opened) sessionStorage.setItem("invoice", opened.dataset.invoice);
showFirstFinding();
