// The form that produces a record, or sends one again with edits.

import { hex, hexToBase64 } from "../../api/bytes.js";
import { Refusal } from "../../api/http.js";
import { stringify } from "../../api/json.js";
import { Payload } from "../../api/payload.js";
import { produce } from "../../api/records.js";
import { dialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { splitPair } from "../../ui/format.js";
import { field, select, toast } from "../../ui/widgets.js";

/** @typedef {import("../../api/topics.js").Topic} Topic */

/**
 * A box for a key or a value, with the choice of how to read it.
 * @param {"key" | "value"} name
 * @param {string} title
 * @param {number} rows
 * @param {Record<string, any>} record
 */
function payloadEditor(name, title, rows, record) {
  const original = new Payload(record, name);
  const form = select(
    { text: "Text", hex: "Hex", null: name === "value" ? "Null (tombstone)" : "Null" },
    original.isBinary ? "hex" : original.isNull ? "null" : "text",
    { "aria-label": `Form of the ${name}`, class: "small" },
  );
  const box = h(
    "textarea",
    { rows, oninput: () => (form.value = form.value === "null" ? "text" : form.value) },
    original.isBinary ? hex(original.bytes()) : original.text,
  );
  const untouched = box.value; // A text box drops carriage returns, which the record may have.

  const read = () => {
    if (form.value === "null") {
      return { [name]: null };
    }
    if (form.value === "text") {
      return { [name]: box.value === untouched ? box.defaultValue : box.value };
    }
    const base64 = hexToBase64(box.value);
    if (base64 === null) {
      throw new Refusal(`The ${name} must be pairs of hex digits.`);
    }
    return { [`${name}_base64`]: base64 };
  };
  const hint =
    original.schemaId === undefined
      ? undefined
      : `These are the bytes as schema ${original.schemaId} encodes them.`;
  const element = field(title, box, hint);
  box.before(form);
  box.autofocus = name === "key";
  return { element, read };
}

/** @param {Payload} part */
function headerText(part) {
  if (part.isNull) {
    return "(null)";
  }
  return part.text?.replace(/[\r\n]/g, " ") ?? `(${hex(part.bytes())})`;
}

/**
 * A line that is left alone stands for the header that it was made from, whatever bytes that has.
 * @param {any[]} original
 */
function headersEditor(original) {
  const lines = original.map(
    (header) =>
      `${headerText(new Payload(header, "key"))}=${headerText(new Payload(header, "value"))}`,
  );
  const box = h("textarea", { rows: 2 }, lines.join("\n"));
  const read = () =>
    box.value
      .split("\n")
      .filter((line) => line !== "")
      .map((line) => original[lines.indexOf(line)] ?? splitPair(line));
  return { element: field("Headers", box, "One key=value on each line."), read };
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
    key.element,
    value.element,
    headers.element,
    field("Partition", partition),
  );
}
