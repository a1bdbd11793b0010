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
      Object.assign(element, { [name]: value });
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

/**
 * Makes `old` like `fresh`, and keeps those of its descendants that can stay.
 * @param {Element} old
 * @param {Element} fresh
 */
function patchChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  [...old.childNodes].slice(wanted.length).forEach((node) => node.remove());
  wanted.forEach((node, i) =>
    old.childNodes[i] ? patch(old.childNodes[i], node) : old.append(node),
  );
}

/**
 * @param {ChildNode} old
 * @param {ChildNode} fresh
 */
function patch(old, fresh) {
  if (!(
    old instanceof HTMLElement &&
    fresh instanceof HTMLElement &&
    old.tagName === fresh.tagName
  )) {
    if (!old.isEqualNode(fresh)) {
      old.replaceWith(fresh);
    }
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === null) {
      old.removeAttribute(name);
    } else if (name === "style") {
      old.style.cssText = value; // The content policy forbids setting the attribute.
    } else if (value !== old.getAttribute(name)) {
      old.setAttribute(name, value);
    }
  }
  old.onclick = fresh.onclick;
  patchChildren(old, fresh);
}

/**
 * Like fill, for what is refreshed while people use it. It changes only what differs, so the focus,
 * a selection and scrolling stay. The children may only lend their looks and their `onclick` to
 * elements that are there already, so keep no reference to them.
 * @param {Element} element
 * @param {...Child} children
 */
export function refill(element, ...children) {
  patchChildren(element, h("div", {}, ...children));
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
