// A reload keeps the question or the SQL, and asks it again unless that could spend a model's tokens.
import { on } from "./events.js";

on("submit", "#ask form:not([data-downloads])", (form) => history.replaceState(Object.fromEntries(new FormData(form)), ""));

const page = document.getElementById("ask");
for (const [name, value] of Object.entries((page && history.state) ?? {})) {
  const field = document.getElementById(name);
  field.value = value;
  if (name === "sql" || page.hasAttribute("data-asks-again")) field.form.requestSubmit();
}
