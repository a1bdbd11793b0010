// Saving, restoring and deleting snapshots.

import { get, path } from "../../api/http.js";
import { confirmThen, dialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { bytes, time } from "../../ui/format.js";
import { card } from "../../ui/layout.js";
import { actionColumn, numberColumn, table } from "../../ui/table.js";
import { button, field, toast } from "../../ui/widgets.js";
import { change } from "./change.js";

/** @typedef {import("../../view.js").View} View */

/** @param {View} view */
export function snapshotsCard(view) {
  const address = (/** @type {string} */ name) => path`/api/v1/snapshots/${name}`;
  const save = () => {
    const name = h("input", { required: true });
    dialog(
      {
        title: "Save a snapshot",
        verb: "Save",
        submit: () => change(view, "PUT", address(name.value)),
      },
      field(
        "Name",
        name,
        "It holds records, topics, settings, offsets and transactions. One with the same name is replaced.",
      ),
    );
  };
  const actions = (/** @type {string} */ name) => [
    button(
      "Restore",
      () =>
        confirmThen(
          `Restore ${name}?`,
          "All that has happened since is lost, and connections are dropped.",
          "Restore",
          async () => {
            await change(view, "POST", `${address(name)}/restore`);
            toast(`${name} is restored.`);
          },
        ),
      { "aria-label": `Restore ${name}` },
    ),
    button(
      "Delete",
      () =>
        confirmThen(`Delete ${name}?`, "The broker's present data stays.", "Delete", () =>
          change(view, "DELETE", address(name)),
        ),
      { class: "danger", "aria-label": `Delete ${name}` },
    ),
  ];
  const list = view.live(async () =>
    table(
      [
        { title: "Name", cell: (snapshot) => snapshot.name },
        { title: "Saved", cell: (snapshot) => time(snapshot.created_ms).slice(0, 19) },
        numberColumn("Size", (snapshot) => snapshot.size_bytes, bytes),
        actionColumn(({ name }) => actions(name)),
      ],
      (await get("/api/v1/snapshots")).snapshots,
      "There are no snapshots.",
    ),
  );
  return card("Snapshots", button("Save a snapshot", save), list);
}
