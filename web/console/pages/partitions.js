// A topic's partitions, and the segments of one of them.

import { get, path } from "../api.js";
import { badge, bar, card, h, refill } from "../dom.js";
import { bytes, count, duration } from "../format.js";
import { Listing, actionColumn, numberColumn, table } from "../table.js";
import { growTopic, loadTopic } from "../topics.js";
import { button, dialog, field } from "../widgets.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../topics.js").Topic} Topic */

const SHOWN_SEGMENTS = 200;

/**
 * @param {View} view
 * @param {Topic} topic
 */
function openGrowth(view, topic) {
  const least = topic.partitions.length + 1;
  const total = h("input", { type: "number", required: true, min: least, value: least });
  const submit = async () => {
    await growTopic(topic.name, Number(total.value));
    await view.refresh();
  };
  dialog(
    { title: "Add partitions", verb: "Add", submit },
    field(
      "Partitions in all",
      total,
      "Keys may then go to other partitions. Partitions cannot be removed.",
    ),
  );
}

/** @param {any} segment */
function compactedShare({ base_offset, end_offset, compacted_offsets }) {
  return compacted_offsets / Math.max(end_offset - base_offset, 1);
}

/** @param {any} segment */
function fateOf({ expires_in_ms, exceeds_size }) {
  if (exceeds_size || expires_in_ms === 0) {
    return "at the next check";
  }
  return expires_in_ms === null ? "never by age" : `in ${duration(expires_in_ms)}`;
}

/** @param {any} segment */
function block(segment) {
  const compacted = h("div");
  const element = h(
    "div",
    {
      class: `segment ${segment.active ? "active" : "sealed"}`,
      title: `From offset ${count(segment.base_offset)}: ${bytes(segment.size_bytes)}`,
    },
    compacted,
  );
  compacted.style.width = `${100 * compactedShare(segment)}%`;
  element.style.flexGrow = String(segment.size_bytes + 1);
  return element;
}

/** @param {any[]} segments */
function picture(segments) {
  const shown = segments.slice(-SHOWN_SEGMENTS);
  return [
    shown.length > 0 &&
      h(
        "div",
        { class: "segments", role: "img", "aria-label": "The segments, by size" },
        shown.map(block),
      ),
    shown.length > 0 &&
      bar(
        [
          ["sealed", "sealed"],
          ["series-1", "compacted"],
          ["active", "active"],
        ].map(([style, name]) => h("small", { class: `legend muted ${style}` }, name)),
      ),
    shown.length < segments.length &&
      h(
        "p",
        { class: "muted" },
        `These are the last ${SHOWN_SEGMENTS} of ${count(segments.length)}.`,
      ),
    table(
      [
        {
          title: "Offsets",
          cell: (each) => [
            each.end_offset > each.base_offset
              ? `${count(each.base_offset)}–${count(each.end_offset - 1)} `
              : `from ${count(each.base_offset)} `,
            each.active && badge("active", "good"),
          ],
        },
        numberColumn("Size", (each) => each.size_bytes, bytes),
        numberColumn("Age", (each) => each.age_ms, duration),
        numberColumn("Compacted", compactedShare, (share) => `${Math.round(100 * share)}%`),
        { title: "Retention takes it", cell: fateOf },
      ],
      shown.reverse(),
      "Nothing has been written yet.",
    ),
  ];
}

/**
 * @param {View} view
 * @param {Topic} topic
 */
export function partitionsTab(view, topic) {
  const segments = h("div", { class: "card" });
  const listing = new Listing(
    view,
    [
      { title: "Partition", order: (each) => each.index, cell: (each) => each.index },
      {
        title: "Leader",
        cell: (each) => (each.leader_id < 0 ? badge("none", "bad") : each.leader_id),
      },
      numberColumn("Epoch", (each) => each.leader_epoch),
      { title: "Replicas", cell: (each) => each.replicas.join(", ") },
      {
        title: "In sync",
        cell: (each) =>
          badge(
            each.in_sync.join(", ") || "none",
            each.in_sync.length < each.replicas.length ? "warn" : "good",
          ),
      },
      numberColumn("Start", (each) => each.start),
      numberColumn("End", (each) => each.end),
      numberColumn("Size", (each) => each.size, bytes),
      actionColumn(({ index }) =>
        button(
          "Segments",
          async () => {
            view.set({ partition: String(index) });
            await view.refresh();
            segments.scrollIntoView({ block: "nearest" });
          },
          { "aria-label": `Segments of partition ${index}` },
        ),
      ),
    ],
    "",
  );

  view.keep(async () => {
    const index = view.get("partition") || "0";
    listing.show((await loadTopic(topic.name, true)).partitions);
    const answer = await get(path`/api/v1/topics/${topic.name}/partitions/${index}/segments`);
    refill(segments, h("h2", {}, `Segments of partition ${index}`), picture(answer.segments));
  });
  return [
    card(
      "Partitions",
      button("Add partitions", () => openGrowth(view, topic)),
      listing.element,
    ),
    segments,
  ];
}
