// A line chart of the last few minutes.

import { bar, fill, h, spring, svg } from "./dom.js";

const WINDOW_MS = 120000;

/** Keeps its points between visits, so make it once. */
export class Chart {
  /**
   * @param {string[]} names Of one or two series.
   * @param {(value: number) => string} text
   */
  constructor(names, text) {
    this.names = names;
    this.text = text;
    /** @type {{at: number, values: number[]}[]} */
    this.points = [];
    this.element = h("div", { class: "chart" });
    this.draw();
  }

  /** @param {number[]} values */
  add(values) {
    const at = performance.now();
    this.points = [...this.points.filter((point) => point.at > at - WINDOW_MS), { at, values }];
    this.draw();
  }

  draw() {
    const last = this.points.at(-1) ?? { at: 0, values: [] };
    const peak = Math.max(...this.points.flatMap((point) => point.values), 0);
    const x = (/** @type {number} */ at) => (100 + (100 * (at - last.at)) / WINDOW_MS).toFixed(2);

    const lines =
      this.points.length === 0
        ? []
        : this.names.flatMap((_, series) => {
            const line = this.points
              .map(
                ({ at, values }) =>
                  `${x(at)} ${(99 - (94 * values[series]) / (peak || 1)).toFixed(2)}`,
              )
              .join("L");
            return [
              svg("path", {
                class: `series-${series} area`,
                d: `M${x(this.points[0].at)} 100L${line}V100Z`,
              }),
              svg("path", { class: `series-${series}`, d: `M${line}` }),
            ];
          });
    fill(
      this.element,
      bar(
        this.names.map((name, series) =>
          h(
            "span",
            { class: `legend series-${series}` },
            `${name} ${this.text(last.values[series] ?? 0)}`,
          ),
        ),
        spring(),
        `peak ${this.text(peak)}`,
      ),
      svg(
        "svg",
        {
          viewBox: "0 0 100 100",
          preserveAspectRatio: "none",
          role: "img",
          "aria-label": this.names.join(" and "),
        },
        lines,
      ),
      bar("2 minutes ago", spring(), "now"),
    );
  }
}
