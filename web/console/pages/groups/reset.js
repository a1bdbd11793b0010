// The form that resets a group's offsets, with a preview.

import { commitOffsets, planReset, topicsOf } from "../../api/groups.js";
import { Refusal } from "../../api/http.js";
import { dialog } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { committed, plural } from "../../ui/format.js";
import { muted } from "../../ui/layout.js";
import { numberColumn, table } from "../../ui/table.js";
import { field, messageOf, select, toast } from "../../ui/widgets.js";

/** @typedef {import("../../api/groups.js").Group} Group */
/** @typedef {import("../../view.js").View} View */

const PREVIEWED_PARTITIONS = 200;
const STRATEGIES = {
  earliest: "Earliest",
  latest: "Latest",
  offset: "An offset",
  time: "A time",
  shift: "Shift by",
};

/** @param {Awaited<ReturnType<typeof planReset>>} moves */
function previewOf(moves) {
  const hiddenCount = moves.length - PREVIEWED_PARTITIONS;
  return [
    table(
      [
        { title: "Topic", cell: (move) => move.topic },
        numberColumn("Partition", (move) => move.index),
        numberColumn("Now", (move) => move.offset, committed),
        numberColumn("Then", (move) => move.target),
        numberColumn("Lag then", (move) => move.end - move.target),
      ],
      moves.slice(0, PREVIEWED_PARTITIONS),
      "The group has no offsets.",
    ),
    hiddenCount > 0 && muted(`The reset also moves ${plural(hiddenCount, "other partition")}.`),
  ];
}

/**
 * @param {View} view
 * @param {Group} group
 */
export function openReset(view, group) {
  const topic = select(
    { "": "All its topics", ...Object.fromEntries(topicsOf(group).map((name) => [name, name])) },
    "",
  );
  const strategy = select(STRATEGIES, "earliest");
  const number = h("input", { type: "number", value: 0 });
  const moment = h("input", { type: "datetime-local", step: "any" });
  const [numberField, momentField] = [field("Amount", number), field("Time", moment)];
  const preview = h("div", { role: "group", "aria-label": "Preview" });
  /** @type {ReturnType<typeof planReset>} */
  let plan;

  const replan = () => {
    numberField.hidden = strategy.value !== "offset" && strategy.value !== "shift";
    momentField.hidden = strategy.value !== "time";
    const amount =
      strategy.value === "time" ? new Date(moment.value).getTime() : Number(number.value);
    const own = (plan = Number.isNaN(amount)
      ? Promise.reject(new Refusal("Give a time."))
      : planReset(group, topic.value ? [topic.value] : topicsOf(group), strategy.value, amount));
    own
      .then(previewOf, (error) => muted(messageOf(error)))
      .then((shown) => own === plan && fill(preview, shown));
  };
  [topic, strategy, number, moment].forEach((control) => control.addEventListener("input", replan));
  replan();

  const submit = async () => {
    await commitOffsets(group, await plan);
    toast("The offsets are reset.");
    await view.refresh();
  };
  dialog(
    { title: `Reset the offsets of ${group.id}`, verb: "Reset", isDangerous: true, submit },
    group.members.length > 0 &&
      h("p", { class: "notice" }, "The group has live members, which must stop first."),
    field("Topic", topic),
    field("To", strategy),
    numberField,
    momentField,
    preview,
  );
}
