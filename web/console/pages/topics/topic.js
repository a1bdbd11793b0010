// The frame around one topic's tabs.

import { loadTopic, recordCount, sizeOf } from "../../api/topics.js";
import { fill } from "../../ui/dom.js";
import { bytes, count } from "../../ui/format.js";
import { badge, figures, link, tabs, titleBar } from "../../ui/layout.js";
import { consumersTab } from "../groups/list.js";
import { topicMenu } from "./actions.js";
import { messagesTab } from "./messages.js";
import { partitionsTab } from "./partitions.js";
import { propertiesTab } from "./properties.js";
import { schemasTab } from "./schemas.js";

/** @typedef {import("../../ui/dom.js").Child} Child */
/** @typedef {import("../../api/topics.js").Topic} Topic */
/** @typedef {import("../../view.js").View} View */

/** @type {Record<string, (view: View, topic: Topic) => Child>} */
const TABS = {
  Messages: messagesTab,
  Partitions: partitionsTab,
  Properties: propertiesTab,
  Schemas: schemasTab,
  Consumers: consumersTab,
};

/** @param {Topic} topic */
export function marksOf({ is_internal, partitions }) {
  return [
    is_internal && badge("internal"),
    partitions.some((each) => each.leader_id < 0) && badge("offline", "bad"),
    partitions.some((each) => each.in_sync.length < each.replicas.length) &&
      badge("under-replicated", "warn"),
  ];
}

/** @param {Topic} topic */
function summaryOf(topic) {
  const marks = marksOf(topic).filter(Boolean);
  return figures({
    Records: count(recordCount(topic)),
    Size: bytes(sizeOf(topic)),
    Partitions: count(topic.partitions.length),
    Replicas: topic.partitions[0].replicas.length,
    State: marks.length > 0 ? marks : badge("in sync", "good"),
  });
}

/**
 * The topic that a tab is given is kept up to date.
 * @param {View} view
 */
export async function showTopic(view) {
  const [, name, tab = "messages"] = view.path;
  const titles = Object.fromEntries(Object.keys(TABS).map((title) => [title.toLowerCase(), title]));
  if (!Object.hasOwn(titles, tab)) {
    throw new Error("There is no such page.");
  }
  const topic = await loadTopic(name, true);
  const summary = view.live(async () =>
    summaryOf(Object.assign(topic, await loadTopic(name, true))),
  );

  fill(summary, summaryOf(topic));
  view.show(
    name,
    titleBar([link(["topics"], "Topics"), " / ", name], topicMenu(view, name)),
    summary,
    tabs(["topics", name], titles, tab),
    TABS[titles[tab]](view, topic),
  );
}
