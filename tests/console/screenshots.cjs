// Pictures every page of the console, with made-up traffic, into the folder that is given.

const fs = require("node:fs");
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

async function main(folder) {
  const browser = await launchBrowser();
  const s = new Stage(["--brokers", "3", "--set", "default.replication.factor=3"]);
  await s.open(browser);
  await populate(s);
  let id = 1000;
  const traffic = setInterval(
    () =>
      s.send(
        "orders",
        range(0, id % 17).map(() => order(id++)),
      ),
    250,
  );

  const shoot = async (name, view, prepare) => {
    await s.visit(view);
    await sleep(1500);
    await prepare?.();
    await s.page.screenshot({ path: `${folder}/${name}.png` });
  };
  fs.mkdirSync(folder, { recursive: true });
  await shoot("overview", "", () => sleep(12000));
  await shoot("topics", "topics", () => s.click("Actions for orders"));
  await shoot("messages", "topics/orders", () => s.page.locator("tr.opens").nth(2).click());
  await shoot("produce", "topics/customers", () => s.click("Produce"));
  for (const view of [
    "topics/orders/partitions",
    "topics/orders/properties",
    "topics/orders/schemas",
    "groups",
    "groups/billing",
    "schemas",
    "schemas/orders-value?against=1",
    "schemas?upload=orders-value",
    "clients",
    "clients/trace",
    "controls",
  ]) {
    await shoot(view.replace(/\W+/g, "-"), view);
  }
  await s.page.emulateMedia({ colorScheme: "dark" });
  await shoot("dark", "topics/orders/properties?edit=1");
  await s.page.setViewportSize({ width: 400, height: 800 });
  await shoot("narrow", "topics/orders");

  clearInterval(traffic);
  await s.close();
  await browser.close();
}

main(process.argv[2]);
