// A topic's properties, to read and to edit.

import { Refusal } from "../../api/http.js";
import { loadPropertyGroups } from "../../api/properties.js";
import { changeConfigs, growTopic } from "../../api/topics.js";
import { fill, h } from "../../ui/dom.js";
import { bytes, duration } from "../../ui/format.js";
import { badge, bar, card, muted, problemLine, spring } from "../../ui/layout.js";
import { button, filterBox, messageOf, select, suggestions, toast } from "../../ui/widgets.js";

/** @typedef {import("../../api/properties.js").Property} Property */
/** @typedef {import("../../api/topics.js").Topic} Topic */
/** @typedef {import("../../view.js").View} View */

/** @type {Record<string, string[] | undefined>} */
const CHOICES = {
  "cleanup.policy": ["delete", "compact", "compact,delete"],
  "compression.type": ["producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"],
  "message.timestamp.type": ["CreateTime", "LogAppendTime"],
};
const LONG_MAX = "9223372036854775807";

/**
 * The value in human units, or "" if it has none.
 * @param {string} name
 * @param {string} value
 */
function inWords(name, value) {
  if (value === LONG_MAX || (value === "-1" && name.startsWith("retention."))) {
    return "no limit";
  }
  if (!/^\d+$/.test(value)) {
    return "";
  }
  return name.endsWith(".ms")
    ? duration(BigInt(value))
    : name.endsWith(".bytes")
      ? bytes(BigInt(value))
      : "";
}

/**
 * @param {Property} property
 * @param {boolean} isEditing
 */
function propertyRow(property, isEditing) {
  const { name, value, type, fallback, lock } = property;
  const words = muted(inWords(name, value));
  const problem = problemLine();
  const choices = CHOICES[name];
  const fallbackWords = inWords(name, fallback ?? "");
  const attributes = { "aria-label": name, placeholder: fallback };
  const control =
    !isEditing || lock
      ? undefined
      : type === "boolean"
        ? select({ "": "default", true: "true", false: "false" }, value, attributes)
        : h("input", { ...attributes, value });
  control?.addEventListener("input", () =>
    fill(words, inWords(name, control.value || (fallback ?? ""))),
  );

  const facts = [
    type,
    fallback !== undefined &&
      `default ${fallback || "none"}${fallbackWords && ` (${fallbackWords})`}`,
    property.rule,
  ].filter(Boolean);
  const element = h(
    "div",
    { class: "property", role: "group", "aria-label": property.title },
    h(
      "div",
      {},
      h("strong", {}, property.title),
      " ",
      property.title !== name && h("code", { class: "muted" }, name),
      h("p", { class: "muted" }, property.description),
      h("small", { class: "muted" }, facts.join(" · ")),
    ),
    h(
      "div",
      {},
      h("p", {}, control ?? h("code", {}, value || "none"), " ", words),
      control && choices && suggestions(control, choices),
      problem,
      property.source && badge(property.source, property.isOwn ? "good" : ""),
      lock && badge(lock, "warn"),
    ),
  );
  return { property, element, control, problem };
}

/** @typedef {ReturnType<typeof propertyRow>} Row */

/**
 * @param {Row} row
 * @param {unknown} error
 */
function blame({ element, problem, control }, error) {
  fill(problem, messageOf(error));
  element.hidden = false;
  control?.setAttribute("aria-invalid", "true");
  control?.focus();
}

/**
 * @param {Row} row
 * @returns {[string, string | null]}
 */
function changeOf({ property, control }) {
  return [property.name, control?.value.trim() || null];
}

/**
 * Whether the broker would take the changes. If not, each cause stands at its field.
 * @param {Topic} topic
 * @param {Row[]} rows
 */
async function areValid(topic, rows) {
  const causeAgainst = (/** @type {Row[]} */ some) =>
    changeConfigs(topic.name, some.map(changeOf), true).then(() => null, messageOf);
  const cause = rows.length > 0 ? await causeAgainst(rows) : null;
  if (cause === null) {
    return true;
  }
  const causes = await Promise.all(rows.map((row) => causeAgainst([row])));
  rows.forEach((row, i) => causes[i] !== null && blame(row, causes[i]));
  if (causes.every((each) => each === null)) {
    blame(rows[0], cause); // Each is fine alone, but they disagree with each other.
  }
  return false;
}

/**
 * Returns whether it was saved. Otherwise nothing has changed.
 * @param {Topic} topic
 * @param {Row[]} rows
 */
async function save(topic, rows) {
  const changed = rows.filter(
    ({ control, property }) => control && control.value !== property.value,
  );
  const growth = changed.find(({ property }) => property.name === "num.partitions");
  const configs = changed.filter((row) => row !== growth);

  for (const { problem, control } of rows) {
    fill(problem);
    control?.removeAttribute("aria-invalid");
  }
  if (!(await areValid(topic, configs))) {
    return false;
  }
  if (growth) {
    try {
      const total = growth.control?.value.trim() ?? "";
      if (!/^\d{1,9}$/.test(total)) {
        throw new Refusal("Give a number of partitions.");
      }
      await growTopic(topic.name, Number(total));
    } catch (error) {
      blame(growth, error);
      return false;
    }
  }
  await changeConfigs(topic.name, configs.map(changeOf));
  return true;
}

/**
 * @param {View} view
 * @param {Row[]} rows
 */
function applySearch(view, rows) {
  const wanted = view.get("q").toLowerCase();
  for (const { element, property } of rows) {
    element.hidden = !`${property.title} ${property.name} ${property.source}`
      .toLowerCase()
      .includes(wanted);
  }
}

/**
 * @param {View} view
 * @param {Topic} topic
 */
export function propertiesTab(view, topic) {
  const actions = bar();
  const cards = h("div", { class: "stack properties" });
  /** @type {Row[]} */
  let rows = [];

  const show = async () => {
    const isEditing = view.get("edit") !== "";
    const groups = (await loadPropertyGroups(topic)).map(({ title, properties }) => ({
      title,
      rows: properties.map((property) => propertyRow(property, isEditing)),
    }));
    rows = groups.flatMap((group) => group.rows);
    applySearch(view, rows);
    fill(
      cards,
      groups.map((group) =>
        card(
          group.title,
          null,
          group.rows.map((row) => row.element),
        ),
      ),
    );
    fill(
      actions,
      isEditing
        ? [
            muted("An empty field takes the default."),
            button("Cancel", () => switchTo("")),
            h("button", { class: "primary" }, "Save"),
          ]
        : button("Edit", () => switchTo("1"), { class: "primary" }),
    );
  };
  /** @param {string} edit */
  const switchTo = async (edit) => {
    view.set({ edit });
    await view.attempt(show);
    actions.querySelector("button")?.focus();
  };
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      if (await save(topic, rows)) {
        toast("Saved.");
        await view.refresh();
        await switchTo("");
      }
    } catch (error) {
      toast(messageOf(error), true);
    }
  };

  view.attempt(show);
  return h(
    "form",
    { class: "stack", onsubmit },
    h(
      "div",
      { class: "bar sticky" },
      filterBox(view, "q", "Search properties", () => applySearch(view, rows)),
      spring(),
      actions,
    ),
    cards,
  );
}
