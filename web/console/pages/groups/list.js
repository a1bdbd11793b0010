// Lists of consumer groups: all of them, and those of a topic.

import { loadGroups, topicsOf } from "../../api/groups.js";
import { count } from "../../ui/format.js";
import { bar, card, link, muted, titleBar } from "../../ui/layout.js";
import { Listing, numberColumn } from "../../ui/table.js";
import { showGroup, stateOf } from "./group.js";

/** @typedef {import("../../api/groups.js").Group} Group */
/** @typedef {import("../../api/topics.js").Topic} Topic */
/** @typedef {import("../../view.js").View} View */

const NAMED_TOPICS = 3;

/** @param {Group} group */
function topicSummary(group) {
  const names = topicsOf(group);
  const more = names.length - NAMED_TOPICS;
  return [names.slice(0, NAMED_TOPICS).join(", "), more > 0 && muted(` and ${count(more)} more`)];
}

/**
 * @param {View} view
 * @param {string} empty
 */
function groupListing(view, empty) {
  return new Listing(
    view,
    [
      {
        title: "Group",
        order: (group) => group.id,
        cell: (group) => link(["groups", group.id], group.id),
      },
      { title: "State", order: (group) => group.state, cell: stateOf },
      { title: "Protocol", cell: (group) => group.type },
      { title: "Topics", cell: topicSummary },
      numberColumn("Members", (group) => group.members.length),
      numberColumn("Lag", (group) => group.lag),
    ],
    empty,
    (group) => group.id,
  );
}

/**
 * @param {View} view
 * @param {Topic} topic
 */
export function consumersTab(view, topic) {
  const listing = groupListing(view, "No group reads this topic.");
  view.keep(async () =>
    listing.show(
      (await loadGroups()).flatMap((group) => {
        const own = group.positions.filter((each) => each.topic === topic.name);
        return own.length > 0
          ? [{ ...group, lag: own.reduce((sum, each) => sum + each.lag, 0) }]
          : [];
      }),
    ),
  );
  return card("", null, listing.element);
}

/** @param {View} view */
export async function showGroups(view) {
  if (view.path.length > 1) {
    return showGroup(view, view.path[1]);
  }
  const listing = groupListing(view, "No consumer has joined a group yet.");
  view.show(
    "Groups",
    titleBar("Groups"),
    card("", null, bar(listing.searchBox("Search groups")), listing.element),
  );
  await view.keep(async () => listing.show(await loadGroups()));
}
