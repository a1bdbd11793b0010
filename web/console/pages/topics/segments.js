// The picture and the table of one partition's segments.

import { h } from "../../ui/dom.js";
import { bytes, count, duration } from "../../ui/format.js";
import { badge, bar } from "../../ui/layout.js";
import { numberColumn, table } from "../../ui/table.js";

const SHOWN_SEGMENTS = 200;

/** @param {any} segment */
function compactedShare({ base_offset, end_offset, compacted_offsets }) {
  return compacted_offsets / Math.max(end_offset - base_offset, 1);
}

/** @param {any} segment */
function fateOf({ expires_in_ms, exceeds_size }) {
  if (exceeds_size || expires_in_ms === 0) {
    return "at the next check";
  }
  return expires_in_ms === null ? "never by age" : `in ${duration(expires_in_ms)}`;
}

/** @param {any} segment */
function block(segment) {
  const compacted = h("div");
  const element = h(
    "div",
    {
      class: `segment ${segment.active ? "active" : "sealed"}`,
      title: `From offset ${count(segment.base_offset)}: ${bytes(segment.size_bytes)}`,
    },
    compacted,
    h("small", {}, `${bytes(segment.size_bytes)}\n${duration(segment.age_ms)}`),
  );
  compacted.style.width = `${100 * compactedShare(segment)}%`;
  element.style.flexGrow = String(segment.size_bytes + 1);
  return element;
}

/** @param {any[]} segments */
export function segmentPicture(segments) {
  const shown = segments.slice(-SHOWN_SEGMENTS);
  return [
    shown.length > 0 &&
      h(
        "div",
        { class: "segments", role: "img", "aria-label": "The segments, by size" },
        shown.map(block),
      ),
    shown.length > 0 &&
      bar(
        [
          ["sealed", "sealed"],
          ["series-1", "compacted"],
          ["active", "active"],
        ].map(([style, name]) => h("small", { class: `legend muted ${style}` }, name)),
      ),
    shown.length < segments.length &&
      h(
        "p",
        { class: "muted" },
        `These are the last ${SHOWN_SEGMENTS} of ${count(segments.length)}.`,
      ),
    table(
      [
        {
          title: "Offsets",
          cell: (each) => [
            each.end_offset > each.base_offset
              ? `${count(each.base_offset)}–${count(each.end_offset - 1)} `
              : `from ${count(each.base_offset)} `,
            each.active && badge("active", "good"),
          ],
        },
        numberColumn("Size", (each) => each.size_bytes, bytes),
        numberColumn("Age", (each) => each.age_ms, duration),
        numberColumn("Compacted", compactedShare, (share) => `${Math.round(100 * share)}%`),
        { title: "Retention takes it", cell: fateOf },
      ],
      shown.reverse(),
      "Nothing has been written yet.",
    ),
  ];
}
