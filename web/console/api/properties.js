// A topic's properties: its configs and its shape, with titles and in groups.

import { get } from "./http.js";
import { loadConfigs } from "./topics.js";

/** @typedef {import("./topics.js").Topic} Topic */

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

/**
 * @param {Topic} topic
 * @returns {Promise<Omit<Property, "title">[]>}
 */
async function describeProperties(topic) {
  const [configs, profile] = await Promise.all([loadConfigs(topic.name), get("/api/v1/profile")]);
  const fixed = { source: "", type: "int" };
  return [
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
}

/**
 * @param {Topic} topic
 * @returns {Promise<{title: string, properties: Property[]}[]>}
 */
export async function loadPropertyGroups(topic) {
  const unplaced = new Map((await describeProperties(topic)).map((each) => [each.name, each]));
  const groups = Object.entries(GROUPS).map(([title, titles]) => ({
    title,
    properties: Object.entries(titles).flatMap(([name, title]) => {
      const property = unplaced.get(name);
      unplaced.delete(name);
      return property ? [{ ...property, title }] : [];
    }),
  }));
  const others = [...unplaced.values()].map((each) => ({ ...each, title: each.name }));
  return [...groups, { title: "Only stored and reported", properties: others }];
}
