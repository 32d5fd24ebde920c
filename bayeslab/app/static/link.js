// The "Copy link" button.

import { button } from "./dom.js";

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

export default function ({ parentElement }) {
  if (parentElement.querySelector(".lab-copy")) return;
  const control = button("Copy link", async () => {
    if (await copy(location.href)) control.textContent = "Copied ✓";
    else prompt("Copy this link:", location.href);
    setTimeout(() => (control.textContent = "Copy link"), 1500);
  });
  control.classList.add("lab-copy");
  parentElement.append(control);
}
