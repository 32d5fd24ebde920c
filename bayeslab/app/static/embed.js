// The page of an embed: a live board, its controls, and a link to the full app.

import { Board } from "./board.js";
import { controls } from "./controls.js";
import { canonical, Live, served } from "./live.js";

const SMALLEST_TYPE = 10.5;
const MOST_POINTS_IN_A_LINK = 200;
const { address, app, link, described, keys, screen, notes } = JSON.parse(document.getElementById("embed").textContent);
const [main, full] = [document.querySelector("main"), document.querySelector("footer a")];

/** A link cannot hold a long list of points. */
function shortLink(standIn) {
  const entries = Object.entries(live.link).map(([key, text]) => [key, text.split("~").length > MOST_POINTS_IN_A_LINK ? standIn : text]);
  return canonical(Object.fromEntries(entries.filter(([, text]) => text !== null)));
}

/** Another data set has other defaults, and a choice can turn a control off. Only the server knows which. */
async function describe() {
  const { link: asked } = live;
  const reply = await fetch(`?${shortLink("")}&controls=${keys}`, { headers: { Accept: "application/json" } }).catch(() => null);
  const answer = reply?.ok && (await reply.json());
  if (!answer || asked !== live.link) return;
  live.described = answer.described;
  live.dispatchEvent(new Event("change"));
}

function commit(changes) {
  full.href = `${app}?${shortLink(null)}&${canonical(screen)}`;
  if (keys.length && Object.keys(changes).some((key) => live.described[key]?.kind !== "slider")) describe();
}

/** A board with many panels or a long table gets smaller type, until it needs no scrolling. */
async function fit() {
  let size = parseFloat(getComputedStyle(main).fontSize);
  while (!board.narrow && !board.holding && main.scrollHeight > main.clientHeight && size > SMALLEST_TYPE) {
    main.style.fontSize = `${(size -= 1)}px`;
    await board.refresh();
  }
}

const board = new Board(main, { fill: true });
const live = new Live(board, { link, described, source: served(address), commit });
main.before(controls(live, keys));
if (notes.length) full.before(Object.assign(document.createElement("span"), { className: "lab-warning", textContent: notes.join(" ") }));
live.open({ stop: screen.stop }).then(fit);
