// The form that checks and uploads a schema.

import { call, path } from "../../api/http.js";
import { indent, parse } from "../../api/json.js";
import { FORMATS, loadLatest } from "../../api/registry.js";
import { fill, h, href } from "../../ui/dom.js";
import { badge, bar, link, spring, titleBar } from "../../ui/layout.js";
import { button, field, messageOf, select, toast } from "../../ui/widgets.js";

/** @typedef {import("../../view.js").View} View */

/** @param {string} subject */
export function uploadAddress(subject) {
  return href(["schemas"], { upload: subject });
}

/** @param {View} view */
export async function showUpload(view) {
  const latest = view.get("upload") ? await loadLatest(view.get("upload")) : null;
  const subject = h("input", { required: true, value: view.get("upload") });
  const format = select(FORMATS, latest?.schemaType ?? "AVRO");
  const text = h("textarea", { required: true, rows: 18 }, latest && indent(latest.schema));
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
    subject.reportValidity() &&
    text.reportValidity() &&
    report(async (body) => {
      const answer = await call("POST", path`/compatibility/subjects/${subject.value}/versions`, {
        body,
        query: { verbose: true },
      });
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
    titleBar([link(["schemas"], "Schemas"), " / Upload"]),
    h(
      "form",
      { class: "card", onsubmit, oninput: () => fill(verdict) },
      h(
        "div",
        { class: "pairs" },
        field("Subject", subject, "For a topic: TOPIC-key or TOPIC-value."),
        field("Format", format),
        field("Take it from a file", file),
      ),
      field("Schema", text),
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
