// Follows the checks, and replaces each part marked data-live when a new report is published.
import { latestText } from "./events.js";
import { hasEdits, showFirstFinding } from "./invoice.js";

export const STOPPED = "The review server has stopped. Each time it starts, it prints a new link.";
const IDLE_POLL_MS = 3000;
const troubles = new Map();
const pageText = latestText();
let timer;

export function showTrouble(source, message) {
  troubles.set(source, message);
  const place = document.getElementById("trouble");
  place.textContent = [...troubles.values()].filter(Boolean).join(" ");
  place.hidden = !place.textContent;
}

// While the checks run, the server holds its reply until they end.
export async function checkState(headers = {}) {
  let state = {};
  try {
    state = await (await fetch(document.body.dataset.state, { headers })).json();
    showTrouble("checks", state.error && `This page may be out of date. ${state.error}`);
    if (state.generation && state.generation !== Number(document.body.dataset.generation)) await refresh();
  } catch {
    showTrouble("checks", STOPPED);
  }
  document.getElementById("running").hidden = !state.is_running;
  clearTimeout(timer);
  timer = state.is_running ? setTimeout(checkState, 0, { Prefer: "wait" }) : setTimeout(checkState, IDLE_POLL_MS);
}

// Nothing changes under a person who is in the middle of deciding. The server refuses what is out of date.
const isDeciding = () => hasEdits() || document.querySelector("dialog[open], .corrections :is(input, select):focus");

export async function refresh() {
  if (isDeciding()) return;
  const text = await pageText(location.href);
  if (text === null || isDeciding()) return;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  if (!fresh.body.dataset.generation) return location.reload();
  const focused = document.activeElement.getAttribute("href");
  for (const part of document.querySelectorAll("[data-live]")) {
    const replacement = fresh.getElementById(part.id);
    if (part.dataset.version && part.dataset.version === replacement.dataset.version) continue;
    part.replaceWith(replacement);
    if (part.id === "case") showFirstFinding();
  }
  if (focused) document.querySelector(`[data-live] a[href="${CSS.escape(focused)}"]`)?.focus();
  document.body.dataset.generation = fresh.body.dataset.generation;
}

checkState();
