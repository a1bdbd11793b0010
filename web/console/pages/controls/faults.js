// The faults that are set, and the form that adds one.

import { get, path } from "../../api/http.js";
import { confirmThen, dialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { count, duration } from "../../ui/format.js";
import { badge, card, muted } from "../../ui/layout.js";
import { actionColumn, numberColumn, table } from "../../ui/table.js";
import { button, field, select, suggestions } from "../../ui/widgets.js";
import { change } from "./change.js";

/** @typedef {import("../../view.js").View} View */

const ACTIONS = {
  error: "Return an error",
  delay: "Delay",
  disconnect: "Disconnect",
  "no-answer": "Never answer",
};
const SELECTORS = {
  api: "API",
  topic: "Topic",
  partition: "Partition",
  group: "Group",
  client_id: "Client id",
};
const COMMON_ERRORS = [
  "NOT_LEADER_OR_FOLLOWER",
  "NOT_ENOUGH_REPLICAS",
  "REQUEST_TIMED_OUT",
  "MESSAGE_TOO_LARGE",
  "NOT_COORDINATOR",
  "REBALANCE_IN_PROGRESS",
  "TOPIC_AUTHORIZATION_FAILED",
];

/** @param {View} view */
function openFault(view) {
  const selectors = Object.entries(SELECTORS).map(([name, label]) => ({
    name,
    label,
    box: h("input", {
      placeholder: name === "api" ? "any, or such as produce" : "any",
      type: name === "partition" && "number",
    }),
  }));
  const action = select(ACTIONS, "error");
  const error = h("input", { value: "NOT_LEADER_OR_FOLLOWER" });
  const when = select({ before: "Before the work", after: "After the work is done" }, "before");
  const delay = h("input", { type: "number", min: 0, placeholder: "none" });
  const hits = h("input", { type: "number", min: 1, placeholder: "no limit" });
  const probability = h("input", { type: "number", min: 0, max: 1, step: "any", placeholder: "1" });
  const valueOf = (/** @type {HTMLInputElement} */ box) =>
    box.value === "" || box.disabled
      ? undefined
      : box.type === "number"
        ? Number(box.value)
        : box.value;

  action.addEventListener("change", () => (error.disabled = action.value !== "error"));
  const submit = () =>
    change(view, "POST", "/api/v1/faults", {
      ...Object.fromEntries(selectors.map(({ name, box }) => [name, valueOf(box)])),
      action: action.value,
      error: valueOf(error),
      when: when.value,
      delay_ms: valueOf(delay),
      count: valueOf(hits),
      probability: valueOf(probability),
    });
  dialog(
    { title: "Add a fault", verb: "Add", submit },
    h("h3", { class: "muted" }, "The requests that it selects"),
    h(
      "div",
      { class: "pairs" },
      selectors.map(({ label, box }) => field(label, box)),
    ),
    h("h3", { class: "muted" }, "What it does to them"),
    h(
      "div",
      { class: "pairs" },
      field("Action", action),
      field("Error", error),
      field("When", when),
      field("Delay in ms", delay),
      field("Hits", hits),
      field("Probability", probability),
    ),
    suggestions(error, COMMON_ERRORS),
  );
}

/** @param {any} fault */
function selectionOf(fault) {
  const parts = Object.entries(SELECTORS)
    .filter(([name]) => fault[name] !== null)
    .map(([name, label]) => `${label.toLowerCase()} ${fault[name]}`);
  return parts.join(", ") || "every request";
}

/** @param {View} view */
export function faultsCard(view) {
  const list = view.live(async () =>
    table(
      [
        { title: "Selects", cell: selectionOf },
        {
          title: "Does",
          cell: (fault) => [
            badge(fault.error ?? fault.action, "bad"),
            muted(
              `${fault.when} the work`,
              fault.delay_ms > 0 && `, ${duration(fault.delay_ms)} late`,
            ),
          ],
        },
        numberColumn("Probability", (fault) => fault.probability, String),
        {
          title: "Hits",
          style: "number",
          cell: (fault) =>
            fault.count === null
              ? count(fault.hits)
              : `${count(fault.hits)} of ${count(fault.count)}`,
        },
        actionColumn(({ id }) =>
          button("Remove", () => change(view, "DELETE", path`/api/v1/faults/${id}`), {
            "aria-label": `Remove fault ${id}`,
          }),
        ),
      ],
      (await get("/api/v1/faults")).faults,
      "There are no faults.",
    ),
  );
  return card(
    "Faults",
    [
      button("Clear all", () =>
        confirmThen("Clear all faults?", "Requests are then served as usual.", "Clear", () =>
          change(view, "DELETE", "/api/v1/faults"),
        ),
      ),
      button("Add a fault", () => openFault(view)),
    ],
    list,
  );
}
