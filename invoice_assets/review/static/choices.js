// The lists of suppliers, orders and order lines that a dialog offers.
import { latestText, on } from "./events.js";

const choicesText = latestText();
let offering;

async function offer(input) {
  const { form } = input;
  const query = new URLSearchParams({ like: input.value, line: form.elements.line?.value ?? "" });
  const html = await choicesText(`${input.dataset.offers}&${query}`);
  if (html === null) return;
  const teach = form.elements.teach;
  form.querySelector(".choices").innerHTML = html;
  if (teach) form.elements.teach.checked = teach.checked;
}

on("input", "[data-offers], #pair select", ({ form }) => {
  for (const outdated of form.querySelectorAll(".choice")) outdated.inert = true;
  offering = offer(form.querySelector("[data-offers]"));
});

// A factor that was typed stays.
on("change", "[data-factor]", (choice) => (choice.form.elements.factor.defaultValue = choice.dataset.factor));

// The list on show may still be that of an earlier letter.
on("keydown", "[data-offers]", async (input, event) => {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  const awaited = offering;
  await awaited;
  const first = awaited === offering && input.form.querySelector("[type=radio]");
  if (!first) return;
  first.click();
  first.focus();
});
