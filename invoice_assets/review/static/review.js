import { on } from "./events.js";
import "./choices.js";
import "./forms.js";
import "./invoice.js";
import "./live.js";
import "./picking.js";
import "./ask.js";
import "./queue.js";
import "./uploads.js";
import "./keys.js"; // last, as it takes the keys that the others leave

on("click", "[data-opens]", (button) => {
  const dialog = document.getElementById(button.dataset.opens);
  dialog.showModal();
  if (button.dataset.line) dialog.querySelector("[name=line]").value = button.dataset.line;
  const input = dialog.querySelector("input:not([type=hidden])");
  input?.focus();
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
