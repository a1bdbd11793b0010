// Reads pages of records from many partitions. Each request is a small step, so a search through
// millions of records never holds up the broker, and can be given up at any time.

import { call, path } from "./api.js";

export const PAGE_RECORDS = 50;
const STEP_RECORDS = 1000;
const WIDEST_WINDOW = 100000;

/** @typedef {import("./topics.js").Partition} Partition */
/** @typedef {{partition: number, offset: number, timestamp: number | bigint} & Record<string, any>} StoredRecord */
/** @typedef {{search: string, signal: AbortSignal, scanned?: (offsets: number) => void, isRaw?: boolean}} Scan */
/**
 * For each partition, the offset at which a page is cut off from its neighbour.
 * @typedef {Map<number, number>} Cut
 */
/** @typedef {{records: StoredRecord[], low: Cut, high: Cut}} Page */

/**
 * The first records in [from, to), up to `limit`, and the offset at which reading stopped.
 * @param {Partition} partition
 * @param {number} from
 * @param {number} to
 * @param {number} limit
 * @param {Scan} scan
 */
export async function readForward(
  { topic, index },
  from,
  to,
  limit,
  { search, signal, scanned, isRaw },
) {
  /** @type {StoredRecord[]} */
  const records = [];
  while (from < to && records.length < limit) {
    const step = await call("GET", path`/api/v1/topics/${topic}/partitions/${index}/records`, {
      signal,
      query: {
        offset: from,
        end_offset: to,
        limit: Math.min(limit - records.length, STEP_RECORDS),
        search,
        decode: !isRaw,
      },
    });
    records.push(...step.records);
    scanned?.(step.next_offset - from);
    from = step.next_offset > from ? step.next_offset : to;
  }
  return { records, reached: from };
}

/**
 * The last page of records below `to`. The window widens while it finds little.
 * @param {Partition} partition
 * @param {number} to
 * @param {Scan} scan
 */
async function readBackward(partition, to, scan) {
  /** @type {StoredRecord[]} */
  let records = [];
  for (let width = PAGE_RECORDS; to > partition.start && records.length < PAGE_RECORDS;) {
    const from = Math.max(to - width, partition.start);
    const found = await readForward(partition, from, to, STEP_RECORDS, scan);
    if (found.reached < to) {
      width = Math.ceil((to - from) / 4); // Too many to fetch just for the last few.
      continue;
    }
    records = [...found.records, ...records];
    to = from;
    width = Math.min(width * 4, WIDEST_WINDOW);
  }
  return { records, reached: to };
}

/**
 * Takes a page from the heads of the queues, by time, keeping each queue's order.
 * @param {StoredRecord[][]} queues
 * @param {boolean} isNewestFirst
 */
function merge(queues, isNewestFirst) {
  const page = [];
  for (
    let waiting;
    page.length < PAGE_RECORDS && (waiting = queues.filter((queue) => queue.length > 0)).length > 0;
  ) {
    const next = waiting.reduce((best, queue) =>
      queue[0].timestamp > best[0].timestamp === isNewestFirst ? queue : best,
    );
    page.push(/** @type {StoredRecord} */ (next.shift()));
  }
  return page;
}

/**
 * The page just below or just above a cut, newest first. A partition that the cut lacks is cut at its end.
 * @param {Partition[]} partitions
 * @param {Cut} cut
 * @param {boolean} isBelow
 * @param {Scan} scan
 * @returns {Promise<Page>}
 */
export async function readPage(partitions, cut, isBelow, scan) {
  const near = partitions.map(({ index, start, end }) =>
    Math.max(Math.min(cut.get(index) ?? end, end), start),
  );
  const reads = await Promise.all(
    partitions.map((partition, i) =>
      isBelow
        ? readBackward(partition, near[i], scan)
        : readForward(partition, near[i], partition.end, PAGE_RECORDS, scan),
    ),
  );

  const queues = reads.map(({ records }) => (isBelow ? records.reverse() : records));
  const records = merge(queues, isBelow);
  const far = queues.map((left, i) =>
    left.length > 0 ? left[0].offset + Number(isBelow) : reads[i].reached,
  );
  const [low, high] = (isBelow ? [far, near] : [near, far]).map(
    (offsets) => new Map(partitions.map(({ index }, i) => [index, offsets[i]])),
  );
  return { records: isBelow ? records : records.reverse(), low, high };
}

/** @param {Cut} cut */
export function cutText(cut) {
  return [...cut].map(([index, offset]) => `${index}-${offset}`).join(".");
}

/**
 * @param {string} text
 * @returns {Cut}
 */
export function parseCut(text) {
  return new Map(
    [...text.matchAll(/(\d+)-(\d+)/g)].map(([, index, offset]) => [Number(index), Number(offset)]),
  );
}

/**
 * A record as `klamm consume --output json` writes it, without what the console adds.
 * @param {StoredRecord} record
 */
export function exported({
  topic,
  partition,
  offset,
  timestamp,
  key,
  key_base64,
  value,
  value_base64,
  headers,
}) {
  return { topic, partition, offset, timestamp, key, key_base64, value, value_base64, headers };
}
