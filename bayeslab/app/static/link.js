// The "Copy link" and "Copy embed" buttons.

import { button, element } from "./dom.js";
import { embedCode } from "./share.js";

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

const NO_EMBED = "This view cannot be embedded: it is a study, or its data do not fit in a link.";

/** `text` gives what to copy, or null if there is nothing. */
function copier(label, text) {
  const control = button(label, async () => {
    if (!text()) return alert(NO_EMBED);
    if (await copy(text())) control.textContent = "Copied ✓";
    else prompt("Copy this:", text());
    setTimeout(() => (control.textContent = label), 1500);
  });
  control.classList.add("lab-copy");
  return control;
}

export default function ({ parentElement }) {
  if (parentElement.querySelector(".lab-copy")) return;
  parentElement.append(element("div", "lab-copiers", copier("Copy link", () => location.href), copier("Copy embed", embedCode)));
}
