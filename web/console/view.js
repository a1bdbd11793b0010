// One visit to an address: its filters, its place on the page, and the work that ends with it.

import { Outage } from "./api/http.js";
import { fill, h, href, refill } from "./ui/dom.js";
import { problemLine } from "./ui/layout.js";
import { messageOf } from "./ui/widgets.js";

/** @typedef {import("./ui/dom.js").Child} Child */

const REFRESH_MS = 2000;
const LONGEST_PAUSE_MS = 15000;
const REST_FACTOR = 5;

/** @typedef {() => Promise<unknown>} Task */

export class View {
  /** @param {HTMLElement} root */
  constructor(root) {
    const [, path = "", search = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
    this.root = root;
    this.path = path
      .split("/")
      .filter((part) => part !== "")
      .map(decodeURIComponent);
    this.query = new URLSearchParams(search);
    this.ending = new AbortController();
    this.signal = this.ending.signal;
    this.isShown = false;
    this.problem = problemLine();
    /** @type {Map<Task, Error>} */
    this.failures = new Map();
    /** @type {Task[]} */
    this.tasks = [];
  }

  /**
   * @param {string} title
   * @param {Child} heading
   * @param {...Child} children
   */
  show(title, heading, ...children) {
    if (!this.signal.aborted) {
      document.title = `${title} · klamm`;
      fill(this.root, heading, this.problem, ...children);
      this.isShown = true;
    }
  }

  /** @param {string} name */
  get(name) {
    return this.query.get(name) ?? "";
  }

  /**
   * Keeps filters in the address. An empty one is removed.
   * @param {Record<string, string>} filters
   */
  set(filters) {
    for (const [name, value] of Object.entries(filters)) {
      if (value === "") {
        this.query.delete(name);
      } else {
        this.query.set(name, value);
      }
    }
    if (!this.signal.aborted) {
      history.replaceState(null, "", href(this.path, Object.fromEntries(this.query)));
    }
  }

  /**
   * Runs a task. Its failure stands on the page until the same task succeeds.
   * @param {Task} task
   */
  async attempt(task) {
    try {
      await task();
      this.failures.delete(task);
    } catch (error) {
      if (error instanceof Error && error.name !== "AbortError") {
        this.failures.set(task, error);
      }
    }
    const causes = [...this.failures.values()].filter((error) => !(error instanceof Outage));
    refill(this.problem, [...new Set(causes.map(messageOf))].join("\n") || null);
  }

  /**
   * Runs a task now, and again and again while the view is shown. A slow one runs less often.
   * @param {Task} task
   * @param {number} pauseMs
   */
  keep(task, pauseMs = REFRESH_MS) {
    this.tasks.push(task);
    const repeat = async () => {
      const started = performance.now();
      if (!this.signal.aborted) {
        await (document.hidden ? undefined : this.attempt(task));
        const restMs = Math.min(REST_FACTOR * (performance.now() - started), LONGEST_PAUSE_MS);
        setTimeout(repeat, Math.max(pauseMs, restMs));
      }
    };
    return repeat();
  }

  /**
   * An element that is kept filled with what `draw` gives.
   * @param {() => Promise<Child>} draw
   */
  live(draw) {
    const element = h("div");
    this.keep(async () => refill(element, await draw()));
    return element;
  }

  /** Runs the kept tasks and those that have failed now, after a change or an outage. */
  async refresh() {
    const tasks = new Set([...this.tasks, ...this.failures.keys()]);
    await Promise.all([...tasks].map((task) => this.attempt(task)));
  }
}

/**
 * Shows the view at an address, afresh if that is the present one.
 * @param {string} address
 */
export function navigate(address) {
  if (location.hash === address) {
    dispatchEvent(new HashChangeEvent("hashchange"));
  } else {
    location.hash = address;
  }
}
