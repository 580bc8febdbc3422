// Files that are dropped anywhere on the page, or chosen with the button, go into the inbox one at a time.
import { on } from "./events.js";
import { STOPPED, checkState, showTrouble } from "./live.js";

const button = document.getElementById("add-files");
const chooser = document.getElementById("chosen-files");
const target = document.getElementById("drop-target");
const label = button.textContent;
let sending = Promise.resolve();
// Chromium offers a picture that is dragged within the page as a file.
let isOwnDrag = false;

async function ask(query, options) {
  const response = await fetch(button.dataset.address + query, options).catch(() => Promise.reject(new Error(STOPPED)));
  const reply = await response.json().catch(() => ({ error: response.statusText }));
  if (reply.error) throw new Error(reply.error);
  if (reply.html) document.getElementById("uploads").outerHTML = reply.html;
  return reply;
}

const isReadable = (file) => file.slice(0, 1).arrayBuffer().then(() => true, () => false);

async function send(files) {
  let done = 0;
  showTrouble("uploads", null);
  try {
    const { largest_bytes } = await ask("");
    for (const file of files) {
      button.textContent = `Adding ${done + 1} of ${files.length}…`;
      const body = file.size <= largest_bytes && (await isReadable(file)) ? file : null;
      await ask(`?${new URLSearchParams({ name: file.name, size: file.size })}`, { method: "POST", body });
      done += 1;
    }
  } catch (error) {
    showTrouble("uploads", `${files[done].name} and any files after it were not added. ${error.message}`);
  }
  button.textContent = label;
  checkState();
}

function add([...files]) {
  if (files.length) sending = sending.then(() => send(files));
}

button.addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  add(chooser.files);
  chooser.value = "";
});
on("click", "#dismiss-uploads", () => ask("", { method: "DELETE" }).catch((error) => showTrouble("uploads", error.message)));

addEventListener("dragstart", () => (isOwnDrag = true));
addEventListener("dragend", () => (isOwnDrag = false));
for (const type of ["dragenter", "dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (isOwnDrag || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    target.hidden = type === "drop" || (type === "dragleave" && !event.relatedTarget);
    if (type === "drop") add(event.dataTransfer.files);
  });
}
// A drag that is cancelled may end with no event of its own.
addEventListener("pointermove", () => (target.hidden = true));
// Leaving would drop the files that are still to be sent.
addEventListener("beforeunload", (event) => button.textContent === label || event.preventDefault());
