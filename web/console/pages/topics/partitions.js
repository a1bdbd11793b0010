// A topic's partitions.

import { get, path } from "../../api/http.js";
import { growTopic, loadTopic } from "../../api/topics.js";
import { dialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { bytes } from "../../ui/format.js";
import { badge, card } from "../../ui/layout.js";
import { Listing, actionColumn, numberColumn } from "../../ui/table.js";
import { button, field } from "../../ui/widgets.js";
import { segmentPicture } from "./segments.js";

/** @typedef {import("../../api/topics.js").Topic} Topic */
/** @typedef {import("../../view.js").View} View */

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

/**
 * @param {View} view
 * @param {Topic} topic
 */
export function partitionsTab(view, topic) {
  const segments = view.live(async () => {
    const index = view.get("partition") || "0";
    const answer = await get(path`/api/v1/topics/${topic.name}/partitions/${index}/segments`);
    return card(`Segments of partition ${index}`, null, ...segmentPicture(answer.segments));
  });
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

  view.keep(async () => listing.show((await loadTopic(topic.name, true)).partitions));
  return [
    card(
      "Partitions",
      button("Add partitions", () => openGrowth(view, topic)),
      listing.element,
    ),
    segments,
  ];
}
