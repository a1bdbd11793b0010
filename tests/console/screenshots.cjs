// Pictures every page of the console, with made-up traffic, into the folder that is given. A
// second argument picks pages by a pattern.

const { Stage, launchBrowser, range, sleep } = require("./kit.cjs");

const CITIES = ["Oslo", "Lyon", "Porto", "Graz", "Turku"];
const ORDER = {
  type: "record",
  name: "Order",
  fields: [
    { name: "id", type: "long" },
    { name: "city", type: "string" },
  ],
};

function order(id) {
  const value = {
    id,
    city: CITIES[id % 5],
    total: ((id * 7919) % 20000) / 100,
    items: 1 + (id % 4),
    status: id % 7 ? "paid" : "refunded",
  };
  return {
    key: `customer-${(id * 31) % 97}`,
    value: JSON.stringify(value),
    headers: { source: "checkout" },
  };
}

async function populate(s) {
  await s.createTopic("orders", 3, { "segment.bytes": "16384", "retention.ms": "86400000" });
  await s.createTopic("customers", 1, { "cleanup.policy": "compact" });
  await s.createTopic("payments", 6);
  await s.send("customers", [
    { key: "a", value: "1" },
    { key: "a", value: null },
    { key: Buffer.from([0, 0, 0, 42]), value: Buffer.from(range(40, 140).map((i) => 3 * i)) },
  ]);
  await s.http("POST", "/subjects/orders-value/versions", { schema: JSON.stringify(ORDER) });
  const fields = [...ORDER.fields, { name: "total", type: "double", default: 0 }];
  await s.http("POST", "/subjects/orders-value/versions", {
    schema: JSON.stringify({ ...ORDER, fields }),
  });
  await s.http("POST", "/api/v1/faults", {
    api: "produce",
    topic: "payments",
    error: "NOT_LEADER_OR_FOLLOWER",
    count: 2,
  });
  await s.http("PUT", "/api/v1/snapshots/seeded");
  await s.consume("orders", "billing", "billing-worker");
}

// Each page's name, its address, and what to do there first.
const PAGES = [
  ["overview", ""],
  ["topics", "topics", (s) => s.click("Actions for orders")],
  ["create-topic", "topics", (s) => s.click("Create topic")],
  ["messages", "topics/orders", (s) => s.page.locator("tr.opens").nth(2).click()],
  ["payloads", "topics/customers", (s) => s.click("Record 2 of partition 0")],
  ["produce", "topics/customers", (s) => s.click("Produce")],
  ["partitions", "topics/orders/partitions"],
  ["properties", "topics/orders/properties"],
  ["edit-properties", "topics/orders/properties?edit=1"],
  ["topic-schemas", "topics/orders/schemas"],
  ["consumers", "topics/orders/consumers"],
  ["groups", "groups"],
  ["group", "groups/billing"],
  ["reset-offsets", "groups/billing", (s) => s.click("Reset offsets")],
  ["schemas", "schemas"],
  ["subject", "schemas/orders-value?against=1"],
  ["upload", "schemas?upload=orders-value"],
  ["clients", "clients"],
  ["trace", "clients/trace"],
  ["controls", "controls"],
  ["add-fault", "controls", (s) => s.click("Add a fault")],
];
const LOOKS = {
  light: { colorScheme: "light", width: 1280 },
  dark: { colorScheme: "dark", width: 1280 },
  narrow: { colorScheme: "light", width: 400 },
};

async function shoot(s, folder, [name, view, prepare]) {
  await s.visit(view);
  await sleep(name === "overview" ? 20000 : 1500); // The charts need some points.
  await prepare?.(s);
  for (const [look, { colorScheme, width }] of Object.entries(LOOKS)) {
    await s.page.emulateMedia({ colorScheme });
    await s.page.setViewportSize({ width, height: 800 });
    await s.page.screenshot({ path: `${folder}/${name}-${look}.png` });
  }
  await s.page.setViewportSize({ width: LOOKS.light.width, height: 800 });
  await s.page.keyboard.press("Escape");
}

async function main(folder, pattern = "") {
  const browser = await launchBrowser();
  const s = new Stage(["--brokers", "3", "--set", "default.replication.factor=3"]);
  let traffic;
  try {
    await s.open(browser);
    await shoot(s, folder, ["empty", ""]);
    await populate(s);
    let id = 1000;
    traffic = setInterval(
      () =>
        s.send(
          "orders",
          range(0, id % 17).map(() => order(id++)),
        ),
      250,
    );
    for (const page of PAGES.filter(([name]) => new RegExp(pattern).test(name))) {
      await shoot(s, folder, page);
    }
  } finally {
    clearInterval(traffic);
    await s.close();
    await browser.close();
  }
}

main(...process.argv.slice(2));
