// The first page: where to connect, what is flowing, and what seems stuck.

import { Refusal, get, getText, kafka } from "../api.js";
import { Chart } from "../chart.js";
import { badge, card, figures, h, link, muted, refill } from "../dom.js";
import { bytes, count, rate, time } from "../format.js";
import { numberColumn, table } from "../table.js";
import { copyable } from "../widgets.js";

const SHOWN_DAYS = 14;
const COUNTERS = ["records_in", "records_out", "bytes_in", "bytes_out"];

const recordChart = new Chart(["In", "Out"], rate);
const byteChart = new Chart(["In", "Out"], (value) => `${bytes(value)}/s`);

/** @param {{state: string}} broker */
export function brokerState({ state }) {
  return badge(state, state === "running" ? "good" : state === "paused" ? "warn" : "bad");
}

/** The sums, over all topics, of the counters. */
async function readCounters() {
  const text = await getText("/metrics");
  return COUNTERS.map((name) =>
    [...text.matchAll(new RegExp(`^klamm_${name}_total\\b.* (\\S+)$`, "gm"))].reduce(
      (sum, [, value]) => sum + Number(value),
      0,
    ),
  );
}

/** @param {string} bootstrap */
function firstSteps(bootstrap) {
  return card(
    "Send a first record",
    null,
    h(
      "p",
      {},
      "This broker has no topics yet. Point any Kafka client at it, ",
      link(["topics"], "create a topic"),
      ", or try:",
    ),
    copyable(`echo hello | klamm produce greetings -b ${bootstrap}`),
    copyable(`klamm consume greetings --from-beginning -b ${bootstrap}`),
  );
}

/** @param {any[]} brokers */
function brokerTable(brokers) {
  return table(
    [
      {
        title: "Broker",
        cell: (broker) => [broker.id, " ", broker.controller && badge("controller")],
      },
      { title: "State", cell: brokerState },
      { title: "Address", cell: (broker) => h("code", {}, broker.address) },
      { title: "Rack", cell: (broker) => broker.rack ?? muted("none") },
      numberColumn("Leads", (broker) => broker.leaders),
      {
        title: "In sync",
        style: "number",
        cell: (broker) => `${count(broker.in_sync)} of ${count(broker.replicas)}`,
      },
    ],
    brokers,
    "",
  );
}

/** @param {any[]} days */
function usageTable(days) {
  return table(
    [
      { title: "Day", cell: (day) => day.date },
      numberColumn("Topics", (day) => day.peak_topics),
      numberColumn("Partitions", (day) => day.peak_partitions),
      numberColumn("Messages in", (day) => day.messages_in),
      numberColumn("Messages out", (day) => day.messages_out),
      numberColumn("Units in", (day) => day.units_in),
      numberColumn("Units out", (day) => day.units_out),
    ],
    days.slice(-SHOWN_DAYS).reverse(),
    "Nothing has been used yet.",
  );
}

/** @param {import("../view.js").View} view */
export async function showOverview(view) {
  const [summary, welcome, brokerList, hintList, usage] = Array.from({ length: 5 }, () => h("div"));
  const profile = await get("/api/v1/profile");
  /** @type {{at: number, counters: number[]} | undefined} */
  let last;

  view.show(
    "Overview",
    h("h1", {}, "Overview"),
    card("", null, summary),
    welcome,
    h(
      "div",
      { class: "columns" },
      card("Records", null, recordChart.element),
      card("Bytes", null, byteChart.element),
    ),
    card("Hints about stuck clients", null, hintList),
    card("Brokers", null, brokerList),
    card("Usage per day", muted("A unit is a started 64 KiB of a message."), usage),
  );

  view.keep(async () => {
    const now = { counters: await readCounters(), at: performance.now() };
    const before = last;
    if (before) {
      const rates = now.counters.map(
        (total, i) => (1000 * Math.max(total - before.counters[i], 0)) / (now.at - before.at),
      );
      recordChart.add(rates.slice(0, 2));
      byteChart.add(rates.slice(2));
    }
    last = now;
  }, 1000);

  await view.keep(async () => {
    const [{ brokers }, { hints }, { days }, metadata] = await Promise.all([
      get("/api/v1/brokers"),
      get("/api/v1/hints"),
      get("/api/v1/usage"),
      // Every broker may be stopped.
      kafka("metadata", 12, { topics: null }).catch((error) =>
        error instanceof Refusal ? null : Promise.reject(error),
      ),
    ]);
    const bootstrap = brokers.map((/** @type {any} */ broker) => broker.address).join(",");
    /** @type {any[] | undefined} */
    const topics = metadata?.topics.filter((/** @type {any} */ topic) => !topic.is_internal);

    refill(
      summary,
      figures({
        "Bootstrap address": copyable(bootstrap),
        Topics: topics ? count(topics.length) : "unknown",
        Partitions: topics
          ? count(topics.reduce((sum, topic) => sum + topic.partitions.length, 0))
          : "unknown",
        Profile: profile.name,
      }),
    );
    welcome.hidden = topics?.length !== 0;
    refill(welcome, firstSteps(brokers[0].address));
    refill(brokerList, brokerTable(brokers));
    refill(usage, usageTable(days));
    refill(
      hintList,
      hints.length === 0
        ? muted("No client seems to be stuck.")
        : table(
            [
              { title: "Hint", cell: (hint) => hint.message },
              numberColumn("Times", (hint) => hint.count),
              { title: "Last seen", style: "tight", cell: (hint) => time(hint.latest_ms) },
            ],
            hints,
            "",
          ),
    );
  });
}
