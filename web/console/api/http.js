// Calls the broker's HTTP API.

import { linesOf, parse, stringify } from "./json.js";

const SILENCE_MS = 15000;

/** The broker refused. The message is fit for the user. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** The broker did not answer. The window also gets an "outage" event. */
export class Outage extends Error {}

/** @typedef {{body?: unknown, query?: Record<string, unknown>, signal?: AbortSignal}} Options */

/**
 * A template tag that escapes the parts of a path.
 * @param {TemplateStringsArray} fixed
 * @param {...(string | number)} parts
 */
export function path(fixed, ...parts) {
  return String.raw({ raw: fixed }, ...parts.map(encodeURIComponent));
}

/**
 * @template T
 * @param {Promise<T>} transfer
 * @param {AbortSignal} [signal]
 */
async function guarded(transfer, signal) {
  try {
    return await transfer;
  } catch (error) {
    if (signal?.aborted) {
      throw error;
    }
    dispatchEvent(new Event("outage"));
    throw new Outage("The broker does not answer.");
  }
}

/**
 * @param {string} method
 * @param {string} target
 * @param {Options} options
 */
async function send(method, target, { body, query = {}, signal }) {
  const url = new URL(target, location.origin);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== "") {
      url.searchParams.set(name, String(value));
    }
  }
  const response = await guarded(
    fetch(url, {
      method,
      signal,
      headers: { Accept: "application/json", "Content-Type": "application/json" },
      body: body === undefined || typeof body === "string" ? body : stringify(body),
    }),
    signal,
  );
  if (!response.ok) {
    const answer = await response.json().catch(() => ({}));
    throw new Refusal(answer.message ?? response.statusText, response.status);
  }
  return response;
}

/**
 * @param {string} method
 * @param {string} target
 * @param {Options} options
 * @returns {Promise<any>}
 */
export async function call(method, target, options = {}) {
  const text = await guarded((await send(method, target, options)).text(), options.signal);
  return text === "" ? null : parse(text);
}

/**
 * @param {string} target
 * @param {Options["query"]} query
 */
export function get(target, query = {}) {
  return call("GET", target, { query });
}

/**
 * Gives `fallback` where there is no such thing.
 * @template T
 * @param {Promise<any>} answer
 * @param {T} fallback
 * @returns {Promise<any>}
 */
export function orElse(answer, fallback) {
  return answer.catch((error) =>
    error instanceof Refusal && error.status === 404 ? fallback : Promise.reject(error),
  );
}

/**
 * Opens a stream of JSON, and hands over each line until it has `ended` or the signal is given.
 * @param {string} target
 * @param {Options} options
 * @param {(value: any) => void} take
 */
export async function stream(target, options, take) {
  const response = await send("GET", target, options);
  const lines = linesOf(/** @type {ReadableStream} */ (response.body));
  const pump = async () => {
    for (let line; !(line = await guarded(lines.next(), options.signal)).done;) {
      take(parse(line.value));
    }
  };
  return { ended: pump() };
}

/** Whether the broker is there. Any status will do, since its Kafka ports may have been stopped. */
export function isAnswering() {
  return fetch("/health", { signal: AbortSignal.timeout(SILENCE_MS) }).then(
    () => true,
    () => false,
  );
}

/**
 * Sends a Kafka request, to any broker unless one is given.
 * @param {string} api
 * @param {number} version
 * @param {object} body
 * @param {number} [broker]
 */
export function kafka(api, version, body, broker) {
  return call("POST", `/api/v1/kafka/${api}`, { body, query: { version, broker } });
}

/**
 * Throws if a part of a Kafka response reports an error.
 * @template {{error: string, error_message?: string | null}} T
 * @param {T} part
 */
export function checkAnswer(part) {
  if (part.error !== "NONE") {
    throw new Refusal(part.error_message || part.error);
  }
  return part;
}
