const { assert, eventually, test } = require("./kit.cjs");

test(
  "the overview welcomes, then shows traffic and usage, and survives a restart",
  [],
  async (s) => {
    await s.visit("");
    await s.see(s.bootstrap);
    await s.see("klamm produce greetings");
    await s.see("In 0/s", s.page.getByRole("region", { name: "Records" }));
    await s.page.locator(".chart path").first().waitFor({ state: "attached" });

    await s.send("t", [{ value: "a" }, { value: "b" }, { value: "c" }]);
    await s.page.getByText("Send a first record").waitFor({ state: "hidden" });
    await s.see(/peak [1-9]|peak 0\.\d/, s.page.getByRole("region", { name: "Records" }));
    await s.see(/^3$/, s.page.getByRole("region", { name: "Usage per day" }));

    const late = await s.connect(
      s.client("latecomer").consumer({ groupId: "late", maxWaitTimeInMs: 50 }),
    );
    await late.subscribe({ topic: "t" });
    await late.run({ eachMessage: async () => {} });
    await s.see("latecomer", s.page.getByRole("region", { name: "Hints about stuck clients" }));
    await late.disconnect();

    await s.visit("topics");
    await s.expectColumn(1, ["t"]);
    await s.stop();
    await s.see("The broker does not answer.");
    s.options = ["--topic", "later"];
    await s.start();
    await s.page.getByText("The broker does not answer.").waitFor({ state: "hidden" });
    await s.expectColumn(1, ["later", "t"]);
  },
);

test("clients are listed, and their requests traced", ["--topic", "t"], async (s) => {
  await s.visit("clients?q=check");
  await s.see("checker");
  await Promise.all([
    s.page.waitForResponse(/api\/v1\/trace/),
    s.visit("clients/trace?api=produce"),
  ]);
  await s.admin.listTopics();
  await s.send("t", [{ value: "a" }]);
  await s.page.locator("summary", { hasText: /response +Produce/ }).click();
  await s.see('"base_offset": 0');
  assert.equal(await s.page.locator("summary").count(), 2);
});

test(
  "brokers, faults, the clock, snapshots and reset are steered",
  ["--brokers", "2"],
  async (s) => {
    const brokerCount = async () => (await s.admin.describeCluster()).brokers.length;
    await s.createTopic("t", 1, { "retention.ms": "3600000" });
    await s.send("t", [{ value: "a" }]);
    await s.visit("controls");
    await s.click("Pause broker 2");
    await s.see("paused");
    await s.click("Stop broker 2");
    await eventually(async () => assert.equal(await brokerCount(), 1));
    await s.click("Start broker 2");
    await eventually(async () => assert.equal(await brokerCount(), 2));

    await s.click("Add a fault");
    await s.field("API").fill("produce");
    await s.field("Error").fill("MESSAGE_TOO_LARGE");
    await s.accept("Add");
    await assert.rejects(s.send("t", [{ value: "b" }]), { type: "MESSAGE_TOO_LARGE" });
    await s.expectColumn(4, ["1"], s.page.getByRole("region", { name: "Faults" }));
    await s.click("Remove fault 1");
    await s.see("There are no faults.");

    await s.click("Save a snapshot");
    await s.field("Name").fill("before");
    await s.accept("Save");
    await s.click("Advance");
    await s.accept("Advance");
    await eventually(async () => assert.deepEqual(await s.ends("t"), [[1, 1]]));
    await s.click("Restore before");
    await s.accept("Restore");
    await eventually(async () => assert.deepEqual(await s.ends("t"), [[0, 1]]));

    await s.click("Reset the broker");
    await s.accept("Reset");
    await eventually(async () => assert.deepEqual(await s.admin.listTopics(), []));
  },
);

test(
  "no page scrolls sideways in a narrow window, and the theme can be chosen",
  ["--topic", "t:3"],
  async (s) => {
    await s.send("t", [{ value: "x".repeat(500) }]);
    await s.page.setViewportSize({ width: 380, height: 700 });
    for (const [view, text] of [
      ["", "Controller|controller"],
      ["topics", "KiB| B"],
      ["topics/t", "xxx"],
      ["topics/t/partitions", "Retention takes it|Nothing has been"],
      ["topics/t/properties", "Flush after time"],
      ["clients", "checker"],
      ["controls", "running"],
    ]) {
      await s.visit(view);
      await s.see(new RegExp(text));
      assert.ok(await s.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view);
    }

    const background = () => s.page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await s.page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
    await s.click("Theme: system");
    await s.page.reload();
    await s.see("Theme: light");
    assert.equal(await background(), light);
  },
);
