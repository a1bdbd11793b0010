// One subject of the registry: its versions and their differences.

import { call, get, path } from "../../api/http.js";
import { indent } from "../../api/json.js";
import { formatOf, loadVersion } from "../../api/registry.js";
import { codeBlock } from "../../ui/code.js";
import { confirmThen } from "../../ui/dialog.js";
import { diff } from "../../ui/diff.js";
import { fill, h, href } from "../../ui/dom.js";
import { bar, buttonLink, card, figures, link, muted, spring, titleBar } from "../../ui/layout.js";
import { button, select } from "../../ui/widgets.js";
import { navigate } from "../../view.js";
import { levelChooser } from "./level.js";
import { uploadAddress } from "./upload.js";

/** @typedef {import("../../api/registry.js").Version} Version */
/** @typedef {import("../../view.js").View} View */

const MARKS = { "": "  ", added: "+ ", removed: "− " };

/**
 * @param {Version} before
 * @param {Version} after
 */
function differences(before, after) {
  return h(
    "pre",
    { class: "diff", tabindex: 0 },
    diff(indent(before.schema), indent(after.schema)).map(({ change, text }) =>
      h("div", { class: change }, MARKS[change] + text),
    ),
  );
}

/** @param {Version} version */
function importsOf({ references = [] }) {
  return references.map(({ name, subject, version }) =>
    h(
      "p",
      {},
      muted("Imports "),
      h("code", {}, name),
      muted(" from "),
      h("a", { href: href(["schemas", subject], { version: String(version) }) }, subject),
    ),
  );
}

/**
 * @param {string} what
 * @param {string} target
 * @param {string} next The address to show afterwards.
 */
function confirmDeletion(what, target, next) {
  const consequence = "Records that were written with it can still be decoded by their schema id.";
  confirmThen(`Delete ${what}?`, consequence, "Delete", async () => {
    await call("DELETE", target);
    navigate(next);
  });
}

/**
 * @param {View} view
 * @param {string} subject
 */
export async function showSubject(view, subject) {
  const target = path`/subjects/${subject}`;
  /** @type {string[]} */
  const numbers = (await get(`${target}/versions`)).map(String);
  const newest = numbers[numbers.length - 1];
  const labels = (/** @type {string} */ words) =>
    Object.fromEntries(numbers.map((number) => [number, `${words} ${number}`]));
  const summary = h("div");
  const body = h("div");

  const draw = async () => {
    const [shown, before] = await Promise.all([
      loadVersion(subject, version.value),
      against.value === "" ? null : loadVersion(subject, against.value),
    ]);
    if (
      String(shown.version) === version.value &&
      String(before?.version ?? "") === against.value
    ) {
      fill(
        summary,
        figures({
          Version: `${shown.version} of ${newest}`,
          "Schema id": shown.id,
          Format: formatOf(shown),
        }),
      );
      fill(body, before ? differences(before, shown) : codeBlock(shown.schema), importsOf(shown));
    }
  };
  const onchange = () => {
    view.set({ version: version.value, against: against.value });
    view.attempt(draw);
  };
  const chosen = numbers.includes(view.get("version")) ? view.get("version") : newest;
  const version = select(labels("Version"), chosen, { "aria-label": "Version", onchange });
  const against = select(
    { "": "Compare with…", ...labels("compared with version") },
    view.get("against"),
    {
      "aria-label": "Compare with",
      hidden: numbers.length === 1,
      onchange,
    },
  );
  const deleteVersion = () =>
    confirmDeletion(
      `version ${version.value}`,
      `${target}/versions/${version.value}`,
      href(view.path),
    );

  const [level] = await Promise.all([levelChooser(subject), draw()]);
  view.show(
    subject,
    titleBar(
      [link(["schemas"], "Schemas"), " / ", subject],
      buttonLink(uploadAddress(subject), "Upload a version", "primary"),
      button("Delete subject", () => confirmDeletion(subject, target, href(["schemas"])), {
        class: "danger",
      }),
    ),
    summary,
    card(
      "",
      null,
      bar(
        version,
        against,
        spring(),
        level,
        numbers.length > 1 && button("Delete version", deleteVersion, { class: "danger" }),
      ),
      body,
    ),
  );
}
