// The schemas of a topic's keys and values.

import { formatOf, loadLatest } from "../../api/registry.js";
import { codeBlock } from "../../ui/code.js";
import { h, href } from "../../ui/dom.js";
import { buttonLink, card, figures } from "../../ui/layout.js";
import { copyable } from "../../ui/widgets.js";
import { uploadAddress } from "../schemas/upload.js";

/** @typedef {import("../../api/topics.js").Topic} Topic */
/** @typedef {import("../../view.js").View} View */

/**
 * @param {string} title
 * @param {string} subject
 */
async function schemaCard(title, subject) {
  const latest = await loadLatest(subject);
  if (!latest) {
    return card(
      title,
      buttonLink(uploadAddress(subject), "Upload"),
      h(
        "p",
        {},
        `This topic has no ${title.toLowerCase()}. To match it, a schema needs this name:`,
      ),
      copyable(subject),
    );
  }
  return card(
    title,
    buttonLink(href(["schemas", subject]), "View details"),
    figures({ Subject: subject, Version: latest.version, Format: formatOf(latest) }),
    codeBlock(latest.schema),
  );
}

/**
 * @param {View} view
 * @param {Topic} topic
 */
export function schemasTab(view, topic) {
  return view.live(async () => {
    const cards = [
      schemaCard("Key schema", `${topic.name}-key`),
      schemaCard("Value schema", `${topic.name}-value`),
    ];
    return h("div", { class: "columns" }, await Promise.all(cards));
  });
}
