// Builds elements. Text only ever becomes a text node, so nothing that users wrote can be markup.

/** @typedef {Node | string | number | bigint | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */

/**
 * Attributes that start with "on" are listeners; false and undefined ones are left out.
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 * @returns {T}
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on") && typeof value === "function") {
      element.addEventListener(name.slice(2), (event) => value(event));
    } else if (value !== false && value !== undefined && value !== null) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, unknown>} attributes
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const shown = children
    .flat()
    .filter((child) => child !== false && child !== null && child !== undefined);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
}

const FOCUSABLE = "a, button, input, select, textarea";

/**
 * Like fill, for what is refreshed while people use it: an open menu and a selection are left alone,
 * and the focus stays in its place.
 * @param {Element} element
 * @param {...Child} children
 */
export function refill(element, ...children) {
  const selection = getSelection();
  if (
    element.querySelector(":popover-open") ||
    (selection?.type === "Range" && element.contains(selection.anchorNode))
  ) {
    return;
  }
  const place = [...element.querySelectorAll(FOCUSABLE)].findIndex(
    (each) => each === document.activeElement,
  );
  fill(element, ...children);
  const successor = element.querySelectorAll(FOCUSABLE)[place];
  if (successor instanceof HTMLElement) {
    successor.focus({ preventScroll: true });
  }
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The address of a view.
 * @param {(string | number)[]} path
 * @param {Record<string, string>} query
 */
export function href(path, query = {}) {
  const search = String(new URLSearchParams(query));
  return `#/${path.map(encodeURIComponent).join("/")}${search ? `?${search}` : ""}`;
}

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
