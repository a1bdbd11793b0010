// A topic's records: paging, the live tail, jumps, search, export and import.

import { Refusal } from "../api.js";
import { bar, card, fill, h, muted, spring } from "../dom.js";
import { count, plural } from "../format.js";
import { stringify } from "../json.js";
import { cutText, exported, parseCut, readForward, readPage } from "../records.js";
import { loadTopic, offsetsAt } from "../topics.js";
import { button, dialog, download, field, filterBox, select, toast } from "../widgets.js";
import { openProducer, produce, recordRow } from "./record.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../topics.js").Topic} Topic */
/** @typedef {import("../records.js").Page} Page */

const LIVE_ROWS = 200;
const LIVE_PAUSE_MS = 500;
const IMPORT_STEP_CHARACTERS = 1 << 20;
const MAX_EXPORT_CHARACTERS = 1 << 30;

class Messages {
  /**
   * @param {View} view
   * @param {Topic} topic
   */
  constructor(view, topic) {
    this.view = view;
    this.topic = topic;
    /** @type {Page | undefined} */
    this.page = undefined;
    this.loading = new AbortController();
    this.body = h("tbody");
    this.status = muted();
    this.empty = h("p", { class: "empty", hidden: true });
    this.live = button("Live tail", () => this.go({ live: view.get("live") ? "" : "1" }, true));
    this.newer = button("Newer", () => this.page && this.go({ above: cutText(this.page.high) }));
    this.older = button("Older", () => this.page && this.go({ below: cutText(this.page.low) }));
    view.signal.addEventListener("abort", () => this.loading.abort());
  }

  /** The chosen ones, with fresh offsets. */
  async partitions() {
    const chosen = this.view.get("partition");
    return (await loadTopic(this.topic.name)).partitions.filter(
      ({ index }) => chosen === "" || index === Number(chosen),
    );
  }

  /** @param {Record<string, string>} filters */
  go(filters, staysLive = false) {
    this.view.set({ above: "", below: "", ...(staysLive ? {} : { live: "" }), ...filters });
    this.view.attempt(() => this.load());
  }

  /** @param {import("../records.js").StoredRecord} record */
  row(record) {
    return recordRow(record, () => openProducer(this.topic, () => this.go({}, true), record));
  }

  async load() {
    this.loading.abort();
    const { signal } = (this.loading = new AbortController());
    const search = this.view.get("search");
    const above = this.view.get("above");
    this.page = undefined;
    this.live.ariaPressed = String(this.view.get("live") !== "");

    let scannedCount = 0;
    const scanned = (/** @type {number} */ offsets) =>
      search && fill(this.status, `Searched ${count((scannedCount += offsets))} records…`);
    const partitions = await this.partitions();
    const page = await readPage(
      partitions,
      parseCut(above || this.view.get("below")),
      above === "",
      { search, signal, scanned },
    );
    signal.throwIfAborted();

    this.page = page;
    fill(
      this.body,
      page.records.map((record) => this.row(record)),
    );
    fill(
      this.status,
      search
        ? `${plural(page.records.length, "record")} found in ${count(scannedCount)}`
        : plural(page.records.length, "record"),
    );
    fill(this.empty, search ? "No record matches." : "There are no records here.");
    this.empty.hidden = page.records.length > 0;
    this.older.disabled = partitions.every(({ index, start }) => page.low.get(index) === start);
  }

  /** Takes in what has been produced or deleted since the page was read. */
  async follow() {
    const { page, loading } = this;
    if (!page) {
      return;
    }
    const partitions = await this.partitions();
    const hasMore = partitions.some(({ index, end }) => end > (page.high.get(index) ?? 0));
    this.newer.disabled = !hasMore;
    if (
      page === this.page &&
      page.records.some(
        (record) =>
          record.offset < (partitions.find(({ index }) => index === record.partition)?.start ?? 0),
      )
    ) {
      return this.load();
    }
    if (!hasMore || this.view.get("live") === "") {
      return;
    }
    const fresh = partitions.map((each) => ({
      ...each,
      start: Math.max(page.high.get(each.index) ?? 0, each.start),
    }));
    const news = await readPage(fresh, new Map(), true, {
      search: this.view.get("search"),
      signal: loading.signal,
    });
    if (page === this.page) {
      this.page = { ...page, high: news.high };
      this.body.prepend(...news.records.map((record) => this.row(record)));
      [...this.body.children].slice(LIVE_ROWS).forEach((row) => row.remove());
      this.empty.hidden ||= news.records.length > 0;
      fill(this.status, "Following new records");
    }
  }

  openJump() {
    const offset = h("input", { type: "number", min: 0 });
    const moment = h("input", { type: "datetime-local", step: "any" });
    const submit = async () => {
      if ((offset.value === "") === (moment.value === "")) {
        throw new Refusal("Give either an offset or a time.");
      }
      const partitions = await this.partitions();
      const find = moment.value
        ? await offsetsAt(partitions, Math.max(new Date(moment.value).getTime(), 0))
        : () => Number(offset.value);
      this.go({
        above: cutText(
          new Map(partitions.map((each) => [each.index, find(each) < 0 ? each.end : find(each)])),
        ),
      });
    };
    dialog(
      { title: "Jump to", verb: "Jump", submit },
      field("Offset", offset, "In each partition that is shown."),
      field("Time", moment),
    );
  }

  /** All that the filters select, but for aborted records. */
  async export() {
    const scan = { search: this.view.get("search"), signal: this.view.signal, isRaw: true };
    const parts = [];
    let size = 0;
    for (const partition of await this.partitions()) {
      for (let from = partition.start; from < partition.end;) {
        const { records, reached } = await readForward(partition, from, partition.end, 1000, scan);
        const text = records
          .filter((record) => record.transaction !== "aborted")
          .map((record) => `${stringify(exported(record))}\n`)
          .join("");
        if ((size += text.length) > MAX_EXPORT_CHARACTERS) {
          throw new Refusal("That is over 1 GiB. Export it with klamm consume --output json.");
        }
        parts.push(new Blob([text]));
        fill(
          this.status,
          `Exported partition ${partition.index} up to offset ${count((from = reached))}`,
        );
      }
    }
    download(`${this.topic.name}.jsonl`, parts);
  }

  openImport() {
    const file = h("input", { type: "file", required: true });
    const submit = async () => {
      const text = await /** @type {FileList} */ (file.files)[0].text();
      let stored = 0;
      try {
        for (let at = 0, end; at < text.length; at = end) {
          end = text.indexOf("\n", at + IMPORT_STEP_CHARACTERS) + 1 || text.length;
          stored += (await produce(this.topic.name, text.slice(at, end))).records;
        }
      } finally {
        toast(`Imported ${plural(stored, "record")}.`);
        this.go({}, true);
      }
    };
    dialog(
      { title: `Import into ${this.topic.name}`, verb: "Import", submit },
      field(
        "File",
        file,
        "One record on each line, as Export and klamm consume --output json write them.",
      ),
    );
  }
}

/**
 * @param {View} view
 * @param {Topic} topic
 */
export function messagesTab(view, topic) {
  const messages = new Messages(view, topic);
  const choices = Object.fromEntries([
    ["", "All partitions"],
    ...topic.partitions.map(({ index }) => [index, `Partition ${index}`]),
  ]);
  const partition = select(choices, view.get("partition"), { "aria-label": "Partition" });
  partition.addEventListener("change", () => messages.go({ partition: partition.value }, true));
  const oldest = () =>
    messages.go({ above: cutText(new Map(topic.partitions.map(({ index }) => [index, 0]))) });

  view.attempt(() => messages.load()).then(() => view.keep(() => messages.follow(), LIVE_PAUSE_MS));
  return card(
    "",
    null,
    bar(
      filterBox(
        view,
        "search",
        "Search keys, values and headers",
        () => messages.go({}, true),
        "change",
      ),
      partition,
      button("Jump to…", () => messages.openJump()),
      messages.live,
      spring(),
      button("Import", () => messages.openImport()),
      button("Export", () => messages.export()),
      button("Produce", () => openProducer(topic, () => messages.go({}, true)), {
        class: "primary",
      }),
    ),
    bar(
      messages.status,
      spring(),
      button("Newest", () => messages.go({})),
      messages.newer,
      messages.older,
      button("Oldest", oldest),
    ),
    h(
      "div",
      { class: "scroll" },
      h(
        "table",
        { "aria-label": "Records" },
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            ["", "Time", "Partition", "Offset", "Key", "Value"].map((title) =>
              h("th", { scope: "col" }, title),
            ),
          ),
        ),
        messages.body,
      ),
    ),
    messages.empty,
  );
}
