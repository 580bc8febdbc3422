// Fills the field that had the focus last: from words on the document, or with a value that is offered.
import { on } from "./events.js";

const FILLABLE = ":is(.fields, .lines) input[name]";
const SLACK_PX = 2;
const filling = () => document.querySelector(".filling");
const bar = () => document.getElementById("picking");
const wordsByPage = new WeakMap();
let drag;

function say(message, values = []) {
  bar().querySelector("span").textContent = message;
  bar().querySelector(".buttons").replaceChildren(
    ...values.map(([value, label]) => Object.assign(document.createElement("button"), { value, textContent: label })),
  );
}

function aimAt(input) {
  filling()?.classList.remove("filling");
  input?.classList.add("filling");
  if (input && bar()) say(`Click or drag on the document to fill “${input.ariaLabel ?? input.labels[0].textContent}”.`);
}

function fill(input, value) {
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  input.focus();
  input.scrollIntoView({ block: "nearest" });
}

on("focusin", ":is(.fields, .lines) :is(input, select)", (input) => aimAt(input.matches(FILLABLE) ? input : null));
on("keydown", "body:not(:has(dialog[open]))", (_, event) => event.key === "Escape" && aimAt(null));
on("click", "[data-stops-picking]", () => aimAt(null));
on("click", "#picking [value]", (button) => fill(filling(), button.value));
on("click", ".runners-up [value]", (button) => fill(button.closest(".field").querySelector("[name]"), button.value));

const json = async (address) => (await fetch(address)).json().catch(() => ({}));

// A page's words are fetched once the pointer is on it with a field to fill.
function wordsOf(page) {
  if (!wordsByPage.has(page)) wordsByPage.set(page, drawWords(page));
  return wordsByPage.get(page);
}

async function drawWords(page) {
  const { boxes = [], error } = await json(page.dataset.words).catch(() => ({}));
  if (!boxes.length) {
    wordsByPage.delete(page);
    say(error ?? "No words of this page are at hand. Type the value.");
  }
  return boxes.map(([left, top, right, bottom]) => {
    const word = page.appendChild(document.createElement("span"));
    word.className = "word";
    word.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
    return word;
  });
}

// Those that the rectangle between two events touches or, for a click, the one nearest to it.
function touched(words, from, to) {
  const [left, right] = [from.clientX, to.clientX].sort((one, other) => one - other);
  const [top, bottom] = [from.clientY, to.clientY].sort((one, other) => one - other);
  const gap = (word) => {
    const box = word.getBoundingClientRect();
    return Math.max(box.left - right, left - box.right, box.top - bottom, top - box.bottom);
  };
  if (right - left + bottom - top > 2 * SLACK_PX) return words.filter((word) => gap(word) < 0);
  return words.filter((word) => gap(word) <= SLACK_PX).sort((one, other) => gap(one) - gap(other)).slice(0, 1);
}

const PAGE = ".case:has(.filling) [data-words]";
on("pointerover", PAGE, wordsOf);
on("mousedown", PAGE, (page, event) => {
  if (event.button) return;
  event.preventDefault(); // the field keeps the focus
  drag = { page, from: event };
});
on("mousemove", "body", async (_, event) => {
  const current = drag;
  const words = current && (await wordsOf(current.page));
  if (!words || current !== drag) return;
  const picked = touched(words, current.from, event);
  for (const word of words) word.classList.toggle("picked", picked.includes(word));
});
document.addEventListener("mouseup", async (event) => {
  const [current, input] = [drag, filling()];
  drag = null;
  if (!current || !input) return;
  const words = await wordsOf(current.page);
  for (const word of words) word.classList.remove("picked");
  const picked = touched(words, current.from, event).map((word) => words.indexOf(word));
  if (!picked.length) return;
  const query = new URLSearchParams({ field: input.name, words: picked, currency: input.form.elements.currency.value });
  const { values = [], error } = await json(`${current.page.dataset.words}&${query}`);
  if (input !== filling()) return;
  if (values.length !== 1) return say(error ?? "Which is meant?", values);
  aimAt(input);
  fill(input, values[0][0]);
});
