// Consumer groups: the list, one group, and the groups of a topic.

import { Refusal } from "../api.js";
import { Chart } from "../chart.js";
import { badge, bar, card, figures, fill, h, href, link, muted, refill } from "../dom.js";
import { count } from "../format.js";
import { commitOffsets, deleteGroup, loadGroups } from "../groups.js";
import { Listing, numberColumn, table } from "../table.js";
import { groupBy, keyOf, loadTopics, offsetsAt } from "../topics.js";
import {
  button,
  confirmThen,
  dialog,
  field,
  filterBox,
  messageOf,
  select,
  toast,
} from "../widgets.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../groups.js").Group} Group */

const PREVIEWED_PARTITIONS = 200;
const STRATEGIES = {
  earliest: "Earliest",
  latest: "Latest",
  offset: "An offset",
  time: "A time",
  shift: "Shift by",
};

/** @type {Map<string, Chart>} */
const lagCharts = new Map();

/** @param {Group} group */
function stateOf({ state }) {
  return badge(state, state === "Stable" ? "good" : state === "Empty" ? "" : "warn");
}

/** @param {Group} group */
function topicsOf(group) {
  return [...new Set(group.positions.map((each) => each.topic))].sort();
}

/**
 * @param {View} view
 * @param {string} empty
 */
function groupListing(view, empty) {
  return new Listing(
    view,
    [
      {
        title: "Group",
        order: (group) => group.id,
        cell: (group) => link(["groups", group.id], group.id),
      },
      { title: "State", order: (group) => group.state, cell: stateOf },
      { title: "Protocol", cell: (group) => group.type },
      numberColumn("Members", (group) => group.members.length),
      numberColumn("Topics", (group) => topicsOf(group).length),
      numberColumn("Lag", (group) => group.lag),
    ],
    empty,
    (group) => group.id,
  );
}

/**
 * @param {View} view
 * @param {import("../topics.js").Topic} topic
 */
export function consumersTab(view, topic) {
  const listing = groupListing(view, "No group reads this topic.");
  view.keep(async () =>
    listing.show(
      (await loadGroups()).flatMap((group) => {
        const own = group.positions.filter((each) => each.topic === topic.name);
        return own.length > 0
          ? [{ ...group, lag: own.reduce((sum, each) => sum + each.lag, 0) }]
          : [];
      }),
    ),
  );
  return card("", null, listing.element);
}

/**
 * Where each partition of the topics would go.
 * @param {Group} group
 * @param {string[]} topics
 * @param {string} strategy
 * @param {number} amount An offset, a time or a shift.
 */
async function planReset(group, topics, strategy, amount) {
  const partitions = (await loadTopics(topics)).flatMap((topic) => topic.partitions);
  const offsets = new Map(group.positions.map((each) => [keyOf(each), each.offset]));
  const atTime = await offsetsAt(strategy === "time" ? partitions : [], Math.max(amount, 0));

  return partitions.map((partition) => {
    const { start, end } = partition;
    const offset = offsets.get(keyOf(partition)) ?? -1;
    const wanted =
      {
        earliest: start,
        offset: amount,
        shift: Math.max(offset, start) + amount,
        time: atTime(partition) < 0 ? end : atTime(partition),
      }[strategy] ?? end;
    return { ...partition, offset, target: Math.max(Math.min(wanted, end), start) };
  });
}

/**
 * @param {View} view
 * @param {Group} group
 */
function openReset(view, group) {
  const topic = select(
    { "": "All its topics", ...Object.fromEntries(topicsOf(group).map((name) => [name, name])) },
    "",
  );
  const strategy = select(STRATEGIES, "earliest");
  const number = h("input", { type: "number", value: 0 });
  const moment = h("input", { type: "datetime-local", step: "any" });
  const [numberField, momentField] = [field("Amount", number), field("Time", moment)];
  const preview = h("div", { role: "group", "aria-label": "Preview" });
  /** @type {ReturnType<typeof planReset>} */
  let plan;

  const replan = () => {
    numberField.hidden = strategy.value !== "offset" && strategy.value !== "shift";
    momentField.hidden = strategy.value !== "time";
    const amount =
      strategy.value === "time" ? new Date(moment.value).getTime() : Number(number.value);
    const own = (plan = Number.isNaN(amount)
      ? Promise.reject(new Refusal("Give a time."))
      : planReset(group, topic.value ? [topic.value] : topicsOf(group), strategy.value, amount));
    own.then(
      (moves) =>
        own === plan &&
        fill(
          preview,
          table(
            [
              { title: "Topic", cell: (move) => move.topic },
              numberColumn("Partition", (move) => move.index),
              numberColumn(
                "Now",
                (move) => move.offset,
                (offset) => (offset < 0 ? "none" : count(offset)),
              ),
              numberColumn("Then", (move) => move.target),
              numberColumn("Lag then", (move) => move.end - move.target),
            ],
            moves.slice(0, PREVIEWED_PARTITIONS),
            "The group has no offsets.",
          ),
        ),
      (error) => fill(preview, muted(messageOf(error))),
    );
  };
  [topic, strategy, number, moment].forEach((control) => control.addEventListener("input", replan));
  replan();

  const submit = async () => {
    await commitOffsets(group, await plan);
    toast("The offsets are reset.");
    await view.refresh();
  };
  dialog(
    { title: `Reset the offsets of ${group.id}`, verb: "Reset", isDangerous: true, submit },
    group.members.length > 0 &&
      h("p", { class: "notice" }, "The group has live members, which must stop first."),
    field("Topic", topic),
    field("To", strategy),
    numberField,
    momentField,
    preview,
  );
}

/** @param {import("../groups.js").Member} member */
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

/**
 * @param {View} view
 * @param {string} id
 */
async function showGroup(view, id) {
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
      numberColumn(
        "Committed",
        (each) => each.offset,
        (offset) => (offset < 0 ? "none" : count(offset)),
      ),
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
    bar(
      h("h1", { class: "grow" }, link(["groups"], "Groups"), " / ", id),
      button("Reset offsets", () => openReset(view, group)),
      button("Delete", remove, { class: "danger" }),
    ),
    summary,
    card("Lag over time", null, chart.element),
    card("Members", null, members),
    card("Offsets", null, positions.element),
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
    refill(
      members,
      table(
        [
          {
            title: "Client",
            cell: (member) => [
              member.client_id,
              " ",
              member.instance_id !== null && badge(`static: ${member.instance_id}`),
            ],
          },
          { title: "Host", cell: (member) => member.client_host },
          { title: "Member id", cell: (member) => h("code", {}, member.member_id) },
          { title: "Assignment", cell: assignmentOf },
        ],
        group.members,
        "The group has no members now.",
      ),
    );
  }, 1000);
}

/** @param {View} view */
export async function showGroups(view) {
  if (view.path.length > 1) {
    return showGroup(view, view.path[1]);
  }
  const listing = groupListing(view, "No consumer has joined a group yet.");
  view.show(
    "Groups",
    h("h1", {}, "Groups"),
    card(
      "",
      null,
      bar(filterBox(view, "q", "Search groups", () => listing.show())),
      listing.element,
    ),
  );
  await view.keep(async () => listing.show(await loadGroups()));
}
