// The schema registry: subjects, their versions, the upload form, and a topic's two schemas.

import { call, get, orElse, path } from "../api.js";
import { diff } from "../diff.js";
import { badge, bar, card, figures, fill, h, href, link, muted, spring } from "../dom.js";
import { indent, parse } from "../json.js";
import { Listing } from "../table.js";
import {
  button,
  confirmThen,
  copyable,
  field,
  filterBox,
  messageOf,
  select,
  toast,
} from "../widgets.js";

/** @typedef {import("../view.js").View} View */

const LEVELS = [
  "NONE",
  "BACKWARD",
  "BACKWARD_TRANSITIVE",
  "FORWARD",
  "FORWARD_TRANSITIVE",
  "FULL",
  "FULL_TRANSITIVE",
];
const FORMATS = { AVRO: "Avro", JSON: "JSON Schema", PROTOBUF: "Protobuf" };

/**
 * @param {string} subject
 * @param {string | number} version
 */
function loadVersion(subject, version) {
  return get(path`/subjects/${subject}/versions/${version}`);
}

/** @param {{schemaType?: keyof FORMATS}} version */
function formatOf({ schemaType = "AVRO" }) {
  return FORMATS[schemaType];
}

/** @param {string} subject */
function uploadAddress(subject) {
  return href(["schemas"], { upload: subject });
}

/**
 * Of a subject, or with "" of the registry.
 * @param {string} subject
 */
async function levelChooser(subject) {
  const target = subject ? path`/config/${subject}` : "/config";
  const level = (await orElse(get(target), {})).compatibilityLevel ?? "";
  const chooser = select(
    {
      ...(subject ? { "": "As the registry" } : {}),
      ...Object.fromEntries(LEVELS.map((each) => [each, each])),
    },
    level,
  );
  chooser.addEventListener("change", () => {
    const change = chooser.value
      ? call("PUT", target, { body: { compatibility: chooser.value } })
      : call("DELETE", target);
    change.then(
      () => toast("The compatibility level is saved."),
      (error) => toast(messageOf(error), true),
    );
  });
  return h("label", {}, "Compatibility ", chooser);
}

/** @param {View} view */
async function showUpload(view) {
  const latest = view.get("upload")
    ? await orElse(loadVersion(view.get("upload"), "latest"), null)
    : null;
  const subject = h("input", { required: true, value: view.get("upload") });
  const format = select(FORMATS, latest?.schemaType ?? "AVRO");
  const text = h("textarea", { required: true, rows: 16 }, latest && indent(latest.schema));
  const references = h(
    "textarea",
    { rows: 2 },
    latest?.references && JSON.stringify(latest.references),
  );
  const file = h("input", { type: "file" });
  const verdict = h("div", { role: "status" });

  file.addEventListener("change", async () => {
    for (const chosen of Array.from(file.files ?? [])) {
      text.value = await chosen.text();
      format.value =
        { proto: "PROTOBUF", avsc: "AVRO" }[chosen.name.split(".").pop() ?? ""] ?? format.value;
    }
  });
  /** @param {(body: object) => Promise<void>} step */
  const report = async (step) => {
    try {
      await step({
        schema: text.value,
        schemaType: format.value,
        references: parse(references.value.trim() || "[]"),
      });
    } catch (error) {
      fill(verdict, h("p", { class: "problem" }, messageOf(error)));
    }
  };
  const check = () =>
    report(async (body) => {
      const answer = await orElse(
        call("POST", path`/compatibility/subjects/${subject.value}/versions`, {
          body,
          query: { verbose: true },
        }),
        { is_compatible: true },
      );
      fill(
        verdict,
        answer.is_compatible
          ? badge("Compatible", "good")
          : [
              badge("Not compatible", "bad"),
              h("p", { class: "problem" }, answer.messages.join("\n")),
            ],
      );
    });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    report(async (body) => {
      const { id } = await call("POST", path`/subjects/${subject.value}/versions`, { body });
      toast(`The schema has id ${id}.`);
      location.hash = href(["schemas", subject.value]);
    });
  };
  view.show(
    "Upload a schema",
    h("h1", {}, link(["schemas"], "Schemas"), " / Upload"),
    h(
      "form",
      { class: "card", onsubmit },
      field("Subject", subject, "A topic's schemas are the subjects TOPIC-key and TOPIC-value."),
      field("Format", format),
      field("Schema", text),
      field("Or take it from a file", file),
      field(
        "References",
        references,
        'If it imports others: [{"name": "…", "subject": "…", "version": 1}]',
      ),
      verdict,
      bar(
        spring(),
        button("Check compatibility", check),
        h("button", { class: "primary" }, "Upload"),
      ),
    ),
  );
}

/**
 * @param {View} view
 * @param {string} subject
 */
async function showSubject(view, subject) {
  /** @type {string[]} */
  const versions = (await get(path`/subjects/${subject}/versions`)).map(String);
  const chosen =
    versions.find((each) => each === view.get("version")) ??
    /** @type {string} */ (versions.at(-1));
  const other = versions.find((each) => each === view.get("against") && each !== chosen) ?? "";
  const [shown, before, level] = await Promise.all([
    loadVersion(subject, chosen),
    other && loadVersion(subject, other),
    levelChooser(subject),
  ]);

  const labels = (/** @type {string[]} */ numbers) =>
    Object.fromEntries(numbers.map((number) => [number, `Version ${number}`]));
  const onchange = () =>
    (location.hash = href(view.path, { version: version.value, against: against.value }));
  const version = select(labels(versions), chosen, { "aria-label": "Version", onchange });
  const against = select(
    { "": "Compare with…", ...labels(versions.filter((each) => each !== chosen)) },
    other,
    { "aria-label": "Compare with", onchange },
  );
  /** @type {(title: string, target: string, next: string) => () => void} */
  const remover = (title, target, next) => () =>
    confirmThen(
      `Delete ${title}?`,
      "Records that were written with it can still be decoded by their schema id.",
      "Delete",
      async () => {
        await call("DELETE", target);
        location.hash = next;
      },
    );
  const marks = { "": "  ", added: "+ ", removed: "− " };

  view.show(
    subject,
    bar(
      h("h1", { class: "grow" }, link(["schemas"], "Schemas"), " / ", subject),
      h("a", { class: "button primary", href: uploadAddress(subject) }, "Upload a version"),
      button("Delete subject", remover(subject, path`/subjects/${subject}`, href(["schemas"])), {
        class: "danger",
      }),
    ),
    figures({
      Version: `${shown.version} of ${versions.at(-1)}`,
      "Schema id": shown.id,
      Format: formatOf(shown),
    }),
    card(
      "",
      null,
      bar(
        version,
        against,
        level,
        spring(),
        versions.length > 1 &&
          button(
            "Delete version",
            remover(
              `version ${chosen}`,
              path`/subjects/${subject}/versions/${chosen}`,
              href(view.path, { deleted: chosen }),
            ),
            { class: "danger" },
          ),
      ),
      h(
        "pre",
        { class: "diff", tabindex: 0 },
        before
          ? diff(indent(before.schema), indent(shown.schema)).map(({ change, text }) =>
              h("div", { class: change }, marks[change] + text),
            )
          : indent(shown.schema),
      ),
      (shown.references ?? []).map((/** @type {any} */ each) =>
        h(
          "p",
          {},
          muted("Imports "),
          h("code", {}, each.name),
          muted(" from "),
          h(
            "a",
            { href: href(["schemas", each.subject], { version: each.version }) },
            each.subject,
          ),
        ),
      ),
    ),
  );
}

/**
 * @param {View} view
 * @param {import("../topics.js").Topic} topic
 */
export function schemasTab(view, topic) {
  const place = h("div", { class: "columns" });
  view.attempt(async () =>
    fill(
      place,
      await Promise.all(
        ["key", "value"].map(async (part) => {
          const subject = `${topic.name}-${part}`;
          const title = part === "key" ? "Key schema" : "Value schema";
          const latest = await orElse(loadVersion(subject, "latest"), null);
          return latest
            ? card(
                title,
                h("a", { class: "button", href: href(["schemas", subject]) }, "View details"),
                figures({ Subject: subject, Version: latest.version, Format: formatOf(latest) }),
                h("pre", { tabindex: 0 }, indent(latest.schema)),
              )
            : card(
                title,
                h("a", { class: "button", href: uploadAddress(subject) }, "Upload"),
                h(
                  "p",
                  {},
                  `This topic has no ${part} schema. To match it, a schema needs this name:`,
                ),
                copyable(subject),
              );
        }),
      ),
    ),
  );
  return place;
}

/** @param {View} view */
export async function showSchemas(view) {
  if (view.path.length > 1) {
    return showSubject(view, view.path[1]);
  }
  if (view.query.has("upload")) {
    return showUpload(view);
  }
  const listing = new Listing(
    view,
    [
      {
        title: "Subject",
        order: (subject) => subject,
        cell: (subject) => link(["schemas", subject], subject),
      },
      {
        title: "For",
        cell: (subject) => {
          const [, topic, part] = /^(.+)-(key|value)$/s.exec(subject) ?? [];
          return topic && [muted(`${part}s of `), link(["topics", topic, "schemas"], topic)];
        },
      },
    ],
    "No schema is registered yet.",
    (subject) => subject,
  );
  view.show(
    "Schemas",
    bar(
      h("h1", { class: "grow" }, "Schemas"),
      h("a", { class: "button primary", href: uploadAddress("") }, "Upload a schema"),
    ),
    card(
      "",
      null,
      bar(
        filterBox(view, "q", "Search subjects", () => listing.show()),
        spring(),
        await levelChooser(""),
      ),
      listing.element,
    ),
  );
  await view.keep(async () => listing.show(await get("/subjects")));
}
