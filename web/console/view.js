// One visit to an address: its filters, its place on the page, and the work that ends with it.

import { Outage } from "./api.js";
import { fill, h, href } from "./dom.js";

const REFRESH_MS = 2000;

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
    this.problem = h("p", { class: "problem", role: "alert" });
    /** @type {(() => Promise<void>)[]} */
    this.tasks = [];
  }

  /**
   * @param {string} title
   * @param {...import("./dom.js").Child} children
   */
  show(title, ...children) {
    if (!this.signal.aborted) {
      document.title = `${title} · klamm`;
      fill(this.root, ...children, this.problem);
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
   * Runs a task, and shows its failure on the page.
   * @param {() => Promise<void>} task
   */
  async attempt(task) {
    try {
      await task();
      fill(this.problem);
    } catch (error) {
      if (error instanceof Error && !(error instanceof Outage) && error.name !== "AbortError") {
        fill(this.problem, error.message);
      }
    }
  }

  /**
   * Runs a task now, and again and again while the view is shown. A slow one runs less often.
   * @param {() => Promise<void>} task
   * @param {number} pauseMs
   */
  keep(task, pauseMs = REFRESH_MS) {
    this.tasks.push(task);
    const repeat = async () => {
      const started = performance.now();
      if (!this.signal.aborted) {
        await (document.hidden ? undefined : this.attempt(task));
        setTimeout(repeat, Math.max(pauseMs, 5 * (performance.now() - started)));
      }
    };
    return repeat();
  }

  /** Runs those tasks now, after a change. */
  async refresh() {
    await Promise.all(this.tasks.map((task) => this.attempt(task)));
  }
}
