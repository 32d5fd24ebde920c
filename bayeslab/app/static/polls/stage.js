// What the hall sees of a poll. It covers the page, and only draws: `presenter.js` decides.

import { element } from "../dom.js";
import { DARK } from "../palette.js";
import { choiceBars, letter, namedBars, paragraphs, renderer, request } from "./parts.js";

const HOW = { forecast: "Give a probability.", locate: "Tap the place on your phone." };

export class Stage {
  constructor() {
    this.head = element("header");
    this.main = element("main");
    this.qr = Object.assign(element("img"), { alt: "A QR code of the link" });
    this.link = Object.assign(element("a", "poll-link"), { target: "_blank" });
    this.code = element("b", "poll-code");
    this.count = Object.assign(element("p", "poll-count"), { role: "status" });
    this.side = element("aside", "", this.qr, this.code, this.link, this.count);
    this.problem = Object.assign(element("p", "poll-problem"), { role: "alert" });
    this.tools = element("footer");
    this.root = element("dialog", "poll poll-stage", this.head, this.main, this.side, this.problem, this.tools);
    Object.assign(this.root, { ariaLabel: "Ask the class", tabIndex: -1 });
    document.body.append(this.root);
  }

  /** It stands outside Streamlit's tree, so it borrows the theme from something inside. */
  dress(like) {
    const style = getComputedStyle(like);
    if (!like.isConnected) return;
    Object.assign(this.root.style, { color: style.color, fontFamily: style.fontFamily });
    this.root.style.setProperty("--lab-paper", style.getPropertyValue("--st-background-color"));
    this.root.style.setProperty("--lab-accent", style.getPropertyValue("--st-primary-color"));
    const [red, green, blue] = style.color.match(/[\d.]+/g).map(Number);
    this.swap = red + green + blue > 382 ? DARK : {};
  }

  /** `layout` is "asking" (with the QR code at the side), "results" or "words". */
  set(layout, kicker, title, ...parts) {
    this.board?.remove();
    this.board = null;
    this.root.dataset.layout = layout;
    this.head.replaceChildren(...(kicker ? [element("p", "poll-kicker", kicker)] : []), element("h1", title.length > 120 ? "poll-long" : "", title));
    this.main.replaceChildren(...parts.filter(Boolean));
    this.main.style.fontSize = "";
    // Long options shrink until they fit, down to what a hall can still read.
    for (let size = 95; size >= 60 && this.main.scrollHeight > this.main.clientHeight + 1; size -= 5) this.main.style.fontSize = `${size}%`;
  }

  picture(source) {
    const frame = element("div", "poll-picture");
    Promise.all([renderer(), source])
      .then(([{ Board }, json]) => {
        if (!frame.isConnected) return;
        const [first, second] = json.panels;
        frame.classList.toggle("poll-square", !second && Boolean(first.layout?.yaxis.scaleanchor));
        for (const { marker } of first.data ?? []) if (marker?.size < 16) marker.size *= 1.35; // For the back row.
        return (this.board = new Board(frame, { fill: true })).show(json);
      })
      .catch((error) => (frame.textContent = error.message));
    return frame;
  }

  question({ ask, kind, options, pictured, step, steps }, address) {
    const kicker = steps ? `The finale: point ${step + 1} of ${steps}` : step ? `Round ${step + 1}: has anyone changed your mind?` : HOW[kind];
    const list = options && element("ol", "poll-options", ...options.map((option, i) => element("li", "", letter(i), element("span", "", option))));
    const picture = pictured && this.picture(request(address).then((reply) => reply.json()));
    this.set("asking", kicker, ask, picture, list);
  }

  results({ ask, state }, { title, bars, board, beside, ranking, words }) {
    const text = (lines) => lines && element("div", "poll-words", ...paragraphs(lines));
    const ranked = ranking && element("div", "poll-ranked", namedBars(ranking, this.swap), text(words));
    const kicker = state === "closed" && "The votes. The answer is still hidden.";
    this.set("results", kicker, title ?? ask, bars && choiceBars(bars), board && this.picture(structuredClone(board)), text(beside), ranked ?? text(words));
  }
}
