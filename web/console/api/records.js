// Reads and writes records. Each read is a small step, so a search through millions of records
// never holds up the broker, and can be given up at any time.

import { call, path } from "./http.js";

/** @typedef {import("./topics.js").Partition} Partition */

export const STEP_RECORDS = 1000;

/** @typedef {{partition: number, offset: number, timestamp: number | bigint} & Record<string, any>} StoredRecord */
/** @typedef {{search: string, signal: AbortSignal, isRaw?: boolean}} Scan */

/**
 * Some of the first records in [from, to), perhaps none, and the offset at which reading stopped.
 * @param {Partition} partition
 * @param {number} from
 * @param {number} to
 * @param {number} limit
 * @param {Scan} scan
 * @returns {Promise<{records: StoredRecord[], reached: number}>}
 */
export async function readStep({ topic, index }, from, to, limit, { search, signal, isRaw }) {
  const { records, next_offset } = await call(
    "GET",
    path`/api/v1/topics/${topic}/partitions/${index}/records`,
    {
      signal,
      query: { offset: from, end_offset: to, limit, search, decode: !isRaw },
    },
  );
  return { records, reached: next_offset > from ? next_offset : to };
}

/**
 * @param {string} topic
 * @param {string} lines Records as JSON, one on each line.
 * @param {boolean} repartition Whether to ignore the partitions that they name.
 */
export function produce(topic, lines, repartition = false) {
  return call("POST", path`/api/v1/topics/${topic}/records`, {
    body: lines,
    query: { repartition },
  });
}
