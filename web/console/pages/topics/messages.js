// A topic's records: paging, the live tail, jumps and search.

import { Refusal } from "../../api/http.js";
import { Pager, cutText, parseCut } from "../../api/pager.js";
import { loadTopic, offsetsAt } from "../../api/topics.js";
import { dialog } from "../../ui/dialog.js";
import { fill, h, refill } from "../../ui/dom.js";
import { count, plural } from "../../ui/format.js";
import { bar, card, spring } from "../../ui/layout.js";
import { button, field, filterBox, select } from "../../ui/widgets.js";
import { openProducer } from "./produce.js";
import { RecordTable } from "./record-table.js";
import { exportRecords, openImport } from "./transfer.js";

/** @typedef {import("../../api/pager.js").Cut} Cut */
/** @typedef {import("../../api/pager.js").Page} Page */
/** @typedef {import("../../api/topics.js").Partition} Partition */
/** @typedef {import("../../api/records.js").StoredRecord} StoredRecord */
/** @typedef {import("../../api/topics.js").Topic} Topic */
/** @typedef {import("../../view.js").View} View */

const LIVE_ROWS = 200;
const LIVE_PAUSE_MS = 500;
const PROGRESS_PAUSE_MS = 300;

class Messages {
  /**
   * @param {View} view
   * @param {Topic} topic
   */
  constructor(view, topic) {
    this.view = view;
    this.topic = topic;
    /**
     * Undefined while one is being read.
     * @type {Page | undefined}
     */
    this.page = undefined;
    this.reading = new AbortController();
    this.loadTask = () => this.load();
    this.table = new RecordTable((record) => this.openProducer(record));
    this.status = h("span", { class: "muted", role: "status" });
    this.offline = h("p", { class: "notice", hidden: true });
    this.stop = button("Stop", () => this.reading.abort(), { class: "small", hidden: true });
    this.live = button("Live tail", () => void this.go({ live: this.isLive() ? "" : "1" }));
    this.newer = button("Newer", () => this.page && this.turnTo("above", this.page.high));
    this.older = button("Older", () => this.page && this.turnTo("below", this.page.low));
    view.signal.addEventListener("abort", () => this.reading.abort());
  }

  isLive() {
    return this.view.get("live") !== "";
  }

  /** The chosen ones, with fresh offsets. */
  async partitions() {
    const chosen = this.view.get("partition");
    return (await loadTopic(this.topic.name)).partitions.filter(
      ({ index }) => chosen === "" || index === Number(chosen),
    );
  }

  /**
   * Shows the newest records, unless the filters give a cut.
   * @param {Record<string, string>} filters
   */
  go(filters = {}) {
    this.view.set({ above: "", below: "", ...filters });
    return this.view.attempt(this.loadTask);
  }

  /**
   * @param {"above" | "below"} side
   * @param {Cut} cut
   */
  turnTo(side, cut) {
    this.go({ live: "", [side]: cutText(cut) });
  }

  /** @param {StoredRecord} [record] */
  openProducer(record) {
    openProducer(this.topic, () => this.go(), record);
  }

  /** @param {Pager} pager */
  showProgress(pager) {
    const { done, total } = pager.progress();
    this.table.show(pager.page().records);
    this.stop.hidden = false;
    fill(this.status, `Read ${count(done)} of ${count(total)}…`);
  }

  /** Reads the page that the address names. What it has found stays if it is stopped. */
  async load() {
    this.reading.abort();
    const reading = (this.reading = new AbortController());
    const isLatest = () => reading === this.reading;
    const search = this.view.get("search");
    const above = this.view.get("above");
    this.page = undefined;
    this.newer.ariaDisabled = this.older.ariaDisabled = "true";
    this.live.ariaPressed = String(this.isLive());

    const partitions = await this.partitions();
    const cut = parseCut(above || this.view.get("below"));
    const pager = new Pager(partitions, cut, above === "", { search, signal: reading.signal });
    const ticker = setInterval(() => isLatest() && this.showProgress(pager), PROGRESS_PAUSE_MS);
    try {
      await pager.read();
    } finally {
      clearInterval(ticker);
      if (isLatest()) {
        this.reading = new AbortController();
        reading.abort();
        this.showPage(pager, partitions);
      }
    }
  }

  /**
   * @param {Pager} pager
   * @param {Partition[]} partitions
   */
  showPage(pager, partitions) {
    const page = (this.page = pager.page());
    const { done, total } = pager.progress();
    const found = plural(page.records.length, "record");
    const { search } = pager.scan;

    this.stop.hidden = true;
    this.table.show(page.records, search ? "No record matches." : "There are no records here.");
    fill(this.status, search ? `${found} found in ${count(done)} of ${count(total)}` : found);
    this.showNeighbours(page, partitions);
  }

  /**
   * @param {Page} page
   * @param {Partition[]} partitions
   */
  showNeighbours(page, partitions) {
    const offline = partitions.filter((each) => each.isOffline).map((each) => each.index);
    this.offline.hidden = offline.length === 0;
    refill(this.offline, `Partitions without a leader are left out: ${offline.join(", ")}.`);
    this.newer.ariaDisabled = String(this.isLive() || !hasNewer(page, partitions));
    this.older.ariaDisabled = String(
      this.isLive() || partitions.every(({ index, start }) => (page.low.get(index) ?? 0) <= start),
    );
  }

  /** Takes in what has been produced or deleted since the page was read. */
  async watch() {
    const { page } = this;
    const partitions = page ? await this.partitions() : [];
    if (!page || page !== this.page) {
      return;
    }
    const mayHaveSettled =
      this.isLive() && page.records.some((record) => record.transaction === "unstable");
    if (isOutdated(page, partitions) || (mayHaveSettled && hasNewer(page, partitions))) {
      await this.view.attempt(this.loadTask);
    } else if (this.isLive() && hasNewer(page, partitions)) {
      await this.extend(page, partitions);
    } else {
      this.showNeighbours(page, partitions);
    }
  }

  /**
   * Puts the newest records on top of the page.
   * @param {Page} page
   * @param {Partition[]} partitions
   */
  async extend(page, partitions) {
    const unseen = partitions.map((each) => ({
      ...each,
      start: Math.max(page.high.get(each.index) ?? 0, each.start),
    }));
    const scan = { search: this.view.get("search"), signal: this.reading.signal };
    const pager = new Pager(unseen, new Map(), true, scan);
    await pager.read();
    if (page === this.page) {
      const { records, low, high } = pager.page();
      const hasSkipped = unseen.some(({ index, start }) => low.get(index) !== start);
      this.page = {
        low: page.low,
        high,
        records: [...records, ...page.records].slice(0, LIVE_ROWS),
      };
      this.table.show(this.page.records);
      fill(
        this.status,
        hasSkipped ? "Following; too many arrive to show them all" : "Following new records",
      );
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
      const cut = new Map(
        partitions.map((each) => [
          each.index,
          find(each) < 0 ? each.end : Math.min(find(each), each.end),
        ]),
      );
      this.go({ live: "", above: cutText(cut) }).then(() => this.table.pointAtOldest());
    };
    dialog(
      { title: "Jump to", verb: "Jump", submit },
      field("Offset", offset, "In each partition that is shown."),
      field("Time", moment),
    );
  }

  async export() {
    const scan = { search: this.view.get("search"), signal: this.view.signal };
    await exportRecords(this.topic.name, await this.partitions(), scan, (text) =>
      fill(this.status, text),
    );
  }
}

/**
 * @param {Page} page
 * @param {Partition[]} partitions
 */
function hasNewer(page, partitions) {
  return partitions.some(
    ({ index, start, end }) => end > Math.max(page.high.get(index) ?? 0, start),
  );
}

/**
 * Whether records of the page are gone: deleted from the start, or cut off the end by a restore.
 * @param {Page} page
 * @param {Partition[]} partitions
 */
function isOutdated(page, partitions) {
  const starts = new Map(partitions.map(({ index, start }) => [index, start]));
  return (
    page.records.some(({ partition, offset }) => offset < (starts.get(partition) ?? 0)) ||
    partitions.some(({ index, end }) => end < (page.high.get(index) ?? 0))
  );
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
  const partition = select(choices, view.get("partition"), {
    "aria-label": "Partition",
    onchange: () => messages.go({ partition: partition.value }),
  });
  const oldest = () =>
    messages.turnTo("above", new Map(topic.partitions.map(({ index }) => [index, 0])));

  view.attempt(messages.loadTask);
  view.keep(async () => messages.isLive() || messages.watch());
  view.keep(async () => messages.isLive() && messages.watch(), LIVE_PAUSE_MS);
  return card(
    "",
    null,
    bar(
      filterBox(view, "search", "Search keys, values and headers", () => messages.go(), true),
      partition,
      button("Jump to…", () => messages.openJump()),
      messages.live,
      spring(),
      button("Import", () => openImport(topic.name, () => messages.go())),
      button("Export", () => messages.export()),
      button("Produce", () => messages.openProducer(), { class: "primary" }),
    ),
    bar(
      messages.status,
      messages.stop,
      spring(),
      h(
        "div",
        { class: "joined" },
        button("Newest", () => void messages.go()),
        messages.newer,
        messages.older,
        button("Oldest", oldest),
      ),
    ),
    messages.offline,
    messages.table.element,
  );
}
