// What opens over a page: forms, questions and menus.

import { byId, fill, h } from "./dom.js";
import { bar, problemLine, spring } from "./layout.js";
import { button, messageOf } from "./widgets.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * Opens a form. It stays open, with the cause shown, if `submit` fails.
 * @param {{title: string, verb: string, isDangerous?: boolean, submit: () => Promise<unknown>}} form
 * @param {...Child} children
 */
export function dialog({ title, verb, isDangerous, submit }, ...children) {
  const problem = problemLine();
  const accept = h("button", { class: isDangerous ? "danger" : "primary" }, verb);
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() });

  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (accept.ariaDisabled) {
      return;
    }
    accept.ariaDisabled = "true";
    try {
      await submit();
      element.close();
    } catch (error) {
      fill(problem, messageOf(error));
    }
    accept.ariaDisabled = null;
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
 * @param {HTMLElement} opener
 * @param {Record<string, () => unknown>} actions
 */
function openMenu(opener, actions) {
  const items = Object.entries(actions).map(([name, action]) =>
    button(
      name,
      () => {
        list.hidePopover();
        return action();
      },
      { role: "menuitem" },
    ),
  );
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      items.at((items.findIndex((item) => item === event.target) + step) % items.length)?.focus();
    } else if (event.key === "Tab") {
      list.hidePopover();
    }
  };
  const ontoggle = () => list.matches(":popover-open") || list.remove();
  const list = h(
    "div",
    { class: "menu", role: "menu", popover: "auto", onkeydown, ontoggle },
    items,
  );

  byId("main").append(list);
  list.showPopover();
  const place = opener.getBoundingClientRect();
  list.style.top = `${Math.min(place.bottom, innerHeight - list.offsetHeight - 8)}px`;
  list.style.left = `${Math.max(place.right - list.offsetWidth, 8)}px`;
  items[0].focus();
}

/**
 * @param {string} label
 * @param {Record<string, () => unknown>} actions
 */
export function menuButton(label, actions) {
  return button("•••", (opener) => openMenu(opener, actions), {
    class: "quiet dots",
    "aria-label": label,
    "aria-haspopup": "menu",
  });
}
