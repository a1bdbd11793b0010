// Tables, and long ones that sort and page by the view's address.

import { h, refill } from "./dom.js";
import { count } from "./format.js";
import { bar, muted, spring } from "./layout.js";
import { button, filterBox } from "./widgets.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("../view.js").View} View */

const PAGE_ROWS = 100;

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: any) => Child} cell
 * @property {string} [style] A class for its cells, such as "number".
 * @property {(row: any) => string | number | bigint} [order] Makes it sortable.
 */

/**
 * @param {Column[]} columns
 * @param {any[]} rows
 * @param {string} empty What to say if there are no rows.
 * @param {(column: Column) => HTMLElement} heading
 */
export function table(columns, rows, empty, heading = plainHeading) {
  if (rows.length === 0) {
    return h("p", { class: "empty" }, empty);
  }
  return h(
    "div",
    { class: "scroll" },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, columns.map(heading))),
      h(
        "tbody",
        {},
        rows.map((row) =>
          h(
            "tr",
            {},
            columns.map(({ cell, style }) => h("td", { class: style }, cell(row))),
          ),
        ),
      ),
    ),
  );
}

/** @param {Column} column */
function plainHeading({ title, style }) {
  return h("th", { class: style, scope: "col" }, title);
}

/**
 * @param {string} title
 * @param {(row: any) => number | bigint} value
 * @param {(value: any) => string} text
 * @returns {Column}
 */
export function numberColumn(title, value, text = count) {
  return { title, style: "number", order: value, cell: (row) => text(value(row)) };
}

/**
 * @param {(row: any) => Child} cell
 * @returns {Column}
 */
export function actionColumn(cell) {
  return { title: "", style: "actions", cell };
}

/** Uses the view's filters `sort` and `page`, and `q` for the text that `textOf` gives. */
export class Listing {
  /**
   * @param {View} view
   * @param {Column[]} columns
   * @param {string} empty
   * @param {(row: any) => string} textOf
   */
  constructor(view, columns, empty, textOf = () => "") {
    this.view = view;
    this.columns = columns;
    this.empty = empty;
    this.textOf = textOf;
    /** @type {any[] | undefined} */
    this.rows = undefined;
    this.element = h("div", { class: "listing" }, h("p", { class: "empty" }, "Loading…"));
  }

  /** @param {Record<string, string>} filters */
  go(filters) {
    this.view.set(filters);
    this.show();
  }

  /** @param {string} label */
  searchBox(label) {
    return filterBox(this.view, "q", label, () => this.show());
  }

  /** @param {number} page */
  turnTo(page) {
    this.go({ page: String(page) });
    this.element.scrollIntoView();
  }

  /** @param {Column} column */
  heading(column) {
    if (!column.order) {
      return plainHeading(column);
    }
    const sort = this.view.get("sort") || this.columns[0].title.toLowerCase();
    const name = column.title.toLowerCase();
    const [first, second] = column.style === "number" ? [`-${name}`, name] : [name, `-${name}`];
    const direction = sort === name ? "ascending" : sort === `-${name}` && "descending";
    return h(
      "th",
      { class: column.style, scope: "col", "aria-sort": direction },
      button(column.title, () => this.go({ sort: sort === first ? second : first, page: "" })),
    );
  }

  /** @param {any[] | undefined} rows */
  show(rows = this.rows) {
    if (!rows) {
      return;
    }
    this.rows = rows;
    const wanted = this.view.get("q").toLowerCase();
    const sort = this.view.get("sort");
    const order = (
      this.columns.find(({ title }) => title && title.toLowerCase() === sort.replace(/^-/, "")) ??
      this.columns[0]
    ).order;
    const shown = rows.filter((row) => this.textOf(row).toLowerCase().includes(wanted));
    if (order) {
      const sign = sort.startsWith("-") ? -1 : 1;
      shown.sort((a, b) => sign * (Number(order(a) > order(b)) - Number(order(a) < order(b))));
    }

    const pages = Math.ceil(shown.length / PAGE_ROWS);
    const page = Math.max(Math.min(parseInt(this.view.get("page")) || 1, pages), 1);
    const first = (page - 1) * PAGE_ROWS;
    refill(
      this.element,
      table(
        this.columns,
        shown.slice(first, first + PAGE_ROWS),
        rows.length > 0 ? "Nothing matches." : this.empty,
        (column) => this.heading(column),
      ),
      pages > 1 &&
        bar(
          muted(
            `${count(first + 1)}–${count(Math.min(first + PAGE_ROWS, shown.length))} of ${count(shown.length)}`,
          ),
          spring(),
          button("Previous", () => this.turnTo(page - 1), { "aria-disabled": String(page === 1) }),
          button("Next", () => this.turnTo(page + 1), { "aria-disabled": String(page === pages) }),
        ),
    );
  }
}
