// One consumer group: its members, offsets and lag.

import { deleteGroup, loadGroups } from "../../api/groups.js";
import { Refusal } from "../../api/http.js";
import { groupBy } from "../../api/topics.js";
import { Chart } from "../../ui/chart.js";
import { confirmThen } from "../../ui/dialog.js";
import { h, href, refill } from "../../ui/dom.js";
import { committed, count } from "../../ui/format.js";
import { badge, card, figures, link, muted, titleBar } from "../../ui/layout.js";
import { Listing, numberColumn, table } from "../../ui/table.js";
import { button } from "../../ui/widgets.js";
import { openReset } from "./reset.js";

/** @typedef {import("../../api/groups.js").Group} Group */
/** @typedef {import("../../api/groups.js").Member} Member */
/** @typedef {import("../../view.js").View} View */

/** @type {Map<string, Chart>} */
const lagCharts = new Map();

/** @param {Group} group */
export function stateOf({ state }) {
  return badge(state, state === "Stable" ? "good" : state === "Empty" ? "" : "warn");
}

/** @param {Member} member */
function assignmentOf(member) {
  const lines = groupBy(member.owned, (place) => place.topic).map(([topic, places]) =>
    h(
      "div",
      {},
      link(["topics", topic], topic),
      " ",
      places
        .map((place) => place.index)
        .sort((a, b) => a - b)
        .join(", "),
    ),
  );
  return lines.length > 0 ? lines : muted("nothing");
}

/** @param {Member[]} members */
function memberTable(members) {
  return table(
    [
      {
        title: "Client",
        cell: (member) => [
          member.client_id,
          " ",
          member.instance_id !== null && badge(`static: ${member.instance_id}`),
        ],
      },
      { title: "Host", cell: (member) => member.client_host.replace(/^\//, "") },
      { title: "Member id", cell: (member) => h("code", {}, member.member_id) },
      { title: "Assignment", cell: assignmentOf },
    ],
    members,
    "The group has no members now.",
  );
}

/**
 * @param {View} view
 * @param {string} id
 */
export async function showGroup(view, id) {
  const load = async () =>
    (await loadGroups(id))[0] ?? Promise.reject(new Refusal(`There is no group ${id}.`));
  let group = await load();
  const chart = lagCharts.get(id) ?? new Chart(["Lag"], count);
  const summary = h("div");
  const members = h("div");
  const positions = new Listing(
    view,
    [
      {
        title: "Topic",
        order: (each) => `${each.topic}\n${String(each.index).padStart(9)}`,
        cell: (each) => link(["topics", each.topic], each.topic),
      },
      numberColumn("Partition", (each) => each.index),
      numberColumn("Committed", (each) => each.offset, committed),
      numberColumn("End", (each) => each.end),
      numberColumn("Lag", (each) => each.lag),
      { title: "Read by", cell: (each) => each.owner?.client_id ?? muted("nobody") },
    ],
    "The group has no offsets.",
  );
  const remove = () =>
    confirmThen(`Delete ${id}?`, "Its committed offsets are lost.", "Delete", async () => {
      await deleteGroup(group);
      location.hash = href(["groups"]);
    });

  lagCharts.set(id, chart);
  view.show(
    id,
    titleBar(
      [link(["groups"], "Groups"), " / ", id],
      button("Reset offsets", () => openReset(view, group)),
      button("Delete", remove, { class: "danger" }),
    ),
    summary,
    card("Lag over time", null, chart.element),
    card("Offsets", null, positions.element),
    card("Members", null, members),
  );
  await view.keep(async () => {
    group = await load();
    chart.add([group.lag]);
    positions.show(group.positions);
    refill(
      summary,
      figures({
        State: stateOf(group),
        Protocol: group.type,
        Members: count(group.members.length),
        Lag: count(group.lag),
        Coordinator: `broker ${group.coordinator}`,
      }),
    );
    refill(members, memberTable(group.members));
  }, 1000);
}
