// Buttons, fields, dialogs, menus and tabs.

import { bar, byId, fill, h, href, spring } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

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
 * It ignores clicks until its action has ended, and reports a failure.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Record<string, unknown>} attributes
 */
export function button(label, action, attributes = {}) {
  let isBusy = false;
  const onclick = async () => {
    if (!isBusy) {
      isBusy = true;
      try {
        await action();
      } catch (error) {
        toast(messageOf(error), true);
      }
      isBusy = false;
    }
  };
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** @param {string} text */
export function copyable(text) {
  const code = h("code", {}, text);
  const copy = async () => {
    // The clipboard exists only on localhost and under HTTPS.
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(text);
      toast("Copied.");
    } else {
      getSelection()?.selectAllChildren(code);
    }
  };
  return h(
    "span",
    {},
    code,
    " ",
    button("Copy", copy, { class: "quiet", "aria-label": `Copy ${text}` }),
  );
}

let fieldCount = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  control.id = `field-${++fieldCount}`;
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
 * @param {import("./view.js").View} view
 * @param {string} name
 * @param {string} label
 * @param {() => unknown} changed
 * @param {"input" | "change"} event
 */
export function filterBox(view, name, label, changed, event = "input") {
  const box = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    value: view.get(name),
  });
  box.addEventListener(event, () => {
    view.set({ [name]: box.value, page: "" });
    changed();
  });
  return box;
}

/**
 * Opens a form. It stays open, with the cause shown, if `submit` fails.
 * @param {{title: string, verb: string, isDangerous?: boolean, submit: () => Promise<unknown>}} form
 * @param {...Child} children
 */
export function dialog({ title, verb, isDangerous, submit }, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const accept = h("button", { class: isDangerous ? "danger" : "primary" }, verb);
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() });

  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    accept.disabled = true;
    try {
      await submit();
      element.close();
    } catch (error) {
      fill(problem, messageOf(error));
    }
    accept.disabled = false;
  };
  fill(
    element,
    h(
      "form",
      { onsubmit },
      h("h2", {}, title),
      ...children,
      problem,
      bar(
        spring(),
        button("Cancel", () => element.close()),
        accept,
      ),
    ),
  );
  document.body.append(element);
  element.showModal();
}

/**
 * Asks before doing what cannot be undone.
 * @param {string} title
 * @param {string} consequence
 * @param {string} verb
 * @param {() => Promise<unknown>} submit
 */
export function confirmThen(title, consequence, verb, submit) {
  dialog({ title, verb, submit, isDangerous: true }, h("p", {}, consequence));
}

/**
 * @param {string} label
 * @param {Record<string, () => unknown>} actions
 */
export function menu(label, actions) {
  const list = h("div", { class: "menu", popover: "auto" });
  const items = Object.entries(actions).map(([name, action]) =>
    button(name, () => {
      list.hidePopover();
      return action();
    }),
  );
  const opener = button(
    "⋯",
    () => {
      list.showPopover();
      const place = opener.getBoundingClientRect();
      list.style.top = `${Math.min(place.bottom, innerHeight - list.offsetHeight - 8)}px`;
      list.style.left = `${Math.max(place.right - list.offsetWidth, 8)}px`;
      items[0].focus();
    },
    { class: "quiet", "aria-label": label, "aria-haspopup": "true" },
  );

  list.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      items.at((items.findIndex((item) => item === event.target) + step) % items.length)?.focus();
    }
  });
  fill(list, items);
  return [opener, list];
}

/**
 * @param {string[]} base
 * @param {Record<string, string>} titles
 * @param {string} current
 */
export function tabs(base, titles, current) {
  return h(
    "nav",
    { class: "tabs", "aria-label": "Sections" },
    Object.entries(titles).map(([name, title]) =>
      h("a", { href: href([...base, name]), "aria-current": name === current && "page" }, title),
    ),
  );
}

/**
 * @param {string} name
 * @param {BlobPart[]} parts
 */
export function download(name, parts) {
  const url = URL.createObjectURL(new Blob(parts));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}
