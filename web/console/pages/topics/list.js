// The list of topics.

import { loadTopics, recordCount, sizeOf } from "../../api/topics.js";
import { h } from "../../ui/dom.js";
import { bytes } from "../../ui/format.js";
import { bar, card, link, titleBar } from "../../ui/layout.js";
import { Listing, actionColumn, numberColumn } from "../../ui/table.js";
import { button } from "../../ui/widgets.js";
import { openCreation, topicMenu } from "./actions.js";
import { marksOf, showTopic } from "./topic.js";

/** @typedef {import("../../view.js").View} View */

/** @param {View} view */
export async function showTopics(view) {
  if (view.path.length > 1) {
    return showTopic(view);
  }
  const listing = new Listing(
    view,
    [
      {
        title: "Name",
        order: (topic) => topic.name,
        cell: (topic) => [link(["topics", topic.name], topic.name), " ", ...marksOf(topic)],
      },
      numberColumn("Partitions", (topic) => topic.partitions.length),
      numberColumn("Replicas", (topic) => topic.partitions[0].replicas.length),
      numberColumn("Records", recordCount),
      numberColumn("Size", sizeOf, bytes),
      actionColumn((topic) => topicMenu(view, topic.name)),
    ],
    "There are no topics yet.",
    (topic) => topic.name,
  );

  const internal = h("input", { type: "checkbox", checked: view.get("internal") !== "" });
  internal.addEventListener("change", () => {
    view.set({ internal: internal.checked ? "1" : "" });
    view.refresh();
  });
  view.show(
    "Topics",
    titleBar("Topics", button("Create topic", openCreation, { class: "primary" })),
    card(
      "",
      null,
      bar(listing.searchBox("Search topics"), h("label", {}, internal, " Show internal topics")),
      listing.element,
    ),
  );
  await view.keep(async () =>
    listing.show(
      (await loadTopics(null, true)).filter((topic) => internal.checked || !topic.is_internal),
    ),
  );
}
