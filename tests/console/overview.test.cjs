const { assert, eventually, test } = require("./kit.cjs");

test("the overview welcomes, then shows traffic and usage", [], async (s) => {
  await s.visit("");
  await s.click(`Copy ${s.bootstrap}`);
  await eventually(async () =>
    assert.equal(await s.page.evaluate("navigator.clipboard.readText()"), s.bootstrap),
  );
  await s.expectColumn(3, [s.bootstrap], s.region("Brokers"));
  await s.see("klamm produce greetings");
  await s.see("In 0/s", s.region("Records"));
  await s.page.locator(".chart path").first().waitFor({ state: "attached" });

  await s.send("t", [{ value: "a" }, { value: "b" }, { value: "c" }]);
  await s.page.getByText("Send a first record").waitFor({ state: "hidden" });
  await s.see(/peak [1-9]|peak 0\.\d/, s.region("Records"));
  await s.see(/^3$/, s.region("Usage per day"));

  const late = await s.connect(
    s.client("latecomer").consumer({ groupId: "late", maxWaitTimeInMs: 50 }),
  );
  await late.subscribe({ topic: "t" });
  await late.run({ eachMessage: async () => {} });
  await s.see("latecomer", s.region("Hints about stuck clients"));
  await late.disconnect();
});
