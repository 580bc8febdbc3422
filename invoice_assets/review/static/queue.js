import { on } from "./events.js";
import { refresh } from "./live.js";

const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const links = () => [...document.querySelectorAll("[data-row] a")];

on("click", "[data-row]", (row, event) => {
  if (!event.target.closest("a") && getSelection().isCollapsed) row.querySelector("a").click();
});

on("keydown", "body:has(.queue):not(:has(dialog[open]))", (_, event) => {
  const step = STEPS[event.key];
  const isTyping = event.target.matches("select") || (event.target.matches("input") && event.key !== "ArrowDown");
  if (!step || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const rows = links();
  rows[Math.max(rows.indexOf(document.activeElement) + step, 0)]?.focus();
});

function search(form) {
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
  return refresh();
}

on("input", "#search", search);
on("submit", "#search", async (form, event) => {
  event.preventDefault();
  await search(form);
  links()[0]?.focus();
});

// Coming back from an invoice carries on from its row.
const lastOpened = sessionStorage.getItem("invoice");
(links().find((link) => link.dataset.invoice === lastOpened) ?? links()[0])?.focus();
