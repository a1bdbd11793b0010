// What the overview and the test controls both show of a broker.

import { badge } from "../ui/layout.js";

/** @param {{state: string}} broker */
export function brokerState({ state }) {
  return badge(state, state === "running" ? "good" : state === "paused" ? "warn" : "bad");
}
