// Who is connected, the transactions that are open, and the live trace of requests.

import { get, kafka, stream } from "../api.js";
import { badge, bar, card, h, link, muted, refill, spring } from "../dom.js";
import { count, duration, time } from "../format.js";
import { indent, stringify } from "../json.js";
import { Listing, numberColumn, table } from "../table.js";
import { button, filterBox, tabs } from "../widgets.js";

/** @typedef {import("../view.js").View} View */

const TITLES = { connections: "Connections", trace: "Request trace" };
const TRACE_FILTERS = {
  api: "API, such as produce",
  client_id: "Client id",
  topic: "Topic",
  group: "Group",
};
const OWN_CLIENT_ID = "klamm-http";
const TRACE_ROWS = 300;
const TRACE_PAUSE_MS = 200;

/** @param {number} broker */
async function openTransactionsOf(broker) {
  const listed = await kafka(
    "list_transactions",
    0,
    { states: ["Ongoing", "PrepareCommit", "PrepareAbort"] },
    broker,
  );
  const ids = listed.transactions.map((/** @type {any} */ each) => each.transactional_id);
  return ids.length === 0
    ? []
    : (await kafka("describe_transactions", 0, { transactional_ids: ids }, broker)).transactions;
}

/** @param {View} view */
function connectionsTab(view) {
  const transactions = h("div");
  const listing = new Listing(
    view,
    [
      {
        title: "Client id",
        order: (each) => each.client_id ?? "",
        cell: (each) => each.client_id ?? muted("has not spoken"),
      },
      {
        title: "Software",
        order: (each) => each.software_name ?? "",
        cell: (each) =>
          each.software_name ? `${each.software_name} ${each.software_version}` : muted("not told"),
      },
      { title: "From", cell: (each) => h("code", {}, each.address) },
      { title: "User", cell: (each) => each.principal },
      numberColumn("Broker", (each) => each.broker),
      numberColumn("Connected", (each) => Math.max(Date.now() - each.connected_ms, 0), duration),
      numberColumn("Requests", (each) => each.requests),
    ],
    "No client is connected.",
    (each) => `${each.client_id} ${each.software_name}`,
  );

  view.keep(async () => {
    listing.show((await get("/api/v1/clients")).clients);
    const { brokers } = await kafka("metadata", 12, { topics: [] });
    const open = await Promise.all(
      /** @type {any[]} */ (brokers).map(({ node_id }) => openTransactionsOf(node_id)),
    );
    refill(
      transactions,
      table(
        [
          { title: "Transactional id", cell: (each) => each.transactional_id },
          { title: "State", cell: (each) => badge(each.state, "warn") },
          {
            title: "Producer",
            cell: (each) => `${each.producer_id}, epoch ${each.producer_epoch}`,
          },
          numberColumn(
            "Open for",
            (each) => Math.max(Date.now() - each.start_time_ms, 0),
            duration,
          ),
          numberColumn("Timeout", (each) => each.timeout_ms, duration),
          {
            title: "Partitions",
            cell: (each) =>
              each.topics.map((/** @type {any} */ topic) =>
                h(
                  "div",
                  {},
                  link(["topics", topic.name], topic.name),
                  " ",
                  topic.partitions.join(", "),
                ),
              ),
          },
        ],
        open.flat(),
        "No transaction is open.",
      ),
    );
  });
  return [
    card(
      "Connections",
      filterBox(view, "q", "Search clients", () => listing.show()),
      listing.element,
    ),
    card("Open transactions", null, transactions),
  ];
}

/** @param {any} event */
function traceLine(event) {
  const summary =
    event.api === undefined
      ? `${count(event.count)} events were dropped`
      : [
          time(event.time_ms).slice(11),
          event.type.padEnd(8),
          `${event.api} v${event.version}`.padEnd(26),
          event.client_id.padEnd(24),
          event.duration_us !== undefined && `${count(event.duration_us)} µs`,
        ]
          .filter(Boolean)
          .join("  ");
  const line = h("details", { class: "trace" }, h("summary", {}, summary));
  line.addEventListener(
    "toggle",
    () => line.append(h("pre", { tabindex: 0 }, indent(stringify(event)))),
    { once: true },
  );
  return line;
}

/** @param {View} view */
function traceTab(view) {
  const lines = h("div", { class: "scroll" });
  let following = new AbortController();
  /** @type {any[]} */
  let fresh = [];

  const follow = () => {
    following.abort();
    following = new AbortController();
    pause.ariaPressed = "false";
    const query = Object.fromEntries(
      Object.keys(TRACE_FILTERS).map((name) => [name, view.get(name)]),
    );
    view.attempt(() =>
      stream("/api/v1/trace", { query, signal: following.signal }, (event) => {
        const isShown =
          event.api === undefined
            ? event.count !== undefined
            : event.client_id !== OWN_CLIENT_ID || query.client_id !== "";
        if (isShown && fresh.push(event) > 2 * TRACE_ROWS) {
          fresh = fresh.slice(-TRACE_ROWS);
        }
      }),
    );
  };
  const pause = button("Pause", () => {
    if (following.signal.aborted) {
      follow();
    } else {
      following.abort();
      pause.ariaPressed = "true";
    }
  });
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
        filterBox(view, name, label, follow, "change"),
      ),
      spring(),
      pause,
      button("Clear", () => lines.replaceChildren()),
    ),
    bar(
      muted("Requests and responses appear here as they happen, newest first. Secrets are hidden."),
    ),
    lines,
  );
}

/** @param {View} view */
export async function showClients(view) {
  const tab = view.path[1] === "trace" ? "trace" : "connections";
  view.show(
    "Clients",
    h("h1", {}, "Clients"),
    tabs(["clients"], TITLES, tab),
    tab === "trace" ? traceTab(view) : connectionsTab(view),
  );
}
