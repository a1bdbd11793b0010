// Shows payloads and schemas: JSON laid out and coloured, other text as it is.

import { layOut } from "../api/json.js";
import { h } from "./dom.js";

const MAX_COLOURED_TOKENS = 20000;

/**
 * @param {string} token
 * @param {string | undefined} next
 */
function coloured(token, next) {
  const style = token.startsWith('"')
    ? next === ": "
      ? "name"
      : "string"
    : /^[-\w]/.test(token) && "literal";
  return style ? h("span", { class: style }, token) : token;
}

/** @param {string} text */
export function codeBlock(text) {
  const tokens = layOut(text);
  const isColoured = tokens !== null && tokens.length <= MAX_COLOURED_TOKENS;
  return h(
    "pre",
    { tabindex: 0 },
    isColoured
      ? tokens.map((token, i) => coloured(token, tokens[i + 1]))
      : (tokens?.join("") ?? text),
  );
}
