// The frame of the console: navigation, the theme, and what happens when the broker goes away.

import { get, isAnswering } from "./api/http.js";
import { showClients } from "./pages/clients/connections.js";
import { showControls } from "./pages/controls/controls.js";
import { showGroups } from "./pages/groups/list.js";
import { showOverview } from "./pages/overview.js";
import { showSchemas } from "./pages/schemas/list.js";
import { showTopics } from "./pages/topics/list.js";
import { byId, fill, h, href, refill, svg } from "./ui/dom.js";
import { titleBar } from "./ui/layout.js";
import { messageOf } from "./ui/widgets.js";
import { View } from "./view.js";

/** Each has its title, the outline of its icon, and the function that shows it. */
const SECTIONS = [
  { name: "", title: "Overview", icon: "M1 9h3l2-6 4 10 2-4h3", show: showOverview },
  {
    name: "topics",
    title: "Topics",
    icon: "M2 2h12v5H2zM2 9h12v5H2zM6 2v5M10 9v5",
    show: showTopics,
  },
  {
    name: "groups",
    title: "Groups",
    icon: "M6 2h4v4H6zM1 10h4v4H1zM11 10h4v4h-4zM8 6v2M3 10V8h10v2",
    show: showGroups,
  },
  {
    name: "schemas",
    title: "Schemas",
    icon: "M6 2H4v4L2 8l2 2v4h2M10 2h2v4l2 2-2 2v4h-2",
    show: showSchemas,
  },
  { name: "clients", title: "Clients", icon: "M2 5h12l-3-3M14 11H2l3 3", show: showClients },
  {
    name: "controls",
    title: "Test controls",
    icon: "M2 5h12M2 11h12M6 3v4M11 9v4",
    show: showControls,
  },
];
const THEMES = ["system", "light", "dark"];
const HEARTBEAT_MS = 2000;

/** @type {View | undefined} */
let current;

/** @param {string} chosen */
function showNavigation(chosen) {
  refill(
    byId("navigation"),
    SECTIONS.map(({ name, title, icon }) =>
      h(
        "a",
        { href: href([name]), "aria-current": name === chosen && "page" },
        svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: icon })),
        title,
      ),
    ),
  );
}

async function route() {
  const main = byId("main");
  current?.ending.abort();
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  let view;
  try {
    view = current = new View(main);
    const [name = ""] = view.path;
    showNavigation(name);
    const section = SECTIONS.find((each) => each.name === name);
    if (!section) {
      throw new Error("There is no such page.");
    }
    await section.show(view);
  } catch (error) {
    if (!view?.signal.aborted) {
      document.title = "Not available · klamm";
      fill(main, titleBar("Not available"), h("p", { class: "problem" }, messageOf(error)));
    }
  }
}

/** Goes on after an outage. Starting over would lose what somebody is typing. */
function resume() {
  return current?.isShown ? current.refresh() : route();
}

/** Notices an outage also on pages that ask for nothing, and ends it. */
async function heartbeat() {
  const banner = byId("outage");
  const wasOut = !banner.hidden;
  if (wasOut || !document.hidden) {
    if (!(await isAnswering())) {
      banner.hidden = false;
    } else if (wasOut) {
      banner.hidden = true;
      resume();
    }
  }
  setTimeout(heartbeat, HEARTBEAT_MS);
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
  fill(byId("theme"), `Theme: ${theme}`);
}

/** @param {KeyboardEvent} event */
function focusSearchOnSlash(event) {
  const box = document.querySelector("main input[type=search]");
  const isTyping = document.activeElement?.closest("input, textarea, select, dialog");
  if (event.key === "/" && !isTyping && box instanceof HTMLElement) {
    event.preventDefault();
    box.focus();
  }
}

setTheme(localStorage.getItem("theme") ?? THEMES[0]);
byId("theme").addEventListener("click", () =>
  setTheme(
    THEMES[(THEMES.indexOf(document.documentElement.dataset.theme ?? "") + 1) % THEMES.length],
  ),
);
addEventListener("keydown", focusSearchOnSlash);
addEventListener("outage", () => (byId("outage").hidden = false));
addEventListener("hashchange", () => {
  byId("main").focus({ preventScroll: true });
  scrollTo(0, 0);
  route();
});
route();
heartbeat();
get("/api/v1/profile").then(
  ({ version }) => fill(byId("version"), version),
  () => {},
);
