// The small parts that pages are laid out with.

import { h, href } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {(string | number)[]} path
 * @param {Child} label
 */
export function link(path, label) {
  return h("a", { href: href(path) }, label);
}

/** @param {...Child} children */
export function muted(...children) {
  return h("span", { class: "muted" }, ...children);
}

/** @param {...Child} children */
export function bar(...children) {
  return h("div", { class: "bar" }, ...children);
}

/** Pushes what follows in a bar to its end. */
export function spring() {
  return h("span", { class: "grow" });
}

/**
 * @param {Child} text
 * @param {"" | "good" | "warn" | "bad"} tone
 */
export function badge(text, tone = "") {
  return h("span", { class: `badge ${tone}` }, text);
}

/**
 * @param {string} title
 * @param {Child} actions
 * @param {...Child} children
 */
export function card(title, actions, ...children) {
  return h(
    "section",
    { class: "card", "aria-label": title || undefined },
    title !== "" && bar(h("h2", { class: "grow" }, title), actions),
    ...children,
  );
}

/** @param {Record<string, Child>} values */
export function figures(values) {
  return h(
    "dl",
    { class: "figures" },
    Object.entries(values).map(([name, value]) =>
      h("div", {}, h("dt", {}, name), h("dd", {}, value)),
    ),
  );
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
 * A page's title, with its actions at the other end.
 * @param {Child} title
 * @param {...Child} actions
 */
export function titleBar(title, ...actions) {
  return bar(h("h1", { class: "grow" }, title), ...actions);
}

/**
 * A link that looks like a button.
 * @param {string} address
 * @param {string} label
 */
export function buttonLink(address, label, style = "") {
  return h("a", { class: `button ${style}`, href: address }, label);
}

/** Where the cause of a failure goes. It takes no room while it is empty. */
export function problemLine() {
  return h("p", { class: "problem", role: "alert" });
}
