// Reads one page of records from many partitions, merged by time.

import { STEP_RECORDS, readStep } from "./records.js";

/** @typedef {import("./topics.js").Partition} Partition */
/** @typedef {import("./records.js").Scan} Scan */
/** @typedef {import("./records.js").StoredRecord} StoredRecord */

const PAGE_RECORDS = 50;
const WIDEST_WINDOW = 100000;
/** A browser has six connections to a host, and the rest of the page needs some. */
const PARALLEL_READS = 4;

/**
 * For each partition, the offset at which a page is cut off from its neighbour.
 * @typedef {Map<number, number>} Cut
 */
/** @typedef {{records: StoredRecord[], low: Cut, high: Cut}} Page */
/**
 * @typedef {object} Cursor
 * @property {Partition} partition
 * @property {number} near Where it set out.
 * @property {number} reached How far it has read.
 * @property {number} width How many offsets it reads next, going down; how many records, going up.
 * @property {StoredRecord[]} records The nearest first.
 */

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

/** The page just below or just above a cut. A partition that the cut lacks is cut at its end. */
export class Pager {
  /**
   * @param {Partition[]} partitions
   * @param {Cut} cut
   * @param {boolean} isBelow
   * @param {Scan} scan
   */
  constructor(partitions, cut, isBelow, scan) {
    this.isBelow = isBelow;
    this.scan = scan;
    const width = Math.min(Math.ceil((2 * PAGE_RECORDS) / partitions.length), PAGE_RECORDS);
    /** @type {Cursor[]} */
    this.cursors = partitions.map((partition) => {
      const { index, start, end } = partition;
      const near = Math.max(Math.min(cut.get(index) ?? end, end), start);
      return { partition, near, reached: near, width, records: [] };
    });
  }

  /** @param {Cursor} cursor */
  unread({ partition, reached }) {
    return this.isBelow ? reached - partition.start : partition.end - reached;
  }

  /** How many offsets have been read, and how many there are on this side of the cut. */
  progress() {
    const sum = (/** @type {(cursor: Cursor) => number} */ figure) =>
      this.cursors.reduce((total, cursor) => total + figure(cursor), 0);
    const done = sum(({ near, reached }) => Math.abs(near - reached));
    return { done, total: done + sum((cursor) => this.unread(cursor)) };
  }

  /**
   * Logs are read forwards only, so this reads a window, which widens while it finds little.
   * @param {Cursor} cursor
   */
  async stepDown(cursor) {
    const { partition, reached: to } = cursor;
    const from = Math.max(to - cursor.width, partition.start);
    const found = [];
    for (let at = from; at < to;) {
      if (found.length === STEP_RECORDS) {
        cursor.width = Math.ceil((to - from) / 4); // Too many to fetch just for the last few.
        return;
      }
      const step = await readStep(partition, at, to, STEP_RECORDS - found.length, this.scan);
      found.push(...step.records);
      at = step.reached;
    }
    cursor.records.push(...found.reverse());
    cursor.reached = from;
    cursor.width = Math.min(cursor.width * 4, WIDEST_WINDOW);
  }

  /** @param {Cursor} cursor */
  async stepUp(cursor) {
    const { partition, reached, width } = cursor;
    const step = await readStep(partition, reached, partition.end, width, this.scan);
    cursor.records.push(...step.records);
    cursor.reached = step.reached;
    cursor.width = Math.min(width * 4, PAGE_RECORDS);
  }

  /** A page of what has been read, the nearest first, and how many of them each cursor gave. */
  merge() {
    const records = [];
    const taken = this.cursors.map(() => 0);
    while (records.length < PAGE_RECORDS) {
      const heads = this.cursors.map((cursor, i) => cursor.records[taken[i]]);
      const waiting = heads.filter((head) => head !== undefined);
      if (waiting.length === 0) {
        break;
      }
      const next = waiting.reduce((best, head) =>
        head.timestamp > best.timestamp === this.isBelow ? head : best,
      );
      records.push(next);
      taken[heads.indexOf(next)]++;
    }
    return { records, taken };
  }

  /** The cursors whose next record may belong on the page. */
  behind() {
    const { taken } = this.merge();
    return this.cursors.filter(
      (cursor, i) =>
        taken[i] === cursor.records.length && taken[i] < PAGE_RECORDS && this.unread(cursor) > 0,
    );
  }

  /** Reads until the page is complete. */
  async read() {
    for (let queue = this.behind(); queue.length > 0; queue = this.behind()) {
      const work = async () => {
        for (let cursor; (cursor = queue.shift());) {
          await (this.isBelow ? this.stepDown(cursor) : this.stepUp(cursor));
        }
      };
      await Promise.all(Array.from({ length: PARALLEL_READS }, work));
    }
  }

  /**
   * What has been found so far, newest first. Going on from its cuts misses nothing, even if the
   * reading was given up.
   * @returns {Page}
   */
  page() {
    const { records, taken } = this.merge();
    const near = new Map(this.cursors.map(({ partition, near }) => [partition.index, near]));
    const far = new Map(
      this.cursors.map((cursor, i) => {
        const next = cursor.records[taken[i]];
        return [cursor.partition.index, next ? next.offset + Number(this.isBelow) : cursor.reached];
      }),
    );
    return this.isBelow
      ? { records, low: far, high: near }
      : { records: records.reverse(), low: near, high: far };
  }
}
