// The page of test controls, with those for brokers, the clock and reset.

import { get, path } from "../../api/http.js";
import { confirmThen } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { duration, time } from "../../ui/format.js";
import { bar, card, figures, muted, titleBar } from "../../ui/layout.js";
import { actionColumn, numberColumn, table } from "../../ui/table.js";
import { button, select, toast } from "../../ui/widgets.js";
import { brokerState } from "../brokers.js";
import { change } from "./change.js";
import { faultsCard } from "./faults.js";
import { snapshotsCard } from "./snapshots.js";

/** @typedef {import("../../view.js").View} View */

const UNITS_MS = { seconds: 1e3, minutes: 6e4, hours: 36e5, days: 864e5 };
/** @type {Record<string, string[]>} */
const VERBS = { running: ["Pause", "Stop"], paused: ["Resume", "Stop"], stopped: ["Start"] };

/** @param {View} view */
function brokersCard(view) {
  const list = view.live(async () =>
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
  );
  return card(
    "Brokers",
    null,
    muted("A stopped broker closes its port. A paused one stays up, but stops replicating."),
    list,
  );
}

/** @param {View} view */
function clockCard(view) {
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
  const state = view.live(async () => {
    const clock = await get("/api/v1/clock");
    return figures({
      "The broker's time": time(clock.time_ms).slice(0, 16),
      Ahead: clock.advanced_ms > 0 ? duration(clock.advanced_ms) : "not at all",
    });
  });
  return card("Clock", null, state, bar(amount, unit, button("Advance", advance)));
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
    titleBar("Test controls", button("Reset the broker", reset, { class: "danger" })),
    h("div", { class: "columns" }, brokersCard(view), clockCard(view)),
    faultsCard(view),
    snapshotsCard(view),
  );
}
