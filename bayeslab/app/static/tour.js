// Conveniences for whoever is presenting.

// A clicker sends Page Up and Page Down. They must turn the page even while a slider has the focus.
addEventListener(
  "keydown",
  (event) => {
    const name = { PageUp: "Previous", PageDown: "Next" }[event.key];
    const button = name && document.querySelector(`.st-key-banner .st-key-${name} button`);
    if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    button.click();
  },
  true,
);

// The list of stops opens at the current one.
addEventListener("click", (event) => {
  if (!event.target.closest?.(".st-key-banner .stPopover")) return;
  const watcher = new MutationObserver(() => document.querySelector(".st-key-stops button:disabled")?.scrollIntoView({ block: "center" }));
  watcher.observe(document.body, { childList: true, subtree: true });
  setTimeout(() => watcher.disconnect(), 2000);
});
