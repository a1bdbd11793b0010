// Who is connected, and the transactions that are open.

import { get } from "../../api/http.js";
import { loadOpenTransactions } from "../../api/transactions.js";
import { h } from "../../ui/dom.js";
import { duration } from "../../ui/format.js";
import { badge, card, link, muted, tabs, titleBar } from "../../ui/layout.js";
import { Listing, numberColumn, table } from "../../ui/table.js";
import { traceTab } from "./trace.js";

/** @typedef {import("../../view.js").View} View */

const TITLES = { connections: "Connections", trace: "Request trace" };

/** @param {any[]} transactions */
function transactionTable(transactions) {
  return table(
    [
      { title: "Transactional id", cell: (each) => each.transactional_id },
      { title: "State", cell: (each) => badge(each.state, "warn") },
      {
        title: "Producer",
        cell: (each) => `${each.producer_id}, epoch ${each.producer_epoch}`,
      },
      numberColumn("Open for", (each) => Math.max(Date.now() - each.start_time_ms, 0), duration),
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
    transactions,
    "No transaction is open.",
  );
}

/** @param {View} view */
function connectionsTab(view) {
  const listing = new Listing(
    view,
    [
      {
        title: "Client id",
        order: (each) => each.client_id ?? "",
        cell: (each) => each.client_id ?? muted("none yet"),
      },
      {
        title: "Software",
        order: (each) => each.software_name ?? "",
        cell: (each) =>
          each.software_name ? `${each.software_name} ${each.software_version}` : muted("unknown"),
      },
      { title: "From", cell: (each) => h("code", {}, each.address) },
      { title: "User", cell: (each) => each.principal },
      numberColumn("Broker", (each) => each.broker),
      numberColumn("Connected", (each) => Math.max(Date.now() - each.connected_ms, 0), duration),
      numberColumn("Requests", (each) => each.requests),
    ],
    "No client is connected.",
    (each) => [each.client_id, each.software_name, each.address, each.principal].join(" "),
  );

  view.keep(async () => listing.show((await get("/api/v1/clients")).clients));
  return [
    card("Connections", listing.searchBox("Search clients"), listing.element),
    card(
      "Open transactions",
      null,
      view.live(async () => transactionTable(await loadOpenTransactions())),
    ),
  ];
}

/** @param {View} view */
export async function showClients(view) {
  const tab = view.path[1] === "trace" ? "trace" : "connections";
  view.show(
    "Clients",
    titleBar("Clients"),
    tabs(["clients"], TITLES, tab),
    tab === "trace" ? traceTab(view) : connectionsTab(view),
  );
}
