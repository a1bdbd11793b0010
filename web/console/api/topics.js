// What the broker knows of topics, through Kafka's own requests.

import { Refusal, checkAnswer, kafka } from "./http.js";

const LATEST = -1;
const EARLIEST = -2;
const RESOURCE_TOPIC = 2;
const OPERATION_SET = 0;
const OPERATION_DELETE = 1;
const TIMEOUT_MS = 30000;

/**
 * @typedef {object} Partition
 * @property {string} topic
 * @property {number} index
 * @property {number} leader_id
 * @property {number} leader_epoch
 * @property {number[]} replicas
 * @property {number[]} in_sync
 * @property {boolean} isOffline No leader told its offsets, so the figures below are 0.
 * @property {number} start
 * @property {number} end
 * @property {number} size
 */
/** @typedef {{name: string, id: string, is_internal: boolean, partitions: Partition[]}} Topic */

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 * @returns {[K, T[]][]}
 */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return [...groups];
}

/** @param {{topic: string, index: number}} partition */
export function keyOf({ topic, index }) {
  return `${topic}/${index}`;
}

/**
 * Sends each leader a request about its partitions, and returns their answers by keyOf.
 * @param {Partition[]} partitions
 * @param {(partition: Partition) => unknown} ask
 * @param {(topics: object[], leader: number) => Promise<any[]>} send Gives the response's topics.
 * @returns {Promise<Map<string, any>>}
 */
async function askLeaders(partitions, ask, send) {
  const answers = new Map();
  await Promise.all(
    groupBy(partitions, (each) => each.leader_id).map(async ([leader, led]) => {
      const topics = groupBy(led, (each) => each.topic).map(([name, own]) => ({
        name,
        partitions: own.map(ask),
      }));
      for (const topic of leader < 0 ? [] : await send(topics, leader)) {
        for (const answer of topic.partitions) {
          answers.set(keyOf({ topic: topic.name, index: answer.index }), answer);
        }
      }
    }),
  );
  return answers;
}

/**
 * Gives a function that tells each partition's offset for the time: -1 where there is none.
 * @param {Partition[]} partitions
 * @param {number} timestamp
 */
export async function offsetsAt(partitions, timestamp) {
  const answers = await askLeaders(
    partitions,
    ({ index }) => ({ index, timestamp }),
    async (topics, leader) =>
      (await kafka("list_offsets", 7, { replica_id: -1, topics }, leader)).topics,
  );
  return (/** @type {Partition} */ partition) =>
    /** @type {number} */ (answers.get(keyOf(partition))?.offset ?? -1);
}

/** The ids of the brokers that are running. */
export async function loadBrokerIds() {
  /** @type {{brokers: {node_id: number}[]}} */
  const { brokers } = await kafka("metadata", 12, { topics: [] });
  return brokers.map((broker) => broker.node_id);
}

/**
 * With their offsets, and perhaps their sizes.
 * @param {string[] | null} names Null for all.
 * @returns {Promise<Topic[]>}
 */
export async function loadTopics(names, withSizes = false) {
  const metadata = await kafka("metadata", 12, {
    topics: names?.map((name) => ({ name })) ?? null,
    allow_auto_create: false,
  });
  /** @type {Topic[]} */
  const topics = metadata.topics.filter((/** @type {any} */ topic) => topic.error === "NONE");
  const partitions = topics.flatMap((topic) =>
    topic.partitions.map((each) => Object.assign(each, { topic: topic.name })),
  );

  const [start, end, sizes] = await Promise.all([
    offsetsAt(partitions, EARLIEST),
    offsetsAt(partitions, LATEST),
    askLeaders(
      withSizes ? partitions : [],
      ({ index }) => index,
      async (asked, leader) =>
        (await kafka("describe_log_dirs", 4, { topics: asked }, leader)).dirs[0]?.topics ?? [],
    ),
  ]);
  for (const partition of partitions) {
    partition.isOffline = end(partition) < 0;
    partition.start = Math.max(start(partition), 0);
    partition.end = Math.max(end(partition), partition.start);
    partition.size = sizes.get(keyOf(partition))?.size_bytes ?? 0;
  }
  return topics;
}

/** @param {string} name */
export async function loadTopic(name, withSizes = false) {
  const [topic] = await loadTopics([name], withSizes);
  if (!topic) {
    throw new Refusal(`There is no topic ${name}.`);
  }
  return topic;
}

/**
 * Offsets between start and end, so also those that compaction and markers have left empty.
 * @param {Topic} topic
 */
export function recordCount(topic) {
  return topic.partitions.reduce((sum, each) => sum + each.end - each.start, 0);
}

/** @param {Topic} topic */
export function sizeOf(topic) {
  return topic.partitions.reduce((sum, each) => sum + each.size, 0);
}

/** @param {{name: string, partition_count: number, replication_factor: number, configs: object[]}} topic */
export async function createTopic(topic) {
  checkAnswer((await kafka("create_topics", 7, { topics: [topic] })).topics[0]);
}

/** @param {string} name */
export async function deleteTopic(name) {
  checkAnswer(
    (await kafka("delete_topics", 5, { names: [name], timeout_ms: TIMEOUT_MS })).topics[0],
  );
}

/**
 * @param {string} name
 * @param {number} total
 */
export async function growTopic(name, total) {
  const topics = [{ name, partition_count: total, assignments: null }];
  checkAnswer((await kafka("create_partitions", 3, { topics, timeout_ms: TIMEOUT_MS })).topics[0]);
}

/** @param {string} name */
export async function emptyTopic(name) {
  const { partitions } = await loadTopic(name);
  const answers = await askLeaders(
    partitions,
    ({ index }) => ({ index, offset: LATEST }),
    async (topics, leader) =>
      (await kafka("delete_records", 2, { topics, timeout_ms: TIMEOUT_MS }, leader)).topics,
  );
  for (const partition of partitions) {
    const answer = answers.get(keyOf(partition)) ?? {
      error: `Partition ${partition.index} has no leader.`,
    };
    if (answer.error === "POLICY_VIOLATION") {
      throw new Refusal("Only a topic whose cleanup.policy includes delete can be emptied.");
    }
    checkAnswer(answer);
  }
}

/**
 * @param {string} name
 * @returns {Promise<any[]>}
 */
export async function loadConfigs(name) {
  const resources = [{ type: RESOURCE_TOPIC, name }];
  return checkAnswer(
    (await kafka("describe_configs", 4, { resources, want_documentation: true })).resources[0],
  ).configs;
}

/**
 * @param {string} name
 * @param {[string, string | null][]} changes A null value brings the default back.
 */
export async function changeConfigs(name, changes, validateOnly = false) {
  const configs = changes.map(([key, value]) => ({
    name: key,
    value,
    operation: value === null ? OPERATION_DELETE : OPERATION_SET,
  }));
  const resources = [{ type: RESOURCE_TOPIC, name, configs }];
  checkAnswer(
    (await kafka("incremental_alter_configs", 1, { resources, validate_only: validateOnly }))
      .resources[0],
  );
}
