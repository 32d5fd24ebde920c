// Light controls for a live board, on a page without Streamlit.

import { element } from "./dom.js";

const shown = (text) => Number(text).toLocaleString("en", { maximumSignificantDigits: 10 }).replace("-", "−");

/** Each kind makes its input, and a function that shows a value in it. */
function slider(live, key, output) {
  const input = Object.assign(element("input", ""), { type: "range", min: 0, step: 1 });
  const values = () => live.described[key].values;
  let keyed = false;
  input.oninput = () => live.move({ [key]: values()[input.valueAsNumber] });
  input.onchange = () => keyed || live.release();
  input.onkeydown = () => void (keyed = true);
  input.onkeyup = input.onblur = input.onpointerup = input.ontouchend = () => {
    keyed = false;
    live.release();
  };
  const show = (text) => {
    const distances = values().map((each) => Math.abs(each - text));
    Object.assign(input, { max: values().length - 1, value: distances.indexOf(Math.min(...distances)) });
    output.textContent = input.ariaValueText = shown(text);
  };
  return [input, show];
}

function choice(live, key) {
  const { options, values = Object.keys(options) } = live.described[key];
  const input = element("select", "lab-button", ...values.map((value) => new Option(options[value], value)));
  input.onchange = () => live.set({ [key]: input.value });
  return [input, (text) => (input.value = text)];
}

function toggle(live, key) {
  const input = Object.assign(element("input", ""), { type: "checkbox", onchange: () => live.set({ [key]: String(input.checked) }) });
  return [input, (text) => (input.checked = text === "true")];
}

function counter(live, key) {
  const { low, high } = live.described[key];
  const input = Object.assign(element("input", "lab-button"), { type: "number", min: low, max: high, required: true });
  input.onchange = () => input.reportValidity() && live.set({ [key]: String(input.valueAsNumber) });
  return [input, (text) => (input.value = text)];
}

/** A row of controls for these keys of `live.described`. One that has `values` offers only those. */
export function controls(live, keys) {
  const fields = keys.map((key) => {
    const { kind, label, values } = live.described[key];
    const make = { choice, switch: toggle }[kind] ?? (values ? slider : counter);
    const output = element("b", "");
    const [input, show] = make(live, key, output);
    Object.assign(input, { name: key, ariaLabel: label });
    const field = element("label", `lab-field lab-${make === slider ? "slider" : kind}`, element("span", "", element("span", "", label), output), input);
    const update = () => {
      const { value, off, help } = live.described[key];
      show(live.link[key] ?? value);
      input.disabled = Boolean(off);
      field.title = off || help || "";
    };
    live.addEventListener("change", update);
    update();
    return field;
  });
  return element("div", "lab-controls", ...fields);
}
