const { assert, eventually, range, test } = require("./kit.cjs");

test("topics are created, searched, sorted, emptied and deleted", [], async (s) => {
  await s.visit("topics");
  await s.click("Create topic");
  await s.field("Name").fill("no spaces");
  await s.click("Create");
  await s.see("may hold only");
  await s.field("Name").fill("orders");
  await s.field("Partitions").fill("3");
  await s.field("More properties").fill("retention.ms = 5000000\n");
  await s.accept("Create");
  assert.equal((await s.ends("orders")).length, 3);
  assert.equal(await s.config("orders", "retention.ms"), "5000000");

  await s.send("large", [{ value: "x".repeat(9000) }]);
  await s.send(
    "orders",
    range(1, 5).map((i) => ({ value: `${i}`, partition: 0 })),
  );
  await s.createTopic("audit");
  await s.visit("topics");
  await s.expectColumn(1, ["audit", "large", "orders"]);
  await s.click("Size");
  await s.expectColumn(1, ["large", "orders", "audit"]);
  await s.click("Records");
  await s.field("Search topics").fill("R");
  await s.page.reload();
  await s.expectColumn(1, ["orders", "large"]);

  await s.choose("orders", "Empty");
  await s.accept("Cancel");
  assert.deepEqual((await s.ends("orders"))[0], [0, 5]);
  await s.choose("orders", "Empty");
  await s.accept("Empty");
  assert.deepEqual((await s.ends("orders"))[0], [5, 5]);

  await s.choose("large", "Delete");
  await s.accept("Delete");
  await s.expectColumn(1, ["orders"]);
  assert.deepEqual((await s.admin.listTopics()).sort(), ["audit", "orders"]);

  await s.choose("orders", "Edit");
  await s.field("Search properties").fill("set on this topic");
  await eventually(async () => assert.equal(await s.page.locator(".property:visible").count(), 1));
  await s.field("retention.ms").fill("1");
  await s.field("retention.ms").press("Enter");
  await eventually(async () => assert.equal(await s.config("orders", "retention.ms"), "1"));
});

test(
  "properties are exact, and are edited with errors at the field",
  ["--topic", "orders"],
  async (s) => {
    const property = (name) => s.page.getByRole("group", { name, exact: true });
    await s.visit("topics/orders/properties");
    for (const group of ["Core", "Messages", "Log", "Replication", "Cleanup", "Index", "Flush"]) {
      await s.region(group).waitFor();
    }
    const { resources } = await s.admin.describeConfigs({
      resources: [{ type: 2, name: "orders" }],
    });
    const shown = await s.page.locator(".property").allTextContents();
    for (const { configName } of resources[0].configEntries) {
      assert.ok(
        shown.some((text) => text.includes(configName)),
        configName,
      );
    }
    await s.see("9223372036854775807 no limit", property("Flush after time"));
    await s.see("604800000 7 days", property("Retention time"));

    await s.click("Edit");
    await s.field("retention.ms").fill("9223372036854775806");
    await s.field("segment.bytes").fill("tiny");
    await s.field("num.partitions").fill("4");
    await s.click("Save");
    await s.see(/tiny/, property("Segment size").getByRole("alert"));
    assert.equal(await s.config("orders", "retention.ms"), "604800000");
    await s.field("segment.bytes").fill("2097152");
    await s.click("Save");
    await s.see("set on this topic", property("Segment size"));
    assert.equal(await s.config("orders", "retention.ms"), "9223372036854775806");
    assert.equal((await s.ends("orders")).length, 4);

    await s.click("Edit");
    await s.field("retention.ms").fill("");
    await s.click("Save");
    await eventually(async () =>
      assert.equal(await s.config("orders", "retention.ms"), "604800000"),
    );
  },
);

test(
  "what a profile locks is read-only",
  ["--profile", "openshift-streams", "--topic", "orders"],
  async (s) => {
    await s.visit("topics/orders/properties?edit=1");
    await s.field("retention.ms").waitFor();
    await s.see(
      "locked by the profile openshift-streams",
      s.page.getByRole("group", { name: "Largest batch" }),
    );
    assert.equal(await s.field("max.message.bytes").count(), 0);
  },
);

test(
  "partitions show their replicas and segments, and are added",
  ["--brokers", "3", "--set", "default.replication.factor=3"],
  async (s) => {
    await s.createTopic("events", 1, { "segment.bytes": "1024", "retention.ms": "7200000" });
    for (const i of range(1, 3)) {
      await s.send("events", [{ value: String(i).repeat(700) }]);
    }
    await s.visit("topics/events/partitions");
    await s.expectColumn(5, ["1, 2, 3"], s.region("Partitions"));
    const segments = s.region("Segments of partition 0");
    await s.expectColumn(1, ["2–2 active", "1–1", "0–0"], segments);
    await s.see("in 2 hours", segments);

    await s.click("Add partitions");
    await s.field("Partitions in all").fill("3");
    await s.accept("Add");
    await eventually(async () =>
      assert.equal(
        (await s.admin.fetchTopicMetadata({ topics: ["events"] })).topics[0].partitions.length,
        3,
      ),
    );
  },
);

test("compaction shows in the segments, and its gaps are paged over", [], async (s) => {
  await s.createTopic("t", 1, { "cleanup.policy": "compact" });
  await s.send(
    "t",
    range(0, 499).map((i) => ({ key: i === 0 ? "first" : "other", value: `${i}` })),
  );
  await s.http("POST", "/api/v1/topics/t/compact");
  assert.deepEqual(
    (await s.read("t", 2)).map(({ offset }) => offset),
    ["0", "499"],
  );

  await s.visit("topics/t/partitions");
  await s.expectColumn(4, ["0%", "100%"], s.region("Segments of partition 0"));
  await s.visit("topics/t");
  await s.expectColumn(4, ["499", "0"]);
  await s.send(
    "t",
    range(500, 599).map((i) => ({ key: `${i}`, value: "v" })),
  );
  await s.click("Oldest");
  await s.expectColumn(4, [...range(547, 499), 0].map(String));
});
