// Exporting a topic's records to a file, and importing them from one.

import { Refusal } from "../../api/http.js";
import { linesOf, stringify } from "../../api/json.js";
import { STEP_RECORDS, produce, readStep } from "../../api/records.js";
import { dialog } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { plural } from "../../ui/format.js";
import { muted } from "../../ui/layout.js";
import { field, messageOf, toast } from "../../ui/widgets.js";

/** @typedef {import("../../api/topics.js").Partition} Partition */
/** @typedef {import("../../api/records.js").Scan} Scan */
/** @typedef {import("../../api/records.js").StoredRecord} StoredRecord */

const IMPORT_STEP_CHARACTERS = 1 << 20;
const MAX_EXPORT_CHARACTERS = 1 << 30;
/** Those that `klamm consume --output json` writes. The others are for showing a record. */
const EXPORTED_MEMBERS = [
  "topic",
  "partition",
  "offset",
  "timestamp",
  "key",
  "key_base64",
  "value",
  "value_base64",
  "headers",
];

/**
 * @param {string} name
 * @param {BlobPart[]} parts
 */
function download(name, parts) {
  const url = URL.createObjectURL(new Blob(parts));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

/** @param {StoredRecord} record */
function exportLine(record) {
  return `${stringify(Object.fromEntries(EXPORTED_MEMBERS.map((name) => [name, record[name]])))}\n`;
}

/**
 * Saves all that the scan selects, but for aborted records.
 * @param {string} name
 * @param {Partition[]} partitions
 * @param {Scan} scan
 * @param {(text: string) => void} report
 */
export async function exportRecords(name, partitions, scan, report) {
  const offline = partitions.find((partition) => partition.isOffline);
  if (offline) {
    throw new Refusal(`Partition ${offline.index} has no leader, so its records would be missing.`);
  }
  const parts = [];
  let size = 0;
  let total = 0;
  for (const partition of partitions) {
    for (let from = partition.start; from < partition.end;) {
      const step = await readStep(partition, from, partition.end, STEP_RECORDS, {
        ...scan,
        isRaw: true,
      });
      const lines = step.records
        .filter((record) => record.transaction !== "aborted")
        .map(exportLine);
      const text = lines.join("");
      from = step.reached;
      size += text.length;
      total += lines.length;
      if (size > MAX_EXPORT_CHARACTERS) {
        throw new Refusal("That is over 1 GiB. Export it with klamm consume --output json.");
      }
      parts.push(new Blob([text]));
      report(`Exporting: ${plural(total, "record")} so far…`);
    }
  }
  download(`${name}.jsonl`, parts);
  report(`Exported ${plural(total, "record")}`);
}

/**
 * A file in pieces that fit a request, each with the number of lines before it.
 * @param {File} file
 */
async function* piecesOf(file) {
  let piece = { text: "", linesBefore: 0 };
  let lineCount = 0;
  for await (const line of linesOf(file.stream())) {
    piece.text += `${line}\n`;
    lineCount++;
    if (piece.text.length >= IMPORT_STEP_CHARACTERS) {
      yield piece;
      piece = { text: "", linesBefore: lineCount };
    }
  }
  yield piece;
}

/**
 * @param {string} topic
 * @param {() => unknown} changed
 */
export function openImport(topic, changed) {
  const file = h("input", { type: "file", required: true });
  const repartition = h("input", { type: "checkbox" });
  const progress = muted();

  const submit = async () => {
    let stored = 0;
    let linesBefore = 0;
    try {
      for await (const piece of piecesOf(/** @type {FileList} */ (file.files)[0])) {
        linesBefore = piece.linesBefore;
        stored += (await produce(topic, piece.text, repartition.checked)).records;
        fill(progress, `${plural(stored, "record")} from earlier lines are stored.`);
      }
    } catch (error) {
      // The broker counts the lines of one request.
      throw new Refusal(
        messageOf(error).replace(/(?<=line )\d+/, (line) => String(linesBefore + Number(line))),
      );
    } finally {
      changed();
    }
    toast(`Imported ${plural(stored, "record")}.`);
  };
  dialog(
    { title: `Import into ${topic}`, verb: "Import", submit },
    field(
      "File",
      file,
      "One record on each line, as Export and klamm consume --output json write them.",
    ),
    h("label", {}, repartition, " Ignore the partitions in the file, and go by the keys"),
    progress,
  );
}
