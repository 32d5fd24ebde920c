// The "Copy link" button. It is on every page before the board is, so it also prepares the page.

import { button, loadPlotly, loadStyles } from "./dom.js";

// Streamlit adds a history entry whenever the link changes, and changes the query before the path.
// Back should undo a page or a stop, not a slider, and should return to the link as it was when the visitor acted.
const push = history.pushState.bind(history);
let actedOn = null;
for (const type of ["pointerdown", "keydown", "click"]) addEventListener(type, () => (actedOn = new URL(location.href)), true);
addEventListener("popstate", () => (actedOn = null));
history.pushState = (state, unused, url) => {
  const to = new URL(url, location.href);
  const stop = to.searchParams.get("stop");
  const elsewhere = actedOn && (to.pathname !== actedOn.pathname || (stop && stop !== actedOn.searchParams.get("stop")));
  history.replaceState(state, unused, elsewhere ? actedOn : url);
  if (!elsewhere) return;
  actedOn = null;
  push(state, unused, url);
};

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // There is no clipboard API over plain HTTP, which is how many classrooms are served.
    const box = Object.assign(document.createElement("textarea"), { value: text });
    document.body.append(box);
    box.select();
    const copied = document.execCommand("copy");
    box.remove();
    return copied;
  }
}

export default function ({ parentElement, data }) {
  loadStyles();
  loadPlotly().catch(() => {}); // The board reports it.
  document.documentElement.classList.toggle("lab-projector", new TextDecoder().decode(data) === "projector");
  if (parentElement.querySelector(".lab-copy")) return;
  const control = button("Copy link", async () => {
    if (await copy(location.href)) control.textContent = "Copied ✓";
    else prompt("Copy this link:", location.href);
    setTimeout(() => (control.textContent = "Copy link"), 1500);
  });
  control.classList.add("lab-copy");
  parentElement.append(control);
}
