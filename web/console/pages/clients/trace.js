// The live trace of requests.

import { stream } from "../../api/http.js";
import { stringify } from "../../api/json.js";
import { codeBlock } from "../../ui/code.js";
import { h } from "../../ui/dom.js";
import { count, time } from "../../ui/format.js";
import { badge, card, spring } from "../../ui/layout.js";
import { button, filterBox } from "../../ui/widgets.js";

/** @typedef {import("../../view.js").View} View */

const TRACE_FILTERS = {
  api: "API, such as produce",
  client_id: "Client id",
  topic: "Topic",
  group: "Group",
};
const OWN_CLIENT_ID = "klamm-http";
const TRACE_ROWS = 300;
const TRACE_PAUSE_MS = 200;
const RECONNECT_MS = 1000;

/** @param {string[]} cells */
function inColumns([moment, type, api, client, took]) {
  return [
    moment.padEnd(12),
    type.padEnd(8),
    api.padEnd(32),
    client.padEnd(24),
    took.padStart(12),
  ].join("  ");
}

/**
 * The errors that a message reports, at any depth.
 * @param {any} value
 * @returns {string[]}
 */
function errorsIn(value) {
  if (value === null || typeof value !== "object") {
    return [];
  }
  const own = typeof value.error === "string" && value.error !== "NONE" ? [value.error] : [];
  return [...new Set([...own, ...Object.values(value).flatMap(errorsIn)])];
}

/** @param {any} event */
function traceLine(event) {
  const summary =
    event.api === undefined
      ? `${count(event.count)} events were dropped`
      : inColumns([
          time(event.time_ms).slice(11),
          event.type,
          `${event.api} v${event.version}`,
          event.client_id ?? "",
          event.duration_us === undefined ? "" : `${count(event.duration_us)} µs`,
        ]);
  const line = h(
    "details",
    { class: "trace" },
    h(
      "summary",
      {},
      summary,
      "  ",
      errorsIn(event).map((name) => badge(name, "bad")),
    ),
  );
  line.addEventListener("toggle", () => line.append(codeBlock(stringify(event))), { once: true });
  return line;
}

/** @param {View} view */
export function traceTab(view) {
  const lines = h("div", { class: "traces" });
  let following = new AbortController();
  /** @type {any[]} */
  let fresh = [];

  /** @param {any} event */
  const take = (event) => {
    const isOwn = event.client_id === OWN_CLIENT_ID && view.get("client_id") === "";
    if (event.type !== "start" && !isOwn && fresh.push(event) > 2 * TRACE_ROWS) {
      fresh = fresh.slice(-TRACE_ROWS);
    }
  };
  /** Returns once the stream has begun. A stream that ends, as in a restart, is begun again. */
  const connect = async () => {
    following.abort();
    if (pause.ariaPressed === "true" || view.signal.aborted) {
      return;
    }
    const { signal } = (following = new AbortController());
    const query = Object.fromEntries(
      Object.keys(TRACE_FILTERS).map((name) => [name, view.get(name)]),
    );
    const again = () => setTimeout(() => signal.aborted || follow(), RECONNECT_MS);
    const { ended } = await stream("/api/v1/trace", { query, signal }, take);
    ended.then(again, again);
  };
  const follow = () => view.attempt(connect);
  const pause = button(
    "Pause",
    () => {
      pause.ariaPressed = String(pause.ariaPressed !== "true");
      return follow();
    },
    { "aria-pressed": "false" },
  );
  const drawing = setInterval(() => {
    lines.prepend(...fresh.splice(0).reverse().slice(0, TRACE_ROWS).map(traceLine));
    [...lines.children].slice(TRACE_ROWS).forEach((line) => line.remove());
  }, TRACE_PAUSE_MS);

  view.signal.addEventListener("abort", () => {
    clearInterval(drawing);
    following.abort();
  });
  follow();
  return card(
    "",
    null,
    h(
      "div",
      { class: "bar narrow" },
      Object.entries(TRACE_FILTERS).map(([name, label]) =>
        filterBox(view, name, label, follow, true),
      ),
      spring(),
      pause,
      button("Clear", () => lines.replaceChildren()),
    ),
    h(
      "div",
      { class: "scroll" },
      h("div", { class: "trace-head" }, inColumns(["Time", "Kind", "API", "Client id", "Took"])),
      lines,
      h(
        "p",
        { class: "empty" },
        "Requests and responses appear here as they happen, newest first. Secrets are hidden.",
      ),
    ),
  );
}
