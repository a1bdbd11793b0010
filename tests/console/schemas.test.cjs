const { assert, eventually, test } = require("./kit.cjs");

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
    await s.visit("topics/orders/schemas");
    await s.see("orders-key", s.region("Key schema"));
    await s.region("Value schema").getByRole("link", { name: "Upload" }).click();
    assert.equal(await s.field("Subject").inputValue(), "orders-value");
    await s.field("Schema").fill(schema());
    await s.click("Upload");

    await s.page.getByRole("link", { name: "Upload a version" }).click();
    await s.field("References").fill('[{"name": "a", "subject": "absent", "version": 1}]');
    await s.click("Check compatibility");
    await s.see("absent", s.page.locator("form .problem"));
    await s.field("References").fill("");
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

    await s.click("Delete version");
    await s.click("Delete", s.page.getByRole("dialog"));
    await s.see("1 of 1");
    assert.deepEqual(await s.http("GET", "/subjects/orders-value/versions"), [1]);

    await s.visit("schemas");
    await s.expectColumn(3, ["Avro"]);
    await s.visit("topics/orders/schemas");
    await s.page.getByRole("link", { name: "View details" }).click();
    await s.click("Delete subject");
    await s.click("Delete", s.page.getByRole("dialog"));
    await s.see("No schema is registered yet.");
    assert.deepEqual(await s.http("GET", "/subjects"), []);
  },
);
