// The first page: where to connect, what is flowing, and what seems stuck.

import { get } from "../api/http.js";
import { Chart } from "../ui/chart.js";
import { h, refill } from "../ui/dom.js";
import { bytes, count, rate, time } from "../ui/format.js";
import { badge, card, figures, link, muted, titleBar } from "../ui/layout.js";
import { numberColumn, table } from "../ui/table.js";
import { copyable } from "../ui/widgets.js";
import { brokerState } from "./brokers.js";

/** @typedef {import("../view.js").View} View */

const SHOWN_DAYS = 14;
const COUNTERS = ["records_in", "records_out", "bytes_in", "bytes_out"];

const recordChart = new Chart(["In", "Out"], rate);
const byteChart = new Chart(["In", "Out"], (value) => `${bytes(value)}/s`);

/** @param {string} bootstrap */
function firstSteps(bootstrap) {
  return card(
    "Send a first record",
    null,
    h(
      "p",
      {},
      "Point any Kafka client at the bootstrap address, ",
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

/** @param {any[]} hints */
function hintTable(hints) {
  if (hints.length === 0) {
    return muted("No client seems to be stuck.");
  }
  return table(
    [
      { title: "Hint", cell: (hint) => hint.message },
      numberColumn("Times", (hint) => hint.count),
      { title: "Last seen", style: "tight", cell: (hint) => time(hint.latest_ms) },
    ],
    hints,
    "",
  );
}

/** Gives a function that takes each reading of the totals, and charts how fast they have grown. */
function rateMeter() {
  /** @type {{at: number, totals: Record<string, number>} | undefined} */
  let last;
  return (/** @type {Record<string, number>} */ totals) => {
    const before = last;
    const at = performance.now();
    last = { at, totals };
    if (before) {
      const rates = COUNTERS.map(
        (name) => (1000 * Math.max(totals[name] - before.totals[name], 0)) / (at - before.at),
      );
      recordChart.add(rates.slice(0, 2));
      byteChart.add(rates.slice(2));
    }
  };
}

/** @param {View} view */
export async function showOverview(view) {
  const [summary, welcome, brokerList, usage] = Array.from({ length: 4 }, () => h("div"));
  const profile = await get("/api/v1/profile");
  const chartRates = rateMeter();

  view.show(
    "Overview",
    titleBar("Overview"),
    card("", null, summary),
    welcome,
    h(
      "div",
      { class: "columns" },
      card("Records", null, recordChart.element),
      card("Bytes", null, byteChart.element),
    ),
    card(
      "Hints about stuck clients",
      null,
      view.live(async () => hintTable((await get("/api/v1/hints")).hints)),
    ),
    card("Brokers", null, brokerList),
    card("Usage per day", muted("A unit is up to 64 KiB of one message."), usage),
  );

  await view.keep(async () => {
    /** @type {[{brokers: any[]}, {days: any[]}, Record<string, number>]} */
    const [{ brokers }, { days }, totals] = await Promise.all([
      get("/api/v1/brokers"),
      get("/api/v1/usage"),
      get("/api/v1/totals"),
    ]);
    chartRates(totals);
    refill(
      summary,
      figures({
        "Bootstrap address": copyable(brokers.map((broker) => broker.address).join(",")),
        Topics: count(totals.topics),
        Partitions: count(totals.partitions),
        Profile: profile.name,
      }),
    );
    welcome.hidden = totals.topics > 0 && days.some((day) => day.messages_in > 0);
    refill(welcome, firstSteps(brokers[0].address));
    refill(brokerList, brokerTable(brokers));
    refill(usage, usageTable(days));
  }, 1000);
}
