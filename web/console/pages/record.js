// One record: its row, its details, and the form that produces one.

import { Refusal, call, path } from "../api.js";
import { badge, bar, h, muted } from "../dom.js";
import { bytes, count, fromBase64, hex, hexDump, time } from "../format.js";
import { indent, stringify } from "../json.js";
import { table } from "../table.js";
import { button, dialog, field, select, toast } from "../widgets.js";

/** @typedef {import("../records.js").StoredRecord} StoredRecord */
/** @typedef {import("../topics.js").Topic} Topic */

const PREVIEW_CHARACTERS = 300;
const SHOWN_BYTES = 256 * 1024;

/**
 * The start of a key or value.
 * @param {Record<string, any>} holder
 * @param {string} name
 */
function preview(holder, name) {
  const text = holder[`${name}_decoded`] ?? holder[name];
  if (typeof text === "string") {
    return text.slice(0, PREVIEW_CHARACTERS);
  }
  return muted(
    text === null ? "null" : hex(fromBase64(holder[`${name}_base64`].slice(0, PREVIEW_CHARACTERS))),
  );
}

/**
 * @param {StoredRecord} record
 * @param {"key" | "value"} name
 * @param {string} title
 */
function inFull(record, name, title) {
  const text = record[`${name}_decoded`] ?? record[name];
  if (text === null) {
    return [h("h3", {}, title), muted("null")];
  }
  const data =
    record[`${name}_base64`] === undefined
      ? new TextEncoder().encode(record[name])
      : fromBase64(record[`${name}_base64`]);
  const schema = record[`${name}_schema_id`];
  const isCut = data.length > SHOWN_BYTES;
  const notes = [
    bytes(data.length),
    schema !== undefined && `schema ${schema}`,
    text === undefined && "binary",
    isCut && "export the record to get all of it",
  ];
  return [
    h("h3", {}, [title, ...notes].filter(Boolean).join(" · ")),
    h(
      "pre",
      { tabindex: 0 },
      text === undefined
        ? hexDump(data.subarray(0, SHOWN_BYTES))
        : isCut
          ? text.slice(0, SHOWN_BYTES)
          : indent(text),
    ),
  ];
}

/**
 * @param {StoredRecord} record
 * @param {() => void} resend
 */
function details(record, resend) {
  return h(
    "tr",
    { class: "detail" },
    h(
      "td",
      { colspan: 6 },
      inFull(record, "key", "Key"),
      inFull(record, "value", "Value"),
      record.headers.length > 0 && [
        h("h3", {}, "Headers"),
        table(
          [
            { title: "Key", cell: (header) => h("code", {}, header.key ?? preview(header, "key")) },
            {
              title: "Value",
              cell: (header) => h("code", {}, header.value ?? preview(header, "value")),
            },
          ],
          record.headers,
          "",
        ),
      ],
      h("h3", {}, `Timestamp ${record.timestamp}`),
      bar(button("Resend with edits", resend)),
    ),
  );
}

/**
 * @param {StoredRecord} record
 * @param {() => void} resend
 */
export function recordRow(record, resend) {
  /** @type {HTMLElement | undefined} */
  let opened;
  const opener = h(
    "button",
    {
      class: "quiet",
      type: "button",
      "aria-expanded": "false",
      "aria-label": `Record ${record.offset} of partition ${record.partition}`,
    },
    "▸",
  );
  const onclick = () => {
    opened?.remove();
    opened = opened ? undefined : details(record, resend);
    row.after(...(opened ? [opened] : []));
    opener.ariaExpanded = String(opened !== undefined);
    opener.textContent = opened ? "▾" : "▸";
  };
  const row = h(
    "tr",
    { class: "opens", onclick },
    h("td", { class: "tight" }, opener),
    h("td", { class: "tight" }, time(record.timestamp)),
    h("td", { class: "number tight" }, record.partition),
    h("td", { class: "number tight" }, count(record.offset)),
    h("td", { class: "clip" }, preview(record, "key")),
    h(
      "td",
      { class: "clip wide" },
      record.transaction === "aborted" && badge("aborted", "bad"),
      record.transaction === "unstable" && badge("not yet stable", "warn"),
      record.value === null ? badge("tombstone", "warn") : preview(record, "value"),
    ),
  );
  return row;
}

/**
 * A box for a key or a value, with the choice of how to read it.
 * @param {string} name
 * @param {string} title
 * @param {number} rows
 * @param {Record<string, any>} record
 */
function payloadEditor(name, title, rows, record) {
  const binary = record[`${name}_base64`];
  const box = h(
    "textarea",
    { rows },
    binary === undefined ? record[name] : hex(fromBase64(binary)),
  );
  const kind = select(
    { text: "Text", hex: "Hex", null: name === "value" ? "Null (tombstone)" : "Null" },
    binary !== undefined ? "hex" : record[name] === null ? "null" : "text",
    { "aria-label": `Form of the ${name}` },
  );
  const untouched = box.value; // A text box drops carriage returns, which the record may have.
  box.addEventListener("input", () => (kind.value = kind.value === "null" ? "text" : kind.value));

  const read = () => {
    if (kind.value !== "hex") {
      return {
        [name]:
          kind.value === "null"
            ? null
            : box.value === untouched
              ? (record[name] ?? box.value)
              : box.value,
      };
    }
    const digits = box.value.replace(/\s/g, "");
    if (!/^[0-9a-f]*$/i.test(digits) || digits.length % 2 !== 0) {
      throw new Refusal(`The ${name} must be pairs of hex digits.`);
    }
    return {
      [`${name}_base64`]: btoa(
        digits.replace(/../g, (pair) => String.fromCharCode(parseInt(pair, 16))),
      ),
    };
  };
  return { elements: [field(title, box), bar(kind)], read };
}

/** @param {any[]} original */
function headersEditor(original) {
  const lines = original.map((header) =>
    `${header.key ?? "(binary)"}=${header.value ?? (header.value === null ? "(null)" : "(binary)")}`.replace(
      /[\r\n]/g,
      " ",
    ),
  );
  const box = h("textarea", { rows: 2 }, lines.join("\n"));
  const read = () =>
    box.value
      .split("\n")
      .filter((line) => line !== "")
      .map((line) => {
        const [key, ...value] = line.split("=");
        return original[lines.indexOf(line)] ?? { key, value: value.join("=") };
      });
  return { element: field("Headers", box, "One key=value on each line."), read };
}

/**
 * @param {string} topic
 * @param {string} lines Records as JSON, one on each line.
 */
export function produce(topic, lines) {
  return call("POST", path`/api/v1/topics/${topic}/records`, { body: lines });
}

/**
 * @param {Topic} topic
 * @param {() => unknown} produced
 * @param {Record<string, any>} record What the form starts with.
 */
export function openProducer(topic, produced, record = { key: null, value: "", headers: [] }) {
  const key = payloadEditor("key", "Key", 1, record);
  const value = payloadEditor("value", "Value", 7, record);
  const headers = headersEditor(record.headers);
  const partition = h("input", {
    type: "number",
    min: 0,
    max: topic.partitions.length - 1,
    placeholder: "by key",
    value: record.partition,
  });

  const submit = async () => {
    const answer = await produce(
      topic.name,
      stringify({
        ...key.read(),
        ...value.read(),
        headers: headers.read(),
        partition: partition.value === "" ? undefined : Number(partition.value),
      }),
    );
    toast(
      `Stored at offset ${answer.batches[0].offset} of partition ${answer.batches[0].partition}.`,
    );
    produced();
  };
  dialog(
    { title: `Produce to ${topic.name}`, verb: "Produce", submit },
    key.elements,
    value.elements,
    headers.element,
    field("Partition", partition),
  );
}
