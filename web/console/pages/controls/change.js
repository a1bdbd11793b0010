// What every test control does when it is used.

import { call } from "../../api/http.js";

/** @typedef {import("../../view.js").View} View */

/**
 * Makes a change, and shows its effect.
 * @param {View} view
 * @param {string} method
 * @param {string} target
 * @param {object} [body]
 */
export async function change(view, method, target, body) {
  await call(method, target, { body });
  await view.refresh();
}
