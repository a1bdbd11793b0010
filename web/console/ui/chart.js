// A line chart of the last few minutes.

import { fill, h, svg } from "./dom.js";
import { duration } from "./format.js";
import { bar, spring } from "./layout.js";

/** It shows the shortest of these that holds its points, so that a new chart is not nearly blank. */
const WINDOWS_MS = [15000, 30000, 60000, 120000, 300000];
const LONGEST_WINDOW_MS = Math.max(...WINDOWS_MS);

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
    this.points = [
      ...this.points.filter((point) => point.at > at - LONGEST_WINDOW_MS),
      { at, values },
    ];
    this.draw();
  }

  draw() {
    const last = this.points.at(-1) ?? { at: 0, values: [] };
    const peak = Math.max(...this.points.flatMap((point) => point.values), 0);
    const spanMs = last.at - (this.points[0]?.at ?? 0);
    const windowMs = WINDOWS_MS.find((each) => each >= spanMs) ?? LONGEST_WINDOW_MS;

    const lines = last.values.flatMap((_, series) => {
      const places = this.points.map(({ at, values }) => [
        (100 + (100 * (at - last.at)) / windowMs).toFixed(2),
        (100 - (100 * values[series]) / (peak || 1)).toFixed(2),
      ]);
      const line = places.join("L");
      return [
        svg("path", { class: `series-${series} area`, d: `M${places[0][0]},100L${line}V100Z` }),
        svg("path", { class: `series-${series}`, d: `M${line}` }),
        svg("path", { class: `series-${series} dot`, d: `M${places.at(-1)}h0` }),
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
      bar(`${duration(windowMs)} ago`, spring(), "now"),
    );
  }
}
