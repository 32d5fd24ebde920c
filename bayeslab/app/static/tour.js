// The presenter's keys.

const STEPS = { PageUp: -1, PageDown: 1 };
const BUTTONS = { n: ".st-key-Notes button", s: ".st-key-Sidebar button" };

/** Calls `take` with 1 or −1 for each press of the clicker, Next or Previous, unless a listener cancels `lab-clicker`. */
export function listen(take) {
  const press = (event, step) => {
    event.preventDefault();
    event.stopPropagation();
    if (document.dispatchEvent(new CustomEvent("lab-clicker", { cancelable: true, detail: { step } }))) take(step);
  };
  // A clicker sends Page Up and Page Down. They must turn the page even while a slider has the focus.
  const keyed = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const presenting = document.querySelector(".st-key-banner, html.lab-projector");
    if (STEPS[event.key] && presenting) press(event, STEPS[event.key]);
    const button = BUTTONS[event.key?.toLowerCase()];
    if (button && !event.target.matches?.("textarea, input:not([type=range], [type=checkbox])")) document.querySelector(button)?.click();
  };
  const clicked = (event) => {
    if (event.target.closest?.(".st-key-Next button:enabled")) press(event, 1);
    if (event.target.closest?.(".st-key-Previous button:enabled")) press(event, -1);
  };
  addEventListener("keydown", keyed, true);
  addEventListener("click", clicked, true);
}

// The list of stops opens at the current one.
addEventListener("click", (event) => {
  if (!event.target.closest?.(".st-key-banner .stPopover")) return;
  const watcher = new MutationObserver(() => document.querySelector(".st-key-stops button:disabled")?.scrollIntoView({ block: "center" }));
  watcher.observe(document.body, { childList: true, subtree: true });
  setTimeout(() => watcher.disconnect(), 2000);
});
