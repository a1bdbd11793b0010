// What the broker knows of consumer groups, through Kafka's own requests.

import { fromBase64 } from "./bytes.js";
import { Refusal, checkAnswer, kafka } from "./http.js";
import { keyOf, loadBrokerIds, loadTopics, offsetsAt } from "./topics.js";

/** @typedef {import("./topics.js").Partition} Partition */

/** @typedef {{topic: string, index: number}} Place */
/** @typedef {{member_id: string, instance_id: string | null, client_id: string, client_host: string, owned: Place[]}} Member */
/**
 * One partition, as a group stands in it. Without a commit, `offset` is -1 and all of it is lag.
 * A client may commit any 64-bit number.
 * @typedef {Partition & {offset: number | bigint, lag: number, owner?: Member}} Position
 */
/** @typedef {{id: string, state: string, type: string, coordinator: number, members: Member[], positions: Position[], lag: number}} Group */

/**
 * The partitions in an assignment of the classic consumer protocol.
 * @param {string} base64
 */
function readAssignment(base64) {
  const data = fromBase64(base64);
  const reader = new DataView(data.buffer);
  /** @type {Place[]} */
  const places = [];
  let at = 2;
  const int32 = () => reader.getInt32((at += 4) - 4);
  try {
    for (let topics = int32(); topics > 0; topics--) {
      const size = reader.getUint16(at);
      const topic = new TextDecoder().decode(data.subarray(at + 2, (at += 2 + size)));
      for (let partitions = int32(); partitions > 0; partitions--) {
        places.push({ topic, index: int32() });
      }
    }
  } catch {
    return []; // It is empty, or of a client's own making.
  }
  return places;
}

/**
 * @param {any[]} listed Groups of one coordinator, as ListGroups gives them.
 * @param {number} coordinator
 * @returns {Promise<Map<string, Member[]>>}
 */
async function loadMembers(listed, coordinator) {
  const members = new Map();
  const idsOf = (/** @type {boolean} */ isNew) =>
    listed.filter(({ type }) => (type === "consumer") === isNew).map((each) => each.group_id);
  const [classic, modern] = await Promise.all([
    kafka("describe_groups", 5, { group_ids: idsOf(false) }, coordinator),
    idsOf(true).length > 0
      ? kafka("consumer_group_describe", 0, { group_ids: idsOf(true) }, coordinator)
      : { groups: [] },
  ]);
  for (const group of classic.groups) {
    members.set(
      group.group_id,
      group.members.map((/** @type {any} */ member) => ({
        ...member,
        owned: group.protocol_type === "consumer" ? readAssignment(member.assignment) : [],
      })),
    );
  }
  for (const group of modern.groups) {
    members.set(
      group.group_id,
      group.members.map((/** @type {any} */ member) => ({
        ...member,
        owned: placesOf(member.assignment.topics, (index) => ({ index })),
      })),
    );
  }
  return members;
}

/**
 * @param {{name: string, partitions: any[]}[]} topics
 * @param {(partition: any) => any} read
 * @returns {any[]}
 */
function placesOf(topics, read) {
  return topics.flatMap(({ name, partitions }) =>
    partitions.map((each) => ({ topic: name, ...read(each) })),
  );
}

/**
 * @param {number} coordinator
 * @param {string} [only]
 */
async function loadFrom(coordinator, only) {
  /** @type {any[]} */
  const all = checkAnswer(await kafka("list_groups", 5, {}, coordinator)).groups;
  const listed = all.filter((each) => only === undefined || each.group_id === only);
  if (listed.length === 0) {
    return [];
  }
  const [members, offsets] = await Promise.all([
    loadMembers(listed, coordinator),
    kafka(
      "offset_fetch",
      8,
      { groups: listed.map(({ group_id }) => ({ group_id, topics: null })) },
      coordinator,
    ),
  ]);
  const commits = new Map(
    offsets.groups.map((/** @type {any} */ each) => [each.group_id, each.topics]),
  );
  return listed.map(({ group_id: id, state, type }) => ({
    id,
    state,
    type,
    coordinator,
    members: members.get(id) ?? [],
    commits: placesOf(commits.get(id) ?? [], ({ index, offset }) => ({ index, offset })),
  }));
}

/**
 * @param {string} [only] The id of the one group that is wanted.
 * @returns {Promise<Group[]>}
 */
export async function loadGroups(only) {
  const brokers = await loadBrokerIds();
  const groups = (await Promise.all(brokers.map((broker) => loadFrom(broker, only)))).flat();
  const names = new Set(
    groups.flatMap(({ members, commits }) =>
      [...commits, ...members.flatMap((member) => member.owned)].map((place) => place.topic),
    ),
  );
  const partitions = new Map(
    (await loadTopics([...names]))
      .flatMap((topic) => topic.partitions)
      .map((each) => [keyOf(each), each]),
  );

  return groups.map((group) => {
    const owners = new Map(
      group.members.flatMap((member) => member.owned.map((place) => [keyOf(place), member])),
    );
    const offsets = new Map(group.commits.map((commit) => [keyOf(commit), commit.offset]));
    const positions = [...new Set([...offsets.keys(), ...owners.keys()])].flatMap((key) => {
      const partition = partitions.get(key);
      const offset = offsets.get(key) ?? -1;
      return partition
        ? [
            {
              ...partition,
              offset,
              owner: owners.get(key),
              lag: Math.max(partition.end - Math.max(Number(offset), partition.start), 0),
            },
          ]
        : [];
    });
    return { ...group, positions, lag: positions.reduce((sum, each) => sum + each.lag, 0) };
  });
}

/**
 * @param {{error: string}} answer
 */
function checkIdle(answer) {
  if (answer.error === "NON_EMPTY_GROUP" || answer.error === "UNKNOWN_MEMBER_ID") {
    throw new Refusal("The group has live members. Stop them first.");
  }
  checkAnswer(answer);
}

/** @param {Group} group */
export async function deleteGroup(group) {
  checkIdle(
    (await kafka("delete_groups", 2, { group_ids: [group.id] }, group.coordinator)).groups[0],
  );
}

/**
 * @param {Group} group
 * @param {(Place & {target: number})[]} moves
 */
export async function commitOffsets(group, moves) {
  const topics = moves.map(({ topic, index, target }) => ({
    name: topic,
    partitions: [{ index, offset: target }],
  }));
  const answer = await kafka("offset_commit", 8, { group_id: group.id, topics }, group.coordinator);
  placesOf(answer.topics, (each) => each).forEach(checkIdle);
}

/** @param {Group} group */
export function topicsOf(group) {
  return [...new Set(group.positions.map((each) => each.topic))].sort();
}

/**
 * Where each partition of the topics would go.
 * @param {Group} group
 * @param {string[]} topics
 * @param {string} strategy
 * @param {number} amount An offset, a time or a shift.
 */
export async function planReset(group, topics, strategy, amount) {
  const partitions = (await loadTopics(topics)).flatMap((topic) => topic.partitions);
  const offsets = new Map(group.positions.map((each) => [keyOf(each), each.offset]));
  const atTime = await offsetsAt(strategy === "time" ? partitions : [], Math.max(amount, 0));

  return partitions.map((partition) => {
    const { start, end } = partition;
    if (partition.isOffline) {
      throw new Refusal(`Partition ${partition.index} of ${partition.topic} has no leader.`);
    }
    const offset = offsets.get(keyOf(partition)) ?? -1;
    const wanted =
      {
        earliest: start,
        offset: amount,
        shift: Math.max(Number(offset), start) + amount,
        time: atTime(partition) < 0 ? end : atTime(partition),
      }[strategy] ?? end;
    return { ...partition, offset, target: Math.max(Math.min(wanted, end), start) };
  });
}
