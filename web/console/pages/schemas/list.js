// The list of the registry's subjects.

import { get } from "../../api/http.js";
import { formatOf } from "../../api/registry.js";
import { bar, buttonLink, card, link, muted, spring, titleBar } from "../../ui/layout.js";
import { Listing, numberColumn } from "../../ui/table.js";
import { levelChooser } from "./level.js";
import { showSubject } from "./subject.js";
import { showUpload, uploadAddress } from "./upload.js";

/** @typedef {import("../../api/registry.js").Version} Version */
/** @typedef {import("../../view.js").View} View */

/** The answer has the text of every schema, so it is asked for less often than other lists. */
const REFRESH_MS = 5000;

/** @param {Version} version */
function useOf({ subject }) {
  const [, topic, part] = /^(.+)-(key|value)$/s.exec(subject) ?? [];
  return topic && [muted(`${part}s of `), link(["topics", topic, "schemas"], topic)];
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
        order: ({ subject }) => subject,
        cell: ({ subject }) => link(["schemas", subject], subject),
      },
      { title: "For", cell: useOf },
      { title: "Format", order: formatOf, cell: formatOf },
      numberColumn("Version", (latest) => latest.version),
      numberColumn("Id", (latest) => latest.id, String),
    ],
    "No schema is registered yet.",
    ({ subject }) => subject,
  );
  view.show(
    "Schemas",
    titleBar("Schemas", buttonLink(uploadAddress(""), "Upload a schema", "primary")),
    card(
      "",
      null,
      bar(listing.searchBox("Search subjects"), spring(), await levelChooser("")),
      listing.element,
    ),
  );
  await view.keep(
    async () => listing.show(await get("/schemas", { latestOnly: true })),
    REFRESH_MS,
  );
}
