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
