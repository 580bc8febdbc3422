// Forms are sent in the background, so that a refusal loses nothing that was typed.
import { on } from "./events.js";
import { correctionData, forgetEdits, hasEdits } from "./invoice.js";
import { STOPPED, checkState, showTrouble } from "./live.js";

on("submit", "form[method=post]:not([data-downloads])", async (form, event) => {
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return form.toggleAttribute("data-is-wanted-again", true);
  const isCorrection = form.matches(".corrections");
  if (!isCorrection && hasEdits()) return showError(form, "Save or discard your corrections first.");
  form.setAttribute("aria-busy", "true");
  const data = isCorrection ? correctionData(form) : new FormData(form);
  showError(form, null);
  const reply = await send(form, data);
  if (reply.location) {
    forgetEdits();
    return location.assign(reply.location);
  }
  form.removeAttribute("aria-busy");
  // The answer to one question must not stand under the next.
  const isOutdated = form.hasAttribute("data-is-wanted-again") && reply.html && encoded(new FormData(form)) !== encoded(data);
  form.removeAttribute("data-is-wanted-again");
  if (isOutdated) return form.requestSubmit();
  if (reply.error) showError(form, reply.error);
  if (reply.is_stale) offer(form, "look-again");
  if (reply.confirmation) {
    const label = offer(form, "confirmation");
    label.append(reply.answer);
    label.control.value = reply.confirmation;
  }
  if (reply.html) showAnswer(reply.html, form.contains(document.getElementById("sql")));
  checkState();
});

// Enter held down must not confirm a dialog as soon as it opens.
on("keydown", "form", (_, event) => {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
});

const encoded = (data) => String(new URLSearchParams(data));

async function send(form, data) {
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(data) });
    return await response.json();
  } catch {
    return { error: STOPPED };
  }
}

function showError(form, message) {
  const place = form.querySelector("[data-error]");
  if (!place) return showTrouble("form", message);
  place.textContent = message;
  place.hidden = !message;
}

// It takes no focus, so that nothing that is still being typed can press it.
function offer(form, template) {
  const control = document.getElementById(template).content.firstElementChild.cloneNode(true);
  return form.querySelector("[data-error]").appendChild(control);
}

function showAnswer(html, isFromSql) {
  document.getElementById("answer").innerHTML = html;
  if (!isFromSql) return;
  document.getElementById("question").value = "";
  document.getElementById("sql").focus();
}
