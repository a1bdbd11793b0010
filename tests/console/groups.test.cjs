const { assert, eventually, range, test } = require("./kit.cjs");

test(
  "a group shows its members and lag, and is reset and deleted",
  ["--brokers", "3", "--topic", "t:2"],
  async (s) => {
    const committed = () => s.committed("billing", "t");
    await s.send(
      "t",
      range(0, 9).map((i) => ({ value: `${i}`, partition: i % 2 })),
    );
    const { consumer } = await s.consume("t", "billing", "biller");
    await eventually(async () => assert.deepEqual(await committed(), [5, 5]));

    await s.visit("topics/t/consumers");
    await s.page.getByRole("link", { name: "billing" }).click();
    await s.expectColumn(4, ["t 0, 1"], s.region("Members"));
    await s.click("Delete");
    await s.click("Delete", s.page.getByRole("dialog"));
    await s.see("has live members");
    await s.accept("Cancel");

    await consumer.disconnect();
    await s.send("t", [{ value: "late", partition: 1 }]);
    await s.expectColumn(5, ["0", "1"], s.region("Offsets"));
    await s.see("Lag 1", s.region("Lag over time"));

    await s.click("Reset offsets");
    await s.field("To").selectOption("shift");
    await s.field("Amount").fill("-2");
    await s.expectColumn(4, ["3", "3"], s.field("Preview"));
    assert.deepEqual(await committed(), [5, 5]);
    await s.accept("Reset");
    assert.deepEqual(await committed(), [3, 3]);

    await s.click("Delete");
    await s.click("Delete", s.page.getByRole("dialog"));
    await s.see("No consumer has joined a group yet.");
    assert.deepEqual((await s.admin.listGroups()).groups, []);
  },
);

test("offsets are reset to either end, to an offset and to a time", ["--topic", "t"], async (s) => {
  await s.send(
    "t",
    range(0, 9).map((i) => ({ value: "v", timestamp: `${Date.UTC(2030, 0, 1, i)}` })),
  );
  await s.admin.setOffsets({
    groupId: "g",
    topic: "t",
    partitions: [{ partition: 0, offset: "9223372036854775807" }],
  });
  await s.visit("groups");
  await s.page.getByRole("link", { name: "g", exact: true }).click();
  await s.expectColumn(3, ["9,223,372,036,854,775,807"], s.region("Offsets"));

  for (const [strategy, expected, label, amount] of [
    ["shift", 10, "Amount", "-1"],
    ["earliest", 0],
    ["latest", 10],
    ["offset", 4, "Amount", "4"],
    ["time", 7, "Time", "2030-01-01T06:30"],
  ]) {
    await s.click("Reset offsets");
    await s.field("To").selectOption(strategy);
    if (label) {
      await s.field(label).fill(amount);
    }
    await s.expectColumn(4, [`${expected}`], s.field("Preview"));
    await s.accept("Reset");
    assert.deepEqual(await s.committed("g", "t"), [expected]);
  }
});

test(
  "offsets are not reset in a partition without a leader",
  ["--brokers", "2", "--topic", "t:2"],
  async (s) => {
    await s.send(
      "t",
      [0, 1].map((partition) => ({ value: "v", partition })),
    );
    await s.admin.setOffsets({
      groupId: "g",
      topic: "t",
      partitions: [0, 1].map((partition) => ({ partition, offset: "1" })),
    });
    await s.visit("groups/g");
    const coordinator = Number((await s.page.getByText(/^broker \d$/).textContent()).at(-1));
    await s.http("POST", `/api/v1/brokers/${3 - coordinator}/stop`);
    await s.click("Reset offsets");
    await s.click("Reset", s.page.getByRole("dialog"));
    await s.see("has no leader", s.page.getByRole("dialog").getByRole("alert"));

    await s.visit("topics/t");
    await s.see("Partitions without a leader are left out");
  },
);
