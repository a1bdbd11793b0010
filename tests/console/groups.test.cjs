const { assert, eventually, range, test } = require("./kit.cjs");

test(
  "a group shows its members and lag, and is reset and deleted",
  ["--brokers", "3", "--topic", "t:2"],
  async (s) => {
    const committed = async () =>
      (await s.admin.fetchOffsets({ groupId: "billing", topics: ["t"] }))[0].partitions
        .sort((a, b) => a.partition - b.partition)
        .map(({ offset }) => Number(offset));
    await s.send(
      "t",
      range(0, 9).map((i) => ({ value: `${i}`, partition: i % 2 })),
    );
    const { consumer } = await s.consume("t", "billing", "biller");
    await eventually(async () => assert.deepEqual(await committed(), [5, 5]));

    await s.visit("topics/t/consumers");
    await s.page.getByRole("link", { name: "billing" }).click();
    await s.expectColumn(4, ["t 0, 1"], s.page.getByRole("region", { name: "Members" }));
    await s.click("Delete");
    await s.click("Delete", s.page.getByRole("dialog"));
    await s.see("has live members");
    await s.accept("Cancel");

    await consumer.disconnect();
    await s.send("t", [{ value: "late", partition: 1 }]);
    await s.expectColumn(5, ["0", "1"], s.page.getByRole("region", { name: "Offsets" }));
    await s.see("Lag 1", s.page.getByRole("region", { name: "Lag over time" }));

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

test(
  "a missing schema leads to its upload; versions are checked, compared and deleted",
  ["--topic", "orders"],
  async (s) => {
    const schema = (...fields) =>
      JSON.stringify({
        type: "record",
        name: "Order",
        fields: [{ name: "id", type: "long" }, ...fields],
      });
    const tab = (name) => s.page.getByRole("region", { name });
    await s.visit("topics/orders/schemas");
    await s.see("orders-key", tab("Key schema"));
    await tab("Value schema").getByRole("link", { name: "Upload" }).click();
    assert.equal(await s.field("Subject").inputValue(), "orders-value");
    await s.field("Schema").fill(schema());
    await s.click("Upload");

    await s.page.getByRole("link", { name: "Upload a version" }).click();
    await s.field("Schema").fill(schema({ name: "note", type: "string" }));
    await s.click("Check compatibility");
    await s.see(/Not compatible.*note/s, s.page.locator("form"));
    await s.field("Schema").fill(schema({ name: "note", type: "string", default: "" }));
    await s.click("Upload");
    await s.field("Compare with").selectOption("1");
    await s.page.locator(".added", { hasText: '"note"' }).waitFor();
    assert.ok((await s.read("_schemas", 2)).some(({ value }) => `${value}`.includes("note")));

    await s.page.getByLabel("Compatibility").selectOption("FULL");
    await eventually(async () =>
      assert.equal((await s.http("GET", "/config/orders-value")).compatibilityLevel, "FULL"),
    );

    await s.visit("topics/orders/schemas");
    await s.page.getByRole("link", { name: "View details" }).click();
    await s.click("Delete subject");
    await s.click("Delete", s.page.getByRole("dialog"));
    await s.see("No schema is registered yet.");
    assert.deepEqual(await s.http("GET", "/subjects"), []);
  },
);

test("users' text stays text", ["--topic", "t"], async (s) => {
  const html = '<img src=x onerror=alert(1)></td><script>alert(2)</script>/?#%"';
  await s.send("t", [{ key: html, value: html, headers: { [html]: html } }]);
  await s.consume("t", html, html);
  await s.http("POST", `/subjects/${encodeURIComponent(html)}/versions`, {
    schema: JSON.stringify({ type: "enum", name: "E", doc: html, symbols: ["A"] }),
  });

  for (const section of ["groups", "schemas"]) {
    await s.visit(section);
    await s.page.getByRole("link", { name: html }).click();
    await s.see(html, s.page.getByRole("heading", { level: 1 }));
  }
  await s.visit("clients");
  await s.see(html);
  await s.visit("topics/t");
  await s.click("Record 0 of partition 0");
  await s.see(html, s.page.locator("pre"));
  assert.equal(await s.page.locator("main img, main script").count(), 0);

  const response = await fetch(s.url, { headers: { Accept: "text/html" } });
  assert.match(
    response.headers.get("Content-Security-Policy"),
    /^default-src 'none'; script-src 'self';/,
  );
  assert.deepEqual(await s.http("GET", "/"), {});
});
