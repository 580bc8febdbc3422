// Any element with data-key is pressed by that key, so a page declares its own shortcuts.
import { on } from "./events.js";
import "./forms.js";
import "./invoice.js";
import "./live.js";
import "./queue.js";

const TYPING = "input:not([type=checkbox], [type=radio]), select, textarea";

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches(TYPING)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.select();
  else target.click();
});

on("click", "[data-opens]", (button) => {
  const dialog = document.getElementById(button.dataset.opens);
  dialog.showModal();
  const input = dialog.querySelector("input:not([type=hidden])");
  input?.select();
  input?.dispatchEvent(new Event("input", { bubbles: true }));
});
on("click", "[data-closes]", (button) => button.closest("dialog").close());
on("click", "[data-dismisses]", (button) => button.closest(".toast").remove());

on("click", "[data-asks]", (button) => {
  const question = document.getElementById("question");
  question.value = button.textContent;
  question.focus();
  question.form.requestSubmit();
});
on("keydown", "textarea", (area, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
});
