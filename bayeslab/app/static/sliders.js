// Streamlit's sliders, watched while they are held. Streamlit itself hears of them only when they are let go.
// This rests on their markup: `aria-valuetext` follows a drag, and the value is sent when a pointer leaves the thumb.

const STEPS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };
const KEY_POINTER = 7777;

function settingOf(input, known) {
  for (let node = input; node; node = node.parentElement) {
    const key = [...node.classList].map((name) => name.match(/^st-key-(.+?)(--.*)?$/)?.[1]).find(known);
    if (key) return key;
  }
}

const valueOf = (input) => String(Number(input.ariaValueText.replaceAll(",", "").replace("−", "-")));

/** `hand` has `known(key)`, `move(key, text)` and `release()`. */
export function watchSliders(hand) {
  let held = null;
  const report = () => {
    const text = held && valueOf(held.input);
    if (!held?.key || text === held.text || text === "NaN") return;
    held.text = text;
    hand.move(held.key, text);
  };
  const watcher = new MutationObserver(report);

  function letGo(which) {
    if (!held || held !== which) return;
    report();
    watcher.disconnect();
    held = null;
    hand.release();
  }

  function take(event, keyed) {
    const input = event.target.closest?.(".stSlider")?.querySelector("input[type=range]:enabled");
    if (!input || (held?.input === input && held.keyed && keyed)) return input;
    letGo(held);
    held = { input, keyed, key: settingOf(input, hand.known), text: valueOf(input) };
    watcher.observe(input, { attributeFilter: ["aria-valuetext"] });
    return input;
  }

  // Streamlit would send every step of a held key. An `input` event moves the thumb and sends nothing.
  function step(event) {
    if (!STEPS[event.key] || event.altKey || event.ctrlKey || event.metaKey || !event.target.matches?.(".stSlider input[type=range]")) return;
    event.preventDefault();
    event.stopPropagation();
    const input = take(event, true);
    input.stepUp(STEPS[event.key] * (event.shiftKey ? 10 : 1));
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function send() {
    if (!held?.keyed) return;
    const { input } = held;
    letGo(held);
    for (const type of ["pointerdown", "pointerup"]) input.dispatchEvent(new PointerEvent(type, { bubbles: true, pointerId: KEY_POINTER, pointerType: "mouse" }));
  }

  const on = (type, listener) => addEventListener(type, (event) => event.pointerId === KEY_POINTER || listener(event), true);
  on("pointerdown", (event) => {
    send();
    take(event, false);
  });
  for (const type of ["pointerup", "pointercancel"]) on(type, () => held && setTimeout(letGo, 0, held)); // After React has drawn the last value.
  on("keydown", step);
  on("keyup", (event) => STEPS[event.key] && send());
  on("blur", () => setTimeout(send));
}
