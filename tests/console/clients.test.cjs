const { assert, test } = require("./kit.cjs");

test("clients are listed, and their requests traced", ["--topic", "t"], async (s) => {
  await s.visit("clients?q=check");
  await s.see("checker");
  s.command(["consume", "t"]);
  await s.field("Search clients").fill("klamm");
  await s.see(/^klamm \d/, s.region("Connections"));

  await Promise.all([
    s.page.waitForResponse(/api\/v1\/trace/),
    s.visit("clients/trace?api=produce"),
  ]);
  await s.admin.listTopics();
  await s.send("t", [{ value: "a" }]);
  await s.page.locator("summary", { hasText: /response +Produce/ }).click();
  await s.see('"base_offset": 0');
  assert.equal(await s.page.locator("summary").count(), 2);

  await assert.rejects(s.send("t", [{ value: "x".repeat(2000000) }]));
  await s.see("MESSAGE_TOO_LARGE", s.page.locator("summary"));

  await s.field("API, such as produce").fill("nonsense");
  await s.see("nonsense", s.page.getByRole("alert"));
});
