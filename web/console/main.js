// The frame of the console: navigation, the theme, and what happens when the broker goes away.

import { Outage, get } from "./api.js";
import { byId, fill, h, href } from "./dom.js";
import { showClients } from "./pages/clients.js";
import { showControls } from "./pages/controls.js";
import { showGroups } from "./pages/groups.js";
import { showOverview } from "./pages/overview.js";
import { showSchemas } from "./pages/schemas.js";
import { showTopics } from "./pages/topics.js";
import { View } from "./view.js";
import { messageOf } from "./widgets.js";

/** @type {Map<string, [string, (view: View) => Promise<void>]>} */
const SECTIONS = new Map([
  ["", ["Overview", showOverview]],
  ["topics", ["Topics", showTopics]],
  ["groups", ["Groups", showGroups]],
  ["schemas", ["Schemas", showSchemas]],
  ["clients", ["Clients", showClients]],
  ["controls", ["Test controls", showControls]],
]);
const THEMES = ["system", "light", "dark"];

/** @type {View | undefined} */
let current;

async function route() {
  const main = byId("main");
  current?.ending.abort();
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  let view;
  try {
    view = current = new View(main);
    const section = view.path[0] ?? "";
    fill(
      byId("navigation"),
      [...SECTIONS].map(([name, [title]]) =>
        h("a", { href: href([name]), "aria-current": name === section && "page" }, title),
      ),
    );
    const [, show] = SECTIONS.get(section) ?? [
      "",
      () => Promise.reject(new Error("There is no such page.")),
    ];
    await show(view);
  } catch (error) {
    if (!view?.signal.aborted && !(error instanceof Outage)) {
      fill(
        main,
        h("h1", {}, "Not available"),
        h("p", { class: "problem", role: "alert" }, messageOf(error)),
      );
    }
  }
}

async function awaitBroker() {
  const banner = byId("outage");
  if (!banner.hidden) {
    return;
  }
  banner.hidden = false;
  while (
    !(await fetch("/health").then(
      () => true,
      () => false,
    ))
  ) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  banner.hidden = true;
  // Starting over would lose what somebody is typing.
  await (document.querySelector("dialog, main form") ? current?.refresh() : route());
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
  fill(byId("theme"), `Theme: ${theme}`);
}

setTheme(localStorage.getItem("theme") ?? THEMES[0]);
byId("theme").addEventListener("click", () =>
  setTheme(
    THEMES[(THEMES.indexOf(document.documentElement.dataset.theme ?? "") + 1) % THEMES.length],
  ),
);
addEventListener("outage", awaitBroker);
addEventListener("hashchange", () => {
  byId("main").focus({ preventScroll: true });
  scrollTo(0, 0);
  route();
});
route();
get("/api/v1/profile").then(
  ({ version }) => fill(byId("version"), version),
  () => {},
);
