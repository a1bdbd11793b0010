// Creating, emptying and deleting a topic.

import { createTopic, deleteTopic, emptyTopic } from "../../api/topics.js";
import { confirmThen, dialog, menuButton } from "../../ui/dialog.js";
import { h, href } from "../../ui/dom.js";
import { splitPair } from "../../ui/format.js";
import { field, select, toast } from "../../ui/widgets.js";

/** @typedef {import("../../view.js").View} View */

export function openCreation() {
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
          const { key, value } = splitPair(line);
          return { name: key.trim(), value: value.trim() };
        }),
    });
    location.hash = href(["topics", name.value]);
  };
  dialog(
    { title: "Create a topic", verb: "Create", submit },
    field("Name", name, "Letters, digits, dots, underscores and dashes."),
    h(
      "div",
      { class: "pairs" },
      field("Partitions", partitions, "More can be added later, but none removed."),
      field("Replicas", replicas),
    ),
    field("Cleanup policy", policy),
    field("More properties", more, "One key=value on each line."),
  );
}

/**
 * @param {View} view
 * @param {string} name
 */
export function topicMenu(view, name) {
  return menuButton(`Actions for ${name}`, {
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
