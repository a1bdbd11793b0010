// Buttons, fields and toasts.

import { byId, h } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("../view.js").View} View */

const TYPING_PAUSE_MS = 400;

let idCount = 0;

/**
 * @param {string} text
 * @param {boolean} isProblem
 */
export function toast(text, isProblem = false) {
  const element = h("p", { class: isProblem && "problem" }, text);
  byId("toasts").append(element);
  setTimeout(() => element.remove(), isProblem ? 10000 : 4000);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * It reports a failure, and ignores clicks until its action has ended and while it is
 * `ariaDisabled`, which unlike `disabled` keeps the focus.
 * @param {Child} label
 * @param {(clicked: HTMLElement) => unknown} action
 * @param {Record<string, unknown>} attributes
 */
export function button(label, action, attributes = {}) {
  let isBusy = false;
  /** @param {Event} event */
  const onclick = async (event) => {
    const clicked = /** @type {HTMLElement} */ (event.currentTarget);
    if (!isBusy && clicked.ariaDisabled !== "true") {
      isBusy = true;
      try {
        await action(clicked);
      } catch (error) {
        toast(messageOf(error), true);
      }
      isBusy = false;
    }
  };
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * @param {string} text
 * @param {string} name What it is, for those who cannot see where the button stands.
 */
export function copyButton(text, name) {
  /** @param {HTMLElement} clicked */
  const copy = async (clicked) => {
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(text);
    } else {
      // That clipboard exists only on localhost and under HTTPS.
      const box = h("textarea", {}, text);
      clicked.after(box);
      box.select();
      document.execCommand("copy");
      box.remove();
      clicked.focus();
    }
    toast("Copied.");
  };
  return button("Copy", copy, { class: "small", "aria-label": `Copy ${name}` });
}

/** @param {string} text */
export function copyable(text) {
  return h("span", { class: "copyable" }, h("code", {}, text), copyButton(text, text));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  control.id = `field-${++idCount}`;
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    hint && h("small", {}, hint),
  );
}

/**
 * @param {string[] | Record<string, string>} options Values, or values with their labels.
 * @param {string} chosen
 * @param {Record<string, unknown>} attributes
 */
export function select(options, chosen, attributes = {}) {
  const entries = Array.isArray(options)
    ? options.map((value) => [value, value])
    : Object.entries(options);
  entries.sort(([a], [b]) => Number(b === "") - Number(a === ""));
  return h(
    "select",
    attributes,
    entries.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/**
 * A box whose text is the view's filter of that name.
 * @param {View} view
 * @param {string} name
 * @param {string} label
 * @param {() => unknown} changed
 * @param {boolean} isCostly If so, it waits for Enter or for a pause in the typing.
 */
export function filterBox(view, name, label, changed, isCostly = false) {
  let timer = 0;
  const apply = () => {
    clearTimeout(timer);
    if (!view.signal.aborted) {
      view.set({ [name]: box.value, page: "" });
      changed();
    }
  };
  const postpone = () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE_MS);
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key === "Enter") {
      event.preventDefault(); // It would submit a form around it.
      apply();
    }
  };
  const box = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    value: view.get(name),
    oninput: isCostly ? postpone : apply,
    onkeydown,
  });
  return box;
}

/**
 * Gives a text box a list of values to pick from. Put the result on the page.
 * @param {HTMLElement} box
 * @param {string[]} values
 */
export function suggestions(box, values) {
  const id = `suggestions-${++idCount}`;
  box.setAttribute("list", id);
  return h(
    "datalist",
    { id },
    values.map((value) => h("option", { value })),
  );
}
