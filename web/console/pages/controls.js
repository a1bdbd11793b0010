// The test controls: brokers, faults, the clock, snapshots and reset.

import { call, get, path } from "../api.js";
import { badge, bar, card, figures, h, muted, refill } from "../dom.js";
import { bytes, count, duration, time } from "../format.js";
import { actionColumn, numberColumn, table } from "../table.js";
import { button, confirmThen, dialog, field, select, toast } from "../widgets.js";
import { brokerState } from "./overview.js";

/** @typedef {import("../view.js").View} View */

const UNITS_MS = { seconds: 1e3, minutes: 6e4, hours: 36e5, days: 864e5 };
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
/** @type {Record<string, string[]>} */
const VERBS = { running: ["Pause", "Stop"], paused: ["Resume", "Stop"], stopped: ["Start"] };

/**
 * Makes a change, and shows its effect.
 * @param {View} view
 * @param {string} method
 * @param {string} target
 * @param {object} [body]
 */
async function change(view, method, target, body) {
  await call(method, target, { body });
  await view.refresh();
}

/** @param {View} view */
function brokersCard(view) {
  const list = h("div");
  view.keep(async () =>
    refill(
      list,
      table(
        [
          { title: "Broker", cell: (broker) => broker.id },
          { title: "State", cell: brokerState },
          numberColumn("Leads", (broker) => broker.leaders),
          actionColumn(({ id, state }) =>
            VERBS[state].map((verb) =>
              button(
                verb,
                () => change(view, "POST", path`/api/v1/brokers/${id}/${verb.toLowerCase()}`),
                { "aria-label": `${verb} broker ${id}` },
              ),
            ),
          ),
        ],
        (await get("/api/v1/brokers")).brokers,
        "",
      ),
    ),
  );
  return card(
    "Brokers",
    null,
    muted("A stopped broker closes its port. A paused one stays up, but stops replicating."),
    list,
  );
}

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
    h(
      "div",
      { class: "pairs" },
      selectors.map(({ label, box }) => field(label, box)),
      field("Action", action),
      field("Error", error),
      field("When", when),
      field("Delay in ms", delay),
      field("Hits", hits),
      field("Probability", probability),
    ),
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
function faultsCard(view) {
  const list = h("div");
  view.keep(async () =>
    refill(
      list,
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
    ),
  );
  return card(
    "Faults",
    [
      button("Clear all", () => change(view, "DELETE", "/api/v1/faults")),
      button("Add a fault", () => openFault(view)),
    ],
    list,
  );
}

/** @param {View} view */
function clockCard(view) {
  const state = h("div");
  const amount = h("input", {
    type: "number",
    min: 0,
    step: "any",
    value: 1,
    "aria-label": "Amount",
    class: "short",
  });
  const unit = select(Object.keys(UNITS_MS), "days", { "aria-label": "Unit" });
  const advance = () => {
    const by = Math.round(
      Number(amount.value) * UNITS_MS[/** @type {keyof UNITS_MS} */ (unit.value)],
    );
    confirmThen(
      `Advance the clock by ${duration(by)}?`,
      "Records, offsets and transactions that are then overdue expire. The clock cannot go back.",
      "Advance",
      () => change(view, "POST", "/api/v1/clock/advance", { by_ms: by }),
    );
  };
  view.keep(async () => {
    const clock = await get("/api/v1/clock");
    refill(
      state,
      figures({
        "The broker's time": time(clock.time_ms).slice(0, 16),
        Ahead: clock.advanced_ms > 0 ? duration(clock.advanced_ms) : "not at all",
      }),
    );
  });
  return card("Clock", null, state, bar(amount, unit, button("Advance", advance)));
}

/** @param {View} view */
function snapshotsCard(view) {
  const list = h("div");
  const address = (/** @type {string} */ name) => path`/api/v1/snapshots/${name}`;
  const save = () => {
    const name = h("input", { required: true });
    dialog(
      {
        title: "Save a snapshot",
        verb: "Save",
        submit: () => change(view, "PUT", address(name.value)),
      },
      field(
        "Name",
        name,
        "It holds records, topics, settings, offsets and transactions. One with the same name is replaced.",
      ),
    );
  };
  const actions = (/** @type {string} */ name) => [
    button(
      "Restore",
      () =>
        confirmThen(
          `Restore ${name}?`,
          "All that has happened since is lost, and connections are dropped.",
          "Restore",
          async () => {
            await change(view, "POST", `${address(name)}/restore`);
            toast(`${name} is restored.`);
          },
        ),
      { "aria-label": `Restore ${name}` },
    ),
    button(
      "Delete",
      () =>
        confirmThen(`Delete ${name}?`, "The broker's present data stays.", "Delete", () =>
          change(view, "DELETE", address(name)),
        ),
      { class: "danger", "aria-label": `Delete ${name}` },
    ),
  ];
  view.keep(async () =>
    refill(
      list,
      table(
        [
          { title: "Name", cell: (snapshot) => snapshot.name },
          { title: "Saved", cell: (snapshot) => time(snapshot.created_ms).slice(0, 19) },
          numberColumn("Size", (snapshot) => snapshot.size_bytes, bytes),
          actionColumn(({ name }) => actions(name)),
        ],
        (await get("/api/v1/snapshots")).snapshots,
        "There are no snapshots.",
      ),
    ),
  );
  return card("Snapshots", button("Save a snapshot", save), list);
}

/** @param {View} view */
export async function showControls(view) {
  const reset = () =>
    confirmThen(
      "Reset the broker?",
      "It returns to how it started. All records, topics and groups since then are lost.",
      "Reset",
      async () => {
        await change(view, "POST", "/api/v1/reset");
        toast("The broker is reset.");
      },
    );
  view.show(
    "Test controls",
    bar(
      h("h1", { class: "grow" }, "Test controls"),
      button("Reset the broker", reset, { class: "danger" }),
    ),
    h("div", { class: "columns" }, brokersCard(view), clockCard(view)),
    faultsCard(view),
    snapshotsCard(view),
  );
}
