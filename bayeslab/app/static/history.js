// Streamlit adds a history entry whenever the link changes, and changes the query before the path.
// Back should undo a page, a stop or a data set, not a slider, and find the link as it was when the visitor acted.
const push = history.pushState.bind(history);
let actedOn = null;
for (const type of ["pointerdown", "keydown", "click"]) addEventListener(type, () => (actedOn = new URL(location.href)), true);
addEventListener("popstate", () => (actedOn = null));
history.pushState = (state, unused, url) => {
  const to = new URL(url, location.href);
  const changed = (key) => to.searchParams.has(key) && to.searchParams.get(key) !== actedOn.searchParams.get(key);
  const elsewhere = actedOn && (to.pathname !== actedOn.pathname || changed("stop") || changed("dataset"));
  history.replaceState(state, unused, elsewhere ? actedOn : url);
  if (!elsewhere) return;
  actedOn = null;
  push(state, unused, url);
};
