// A student's phone. It follows the presenter, and says "Received" only of what the server has stored.

import { element } from "../dom.js";
import { DARK } from "../palette.js";
import { action, choiceBars, letter, namedBars, remembered, renderer, request } from "./parts.js";

const { base, code } = document.body.dataset;
const main = document.querySelector("main");
const problem = document.querySelector(".poll-problem");
const status = Object.assign(element("p", "poll-status"), { role: "status" });
const random = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(16).padStart(8, "0")).join("");
const headers = { "Lab-Phone": remembered("bayeslab phone") ?? remembered("bayeslab phone", random()) };
const call = (name, options) => request(`${base}/lab-poll/${code}/${name}`, { headers, ...options });
const pause = () => new Promise((resolve) => setTimeout(resolve, 1000 + 2000 * Math.random()));
const percent = (p) => `${Math.round(100 * p)}%`;
let view, board, unsent, sending;

function tell(words, mood = "") {
  status.textContent = words;
  status.dataset.mood = mood;
}

function tellStored() {
  const { mine, kind, state, options } = view;
  if (mine === null) return tell(state !== "open" ? "The question closed before you answered." : HINTS[kind]);
  const words = options ? letter(mine).textContent : kind === "locate" ? "your point" : percent(mine);
  tell(`✓ Received: ${words}. ${state === "open" ? "You can still change it." : "The question has closed."}`, "good");
}

/** One answer is on its way at a time, and the newest goes next, so that they cannot overtake each other. */
async function send(value) {
  unsent = { round: view.round, value };
  tell("Sending…");
  if (sending) return;
  sending = true;
  while (unsent) {
    const sent = unsent;
    try {
      const { mine } = await (await call("answer", { body: JSON.stringify(sent), patience: 8000 })).json();
      if (sent.round === view.round) view.mine = mine;
      if (sent === unsent) tellStored();
    } catch (error) {
      const again = !error.status || error.status === 503;
      if (sent === unsent) tell(again ? "Not received yet. Trying again…" : error.message, "bad");
      if (again) {
        await pause();
        continue;
      }
    }
    if (sent === unsent) unsent = null;
  }
  sending = false;
}

function choose() {
  return view.options.map((option, i) => {
    const radio = Object.assign(element("input"), { type: "radio", name: "option", checked: view.mine === i, onchange: () => send(i) });
    return element("label", "", radio, letter(i), element("span", "", option));
  });
}

function forecast() {
  const slider = Object.assign(element("input"), { type: "range", min: 0, max: 100, ariaLabel: "Your forecast, in percent" });
  const number = element("b", "poll-number");
  const showValue = () => (number.textContent = `${slider.value}%`);
  const commit = () => (showValue(), send(slider.value / 100));
  const step = (label, by) => Object.assign(action(label, () => (slider.stepUp(by), commit())), { ariaLabel: by > 0 ? "One more" : "One less" });
  Object.assign(slider, { value: Math.round(100 * (view.mine ?? 0.5)), oninput: showValue, onchange: commit });
  showValue();
  const ends = view.classes?.map((name) => `surely ${name}`) ?? ["0%", "100%"];
  const row = element("div", "poll-row", step("−", -1), number, step("+", 1), action("Send", commit, true));
  return [slider, element("div", "poll-ends", ...ends.map((end) => element("span", "", end))), row];
}

const INPUTS = { choose, forecast, finale: forecast, locate: () => [] };
const HINTS = { choose: "Tap your answer.", locate: "Tap the picture.", forecast: "Slide to your forecast.", finale: "Slide to your forecast. Being sure and wrong is costly." };

/** The student's own point is one more trace, which a tap moves while the question is open. */
async function draw(frame, shown) {
  while (shown === view) {
    try {
      const [{ Board, Live }, json] = await Promise.all([renderer(), call("picture").then((reply) => reply.json())]);
      if (shown !== view) return;
      frame.replaceChildren();
      board = new Board(frame);
      if (view.kind === "locate") {
        const [{ data, layout }] = json.panels;
        const [x, y] = view.mine ?? [null, null];
        const marker = { symbol: "star", size: 24, color: "#3d8b1f", line: { color: "#fffffe", width: 1.5 } };
        data.push({ type: "scatter", mode: "markers", x: [x], y: [y], name: "You", showlegend: true, marker, meta: { handle: 0 } });
        if (view.state === "open") {
          layout.meta.touch = { handles: [{ place: ["x", "y"] }] };
          new Live(board, { commit: ({ x, y }) => send([Number(x), Number(y)]) });
        }
      }
      return await board.show(json);
    } catch (error) {
      frame.textContent = `${error.message} Trying again…`;
      await pause();
    }
  }
}

function results({ headline, good, words, bars, scale, ranking, sheet, why }, picture) {
  const swap = matchMedia("(prefers-color-scheme: dark)").matches ? DARK : {};
  const top = element("div", "poll-verdict", element("h2", "", headline ?? "You did not answer this one"), element("p", "", words ?? ""));
  top.dataset.mood = { true: "good", false: "bad" }[good] ?? "";
  const row = (tag) => (cells) => element("tr", "", ...cells.map((text) => element(tag, "", text)));
  return [
    top,
    picture,
    bars && choiceBars(bars, view.mine),
    (scale ?? ranking) && namedBars(scale ?? ranking, swap),
    sheet && element("table", "", row("th")(sheet.head), ...sheet.rows.map(row("td"))),
    why && element("p", "", why),
    element("p", "poll-quiet", "Keep this page open. The next question will appear here."),
  ];
}

function show(next) {
  [view, unsent] = [next, null];
  board?.remove();
  board = null;
  main.dataset.version = view.version;
  if (!view.round) {
    const words = "Questions will appear here. You need no account, and no name is stored.";
    return main.replaceChildren(element("h1", "", "You are in"), element("p", "poll-quiet", words));
  }
  const { kind, state, step, steps, verdict } = view;
  const pictured = view.pictured && (!verdict || kind === "locate");
  const picture = pictured && element("div", "poll-picture", "Loading the picture…");
  const over = steps && verdict;
  const kicker = over ? "" : steps ? `The finale: point ${step + 1} of ${steps}` : step ? `Round ${step + 1}` : "";
  const inputs = Object.assign(element("fieldset", "", ...INPUTS[kind]()), { disabled: state !== "open", ariaLabel: view.ask });
  const heading = [kicker && element("p", "poll-kicker", kicker), element("h1", "", over ? "The finale" : view.ask)];
  main.replaceChildren(...[...heading, ...(verdict ? results(verdict, picture) : [picture, inputs, status])].filter(Boolean));
  tellStored();
  scrollTo(0, 0);
  if (picture) draw(picture, view);
}

function askForCode() {
  const box = Object.assign(element("input", "poll-code"), { required: true, maxLength: 12, autocapitalize: "characters", autocomplete: "off", spellcheck: false, ariaLabel: "Code" });
  const form = element("form", "", element("h1", "", "Type the code on the screen"), box, element("button", "poll-button poll-primary", "Join"));
  form.onsubmit = (event) => {
    event.preventDefault();
    location.href = `${base}/join/${box.value.replace(/[^a-z0-9]/gi, "")}`;
  };
  main.replaceChildren(form);
}

/** The server holds each request until there is news. A phone that wakes up asks afresh. */
async function follow() {
  let waking;
  for (const type of ["visibilitychange", "online"]) addEventListener(type, () => document.hidden || waking.abort());
  for (;;) {
    const control = (waking = new AbortController());
    try {
      const reply = await call(view && !problem.textContent ? `phone?seen=${view.version}` : "phone", { control });
      const next = reply.status === 200 && (await reply.json());
      problem.textContent = "";
      if (next && next.version !== view?.version) show(next);
    } catch (error) {
      if (error.status === 404) {
        [problem.textContent, view] = [error.message, {}];
        return askForCode();
      }
      if (!control.signal.aborted) {
        problem.textContent = `${error.message} Trying again…`;
        await pause();
      }
    }
  }
}

(code ? follow : askForCode)();
