// The transactions that are open, through Kafka's own requests.

import { kafka } from "./http.js";
import { loadBrokerIds } from "./topics.js";

/** @param {number} broker */
async function openTransactionsOf(broker) {
  const listed = await kafka(
    "list_transactions",
    0,
    { states: ["Ongoing", "PrepareCommit", "PrepareAbort"] },
    broker,
  );
  const ids = listed.transactions.map((/** @type {any} */ each) => each.transactional_id);
  return ids.length === 0
    ? []
    : (await kafka("describe_transactions", 0, { transactional_ids: ids }, broker)).transactions;
}

export async function loadOpenTransactions() {
  return (await Promise.all((await loadBrokerIds()).map(openTransactionsOf))).flat();
}
