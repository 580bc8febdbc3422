// The lists of suppliers and orders that a dialog offers.
import { latestText, on } from "./events.js";

const choicesText = latestText();
let offering;

async function offer(input) {
  const { form } = input;
  const html = await choicesText(`${input.dataset.offers}&${new URLSearchParams({ like: input.value })}`);
  if (html === null) return;
  const teach = form.elements.teach;
  form.querySelector(".choices").innerHTML = html;
  if (teach) form.elements.teach.checked = teach.checked;
}

on("input", "[data-offers]", (input) => {
  input.form.querySelectorAll(".choice").forEach((outdated) => (outdated.inert = true));
  offering = offer(input);
});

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
