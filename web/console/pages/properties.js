// A topic's properties, to read and to edit.

import { get } from "../api.js";
import { badge, card, fill, h, muted, spring } from "../dom.js";
import { bytes, duration } from "../format.js";
import { changeConfigs, growTopic, loadConfigs } from "../topics.js";
import { button, messageOf, select, toast } from "../widgets.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../topics.js").Topic} Topic */
/**
 * @typedef {object} Property
 * @property {string} name Kafka's.
 * @property {string} title
 * @property {string} description
 * @property {string} type
 * @property {string} value
 * @property {string} [fallback]
 * @property {string} source
 * @property {boolean} [isOwn] The topic sets it.
 * @property {string} [lock] Why it cannot be edited.
 * @property {string} [rule] What the profile allows.
 */

/** @type {Record<string, Record<string, string>>} */
const GROUPS = {
  Core: {
    name: "Name",
    "num.partitions": "Partitions",
    "default.replication.factor": "Replicas",
    "min.insync.replicas": "Minimum in-sync replicas",
    "retention.ms": "Retention time",
    "retention.bytes": "Retention size",
  },
  Messages: {
    "max.message.bytes": "Largest batch",
    "max.decompressed.message.bytes": "Largest decompressed record",
    "message.timestamp.type": "Timestamp type",
    "message.timestamp.difference.max.ms": "Largest timestamp difference",
    "message.timestamp.before.max.ms": "Oldest timestamp",
    "message.timestamp.after.max.ms": "Furthest future timestamp",
    "message.format.version": "Format version",
    "message.downconversion.enable": "Conversion for old consumers",
    "compression.type": "Compression",
    "compression.gzip.level": "gzip level",
    "compression.lz4.level": "lz4 level",
    "compression.zstd.level": "zstd level",
  },
  Log: {
    "cleanup.policy": "Cleanup policy",
    "delete.retention.ms": "Tombstone retention",
    "min.cleanable.dirty.ratio": "Dirty ratio",
    "min.compaction.lag.ms": "Minimum compaction lag",
    "max.compaction.lag.ms": "Maximum compaction lag",
  },
  Replication: { "unclean.leader.election.enable": "Unclean leader election" },
  Cleanup: {
    "segment.bytes": "Segment size",
    "segment.ms": "Segment time",
    "segment.jitter.ms": "Segment jitter",
    "file.delete.delay.ms": "File deletion delay",
    preallocate: "Preallocation",
  },
  Index: { "index.interval.bytes": "Index interval", "segment.index.bytes": "Index size" },
  Flush: { "flush.messages": "Flush after records", "flush.ms": "Flush after time" },
};
const TYPES = [
  "unknown",
  "boolean",
  "string",
  "int",
  "short",
  "long",
  "double",
  "list",
  "class",
  "password",
];
const SOURCES = [
  "unknown",
  "set on this topic",
  "set on the broker",
  "set on the cluster",
  "set at the start",
  "default",
];
const SOURCE_TOPIC = 1;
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
 * @param {Topic} topic
 * @returns {Promise<Map<string, Property>>}
 */
async function loadProperties(topic) {
  const [configs, profile] = await Promise.all([loadConfigs(topic.name), get("/api/v1/profile")]);
  const fixed = { source: "", type: "int" };
  /** @type {Omit<Property, "title">[]} */
  const properties = [
    {
      ...fixed,
      name: "name",
      type: "string",
      value: topic.name,
      description: "Letters, digits, dots, underscores and dashes.",
      lock: "fixed at creation",
    },
    {
      ...fixed,
      name: "num.partitions",
      value: String(topic.partitions.length),
      fallback: String(profile.default_partitions),
      description: "Can grow, but never shrink.",
    },
    {
      ...fixed,
      name: "default.replication.factor",
      value: String(topic.partitions[0].replicas.length),
      fallback: String(profile.default_replicas),
      description: "The brokers that hold each partition.",
      lock: "changed by a reassignment",
    },
    ...configs.map(({ name, value, type, source, documentation }) => ({
      name,
      value: value ?? "",
      description: documentation ?? "",
      type: TYPES[type],
      fallback: profile.topic_defaults[name] ?? "",
      source: SOURCES[source],
      isOwn: source === SOURCE_TOPIC,
      lock:
        profile.editable && !(name in profile.editable)
          ? `locked by the profile ${profile.name}`
          : undefined,
      rule: profile.editable?.[name] ?? undefined,
    })),
  ];
  const titles = Object.assign({}, ...Object.values(GROUPS));
  return new Map(
    properties.map((property) => [
      property.name,
      { ...property, title: titles[property.name] ?? property.name },
    ]),
  );
}

/**
 * @param {Property} property
 * @param {boolean} isEditing
 */
function propertyRow(property, isEditing) {
  const { name, value, type, fallback, lock } = property;
  const words = muted(inWords(name, value));
  const problem = h("p", { class: "problem", role: "alert" });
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
    fallback !== undefined && `default ${fallback || "none"}`,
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
      problem,
      property.source && badge(property.source, property.isOwn ? "good" : ""),
      lock && badge(lock, "warn"),
    ),
  );
  return { property, element, control, problem };
}

/**
 * Returns whether it was saved. Otherwise each cause stands at its field.
 * @param {Topic} topic
 * @param {ReturnType<typeof propertyRow>[]} rows
 */
async function save(topic, rows) {
  const changed = rows.filter(
    ({ control, property }) => control && control.value !== property.value,
  );
  const growth = changed.find(({ property }) => property.name === "num.partitions");
  const configs = changed.filter((row) => row !== growth);
  /** @type {(row: (typeof rows)[0]) => [string, string | null]} */
  const changeOf = ({ property, control }) => [property.name, control?.value.trim() || null];
  /** @type {(row: (typeof rows)[0], error: unknown) => boolean} */
  const blame = ({ problem, control }, error) => {
    fill(problem, messageOf(error));
    control?.setAttribute("aria-invalid", "true");
    control?.focus();
    return false;
  };

  for (const { problem, control } of rows) {
    fill(problem);
    control?.removeAttribute("aria-invalid");
  }
  try {
    await changeConfigs(topic.name, configs.map(changeOf), true);
  } catch (error) {
    const alone = await Promise.all(
      configs.map((row) =>
        changeConfigs(topic.name, [changeOf(row)], true).then(
          () => true,
          (cause) => blame(row, cause),
        ),
      ),
    );
    // Each may be fine alone, while they disagree with each other.
    return alone.every(Boolean) && blame(configs[0] ?? rows[0], error);
  }
  if (
    growth &&
    !(await growTopic(topic.name, Number(growth.control?.value)).then(
      () => true,
      (error) => blame(growth, error),
    ))
  ) {
    return false;
  }
  await changeConfigs(topic.name, configs.map(changeOf));
  return true;
}

/**
 * @param {View} view
 * @param {Topic} topic
 */
export function propertiesTab(view, topic) {
  const place = h("div");
  /** @param {boolean} isEditing */
  const show = async (isEditing) => {
    view.set({ edit: isEditing ? "1" : "" });
    const rows = new Map(
      [...(await loadProperties(topic))].map(([name, property]) => [
        name,
        propertyRow(property, isEditing),
      ]),
    );
    const grouped = Object.values(GROUPS).flatMap(Object.keys);
    const groups = Object.entries(GROUPS).map(([title, titles]) => ({
      title,
      names: Object.keys(titles),
    }));
    groups.push({
      title: "Only stored and reported",
      names: [...rows.keys()].filter((name) => !grouped.includes(name)),
    });

    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      save(topic, [...rows.values()])
        .then(async (isSaved) => {
          if (isSaved) {
            toast("Saved.");
            await view.refresh();
            await show(false);
          }
        })
        .catch((error) => toast(messageOf(error), true));
    };
    const actions = isEditing
      ? [
          muted("An empty field takes the default."),
          spring(),
          button("Cancel", () => show(false)),
          h("button", { class: "primary" }, "Save"),
        ]
      : [
          muted("Changes act at once."),
          spring(),
          button("Edit", () => show(true), { class: "primary" }),
        ];
    fill(
      place,
      h(
        isEditing ? "form" : "div",
        { class: "stack", onsubmit },
        h("div", { class: "bar sticky" }, actions),
        groups.map(({ title, names }) =>
          card(
            title,
            null,
            names.map((name) => rows.get(name)?.element),
          ),
        ),
      ),
    );
  };
  view.attempt(() => show(view.get("edit") !== ""));
  return place;
}
