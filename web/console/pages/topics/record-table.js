// The table of records: a line for each, which opens to show all of it.

import { hex, hexDump } from "../../api/bytes.js";
import { Payload } from "../../api/payload.js";
import { codeBlock } from "../../ui/code.js";
import { fill, h } from "../../ui/dom.js";
import { bytes, count, time } from "../../ui/format.js";
import { badge, bar, muted } from "../../ui/layout.js";
import { button, copyButton } from "../../ui/widgets.js";

/** @typedef {import("../../ui/dom.js").Child} Child */
/** @typedef {import("../../api/records.js").StoredRecord} StoredRecord */

const PREVIEW_CHARACTERS = 300;
const SHOWN_BYTES = 256 * 1024;
const COLUMNS = { "": "", Time: "", Partition: "number", Offset: "number", Key: "", Value: "" };

/**
 * @param {Payload} payload
 * @param {number} characters
 */
function preview(payload, characters = PREVIEW_CHARACTERS) {
  if (payload.isNull || payload.text === "") {
    return h("em", { class: "muted" }, payload.isNull ? "null" : "empty");
  }
  return payload.text?.slice(0, characters) ?? muted(hex(payload.bytes(characters / 3)));
}

/**
 * @param {string} title
 * @param {Payload} payload
 */
function inFull(title, payload) {
  if (payload.isNull || payload.text === "") {
    return h("div", {}, h("h3", {}, title), preview(payload));
  }
  const { text, schemaId } = payload;
  const data = payload.bytes();
  const isCut = Math.max(data.length, text?.length ?? 0) > SHOWN_BYTES;
  const notes = [
    bytes(data.length),
    schemaId !== undefined && `decoded with schema ${schemaId}`,
    isCut && "only the start is shown",
  ];
  const asHex = () =>
    h("pre", { tabindex: 0, class: "hex" }, hexDump(data.subarray(0, SHOWN_BYTES)));
  const asText = () =>
    codeBlock((text ?? payload.utf8 ?? new TextDecoder().decode(data)).slice(0, SHOWN_BYTES));
  const place = h("div", {}, text === undefined ? asHex() : asText());

  /** @param {HTMLElement} clicked */
  const toggle = (clicked) => {
    const wasHex = clicked.ariaPressed === "true";
    clicked.ariaPressed = String(!wasHex);
    fill(place, wasHex ? asText() : asHex());
  };
  const name = `the ${title.toLowerCase()}`;
  return h(
    "div",
    {},
    bar(
      h("h3", { class: "grow" }, title, " ", muted(notes.filter(Boolean).join(" · "))),
      button("Hex", toggle, {
        class: "small",
        "aria-label": `Hex of ${name}`,
        "aria-pressed": String(text === undefined),
      }),
      copyButton(text ?? hex(data), name),
    ),
    place,
  );
}

/** @param {Record<string, any>[]} headers */
function headerList(headers) {
  /** @type {(header: Record<string, any>, name: "key" | "value") => Child} */
  const part = (header, name) => h("code", {}, preview(new Payload(header, name), SHOWN_BYTES));
  return h(
    "dl",
    { class: "headers" },
    headers.flatMap((header) => [
      h("dt", {}, part(header, "key")),
      h("dd", {}, part(header, "value")),
    ]),
  );
}

/**
 * @param {StoredRecord} record
 * @param {() => void} resend
 */
function details(record, resend) {
  const facts = h(
    "div",
    { class: "stack" },
    inFull("Key", new Payload(record, "key")),
    record.headers.length > 0 && h("div", {}, h("h3", {}, "Headers"), headerList(record.headers)),
    h("div", {}, h("h3", {}, "Timestamp"), h("code", {}, record.timestamp)),
    bar(button("Resend with edits", resend)),
  );
  return h(
    "tr",
    { class: "detail" },
    h(
      "td",
      { colspan: Object.keys(COLUMNS).length },
      h("div", { class: "record" }, inFull("Value", new Payload(record, "value")), facts),
    ),
  );
}

/**
 * @param {StoredRecord} record
 * @param {() => void} resend
 */
function recordRows(record, resend) {
  const value = new Payload(record, "value");
  const opener = h("button", {
    class: "quiet chevron",
    type: "button",
    "aria-expanded": "false",
    "aria-label": `Record ${record.offset} of partition ${record.partition}`,
  });
  const onclick = () => {
    const wasOpen = opener.ariaExpanded === "true";
    opener.ariaExpanded = String(!wasOpen);
    if (wasOpen) {
      line.nextSibling?.remove();
    } else {
      line.after(details(record, resend));
    }
  };
  const line = h(
    "tr",
    { class: "opens", onclick },
    h("td", { class: "tight" }, opener),
    h("td", { class: "tight" }, time(record.timestamp)),
    h("td", { class: "number tight" }, record.partition),
    h("td", { class: "number tight" }, count(record.offset)),
    h("td", { class: "clip" }, preview(new Payload(record, "key"))),
    h(
      "td",
      { class: "clip wide" },
      record.transaction === "aborted" && badge("aborted", "bad"),
      record.transaction === "unstable" && badge("not yet stable", "warn"),
      value.isNull ? badge("tombstone", "warn") : preview(value),
    ),
  );
  return h("tbody", {}, line);
}

export class RecordTable {
  /** @param {(record: StoredRecord) => void} resend */
  constructor(resend) {
    this.resend = resend;
    /** @type {Map<string, HTMLElement>} */
    this.rows = new Map();
    this.head = h(
      "thead",
      {},
      h(
        "tr",
        {},
        Object.entries(COLUMNS).map(([title, style]) =>
          h("th", { scope: "col", class: style }, title),
        ),
      ),
    );
    this.empty = h("p", { class: "empty" }, "Loading…");
    this.element = h(
      "div",
      { class: "scroll" },
      h("table", { class: "records", "aria-label": "Records" }, this.head),
      this.empty,
    );
  }

  /**
   * A record that is shown already stays as it is: open or closed, and with the focus.
   * @param {StoredRecord[]} records
   * @param {string} empty What to say if there are none.
   */
  show(records, empty = "Nothing is found so far.") {
    const rows = new Map(
      records.map((record) => {
        const key = [record.partition, record.offset, record.timestamp, record.transaction].join();
        return [key, this.rows.get(key) ?? recordRows(record, () => this.resend(record))];
      }),
    );
    this.rows.forEach((row, key) => rows.has(key) || row.remove());
    this.rows = rows;

    /** @type {HTMLElement} */
    let previous = this.head;
    for (const row of rows.values()) {
      if (previous.nextSibling !== row) {
        previous.after(row);
      }
      previous = row;
    }
    fill(this.empty, empty);
    this.empty.hidden = records.length > 0;
  }

  /** Brings the last record into view, which is the one that a jump was after. */
  pointAtOldest() {
    [...this.rows.values()].at(-1)?.querySelector("button")?.focus();
  }
}
