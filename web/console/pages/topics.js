// The list of topics, and the frame around one topic's tabs.

import { badge, bar, card, figures, h, href, link, refill } from "../dom.js";
import { bytes, count } from "../format.js";
import { Listing, actionColumn, numberColumn } from "../table.js";
import {
  createTopic,
  deleteTopic,
  emptyTopic,
  loadTopic,
  loadTopics,
  recordCount,
  sizeOf,
} from "../topics.js";
import {
  button,
  confirmThen,
  dialog,
  field,
  filterBox,
  menu,
  select,
  tabs,
  toast,
} from "../widgets.js";
import { consumersTab } from "./groups.js";
import { messagesTab } from "./messages.js";
import { partitionsTab } from "./partitions.js";
import { propertiesTab } from "./properties.js";
import { schemasTab } from "./schemas.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../topics.js").Topic} Topic */

const TITLES = {
  messages: "Messages",
  partitions: "Partitions",
  properties: "Properties",
  schemas: "Schemas",
  consumers: "Consumers",
};
/** @type {Map<string, (view: View, topic: Topic) => import("../dom.js").Child>} */
const TABS = new Map(
  Object.entries({
    messages: messagesTab,
    partitions: partitionsTab,
    properties: propertiesTab,
    schemas: schemasTab,
    consumers: consumersTab,
  }),
);

function openCreation() {
  const name = h("input", { required: true, maxlength: 249 });
  const partitions = h("input", { type: "number", min: 1, placeholder: "default" });
  const replicas = h("input", { type: "number", min: 1, placeholder: "default" });
  const policy = select(
    { "": "default", delete: "delete", compact: "compact", "compact,delete": "compact and delete" },
    "",
  );
  const more = h("textarea", { rows: 3, placeholder: "retention.ms=86400000" });

  const submit = async () => {
    const lines = [policy.value && `cleanup.policy=${policy.value}`, ...more.value.split("\n")];
    await createTopic({
      name: name.value,
      partition_count: Number(partitions.value || -1),
      replication_factor: Number(replicas.value || -1),
      configs: lines
        .filter((line) => line.trim() !== "")
        .map((line) => {
          const [key, ...value] = line.split("=");
          return { name: key.trim(), value: value.join("=").trim() };
        }),
    });
    location.hash = href(["topics", name.value]);
  };
  dialog(
    { title: "Create a topic", verb: "Create", submit },
    field("Name", name, "Letters, digits, dots, underscores and dashes."),
    field("Partitions", partitions, "More can be added later, but none removed."),
    field("Replicas", replicas),
    field("Cleanup policy", policy),
    field("More properties", more, "One key=value on each line."),
  );
}

/**
 * @param {View} view
 * @param {string} name
 */
function topicMenu(view, name) {
  return menu(`Actions for ${name}`, {
    Edit: () => (location.hash = href(["topics", name, "properties"], { edit: "1" })),
    Empty: () =>
      confirmThen(
        `Empty ${name}?`,
        "All its records are deleted. The topic and its properties stay.",
        "Empty",
        async () => {
          await emptyTopic(name);
          toast(`${name} is empty.`);
          await view.refresh();
        },
      ),
    Delete: () =>
      confirmThen(
        `Delete ${name}?`,
        "Its records and the offsets that groups have in it go too.",
        "Delete",
        async () => {
          await deleteTopic(name);
          toast(`${name} is deleted.`);
          if (view.path.length > 1) {
            location.hash = href(["topics"]);
          } else {
            await view.refresh();
          }
        },
      ),
  });
}

/** @param {Topic} topic */
function marksOf({ is_internal, partitions }) {
  return [
    is_internal && badge("internal"),
    partitions.some((each) => each.leader_id < 0) && badge("offline", "bad"),
    partitions.some((each) => each.in_sync.length < each.replicas.length) &&
      badge("under-replicated", "warn"),
  ];
}

/**
 * @param {View} view
 * @param {string} name
 * @param {string} tab
 */
async function showTopic(view, name, tab) {
  const show = TABS.get(tab);
  if (!show) {
    throw new Error("There is no such page.");
  }
  const topic = await loadTopic(name, true);
  const summary = h("div");

  view.show(
    name,
    bar(h("h1", { class: "grow" }, link(["topics"], "Topics"), " / ", name), topicMenu(view, name)),
    summary,
    tabs(["topics", name], TITLES, tab),
    show(view, topic),
  );
  await view.keep(async () => {
    Object.assign(topic, await loadTopic(name, true));
    const marks = marksOf(topic).filter(Boolean);
    refill(
      summary,
      figures({
        Records: count(recordCount(topic)),
        Size: bytes(sizeOf(topic)),
        Partitions: count(topic.partitions.length),
        Replicas: topic.partitions[0].replicas.length,
        State: marks.length > 0 ? marks : badge("in sync", "good"),
      }),
    );
  });
}

/** @param {View} view */
export async function showTopics(view) {
  if (view.path.length > 1) {
    return showTopic(view, view.path[1], view.path[2] ?? "messages");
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
    bar(
      h("h1", { class: "grow" }, "Topics"),
      button("Create topic", openCreation, { class: "primary" }),
    ),
    card(
      "",
      null,
      bar(
        filterBox(view, "q", "Search topics", () => listing.show()),
        h("label", {}, internal, " Show internal topics"),
      ),
      listing.element,
    ),
  );
  await view.keep(async () =>
    listing.show(
      (await loadTopics(null, true)).filter((topic) => internal.checked || !topic.is_internal),
    ),
  );
}
