const fs = require("node:fs");
const { assert, range, test } = require("./kit.cjs");

const VALUE = 6;
const START_MS = Date.UTC(2030, 0, 1);
const values = (from, to) => range(from, to).map((i) => `v${i}`);

test(
  "records are paged both ways, jumped to, searched and followed",
  ["--topic", "t:2"],
  async (s) => {
    await s.send(
      "t",
      range(0, 119).map((i) => ({
        value: `v${i}`,
        partition: i % 2,
        timestamp: `${START_MS + 1000 * i}`,
      })),
    );
    await s.visit("topics/t");
    await s.expectColumn(VALUE, values(119, 70));
    await s.click("Older");
    await s.expectColumn(VALUE, values(69, 20));
    await s.page.reload();
    await s.click("Older");
    await s.expectColumn(VALUE, values(19, 0));
    await s.click("Newer");
    await s.expectColumn(VALUE, values(69, 20));

    await s.click("Jump to…");
    await s.field("Time").fill("2030-01-01T00:01:40");
    await s.accept("Jump");
    await s.expectColumn(VALUE, values(119, 100));
    await s.field("Partition").selectOption("1");
    await s.click("Jump to…");
    await s.field("Offset").fill("58");
    await s.accept("Jump");
    await s.expectColumn(VALUE, ["v119", "v117"]);
    await s.page.locator("tr:focus-within", { hasText: "v117" }).waitFor();

    await s.send("t", [
      { key: "NEEDLE", value: "a", partition: 0 },
      { value: "b", headers: { trace: "a needle" }, partition: 0 },
    ]);
    for (const batch of range(1, 10)) {
      await s.send(
        "t",
        range(1, 2000).map(() => ({ value: `hay ${batch}`, partition: 0 })),
      );
    }
    await s.visit("topics/t/messages?search=needle");
    await s.expectColumn(VALUE, ["b", "a"]);
    await s.click("Live tail");
    await s.send("t", [
      { value: "more hay", partition: 1 },
      { value: "a late needle", partition: 1 },
    ]);
    await s.expectColumn(VALUE, ["a late needle", "b", "a"]);

    const [[, end]] = await s.ends("t");
    await s.admin.deleteTopicRecords({
      topic: "t",
      partitions: [{ partition: 0, offset: `${end}` }],
    });
    await s.expectColumn(VALUE, ["a late needle"]);
  },
);

test("payloads are shown for what they are", ["--topic", "t"], async (s) => {
  const schema = JSON.stringify({
    type: "record",
    name: "R",
    fields: [{ name: "city", type: "string" }],
  });
  const { id } = await s.http("POST", "/subjects/t-value/versions", { schema });
  await s.send("t", [
    { value: '{"id":9223372036854775807,"price":1.10}' },
    { value: Buffer.from([0xff, 0x00, 0x41]) },
    { value: Buffer.from([0, 0, 0, 42]) },
    { key: "gone", value: null },
    { value: Buffer.from([0, 0, 0, 0, id, 8, ...Buffer.from("Oslo")]) },
  ]);
  const producer = await s.connect(
    s.kafka.producer({ transactionalId: "x", idempotent: true, maxInFlightRequests: 1 }),
  );
  let transaction;
  for (const ending of ["abort", "commit", undefined]) {
    transaction = await producer.transaction();
    await transaction.send({ topic: "t", messages: [{ value: `(${ending})` }] });
    await transaction[ending]?.();
  }

  await s.visit("topics/t");
  await s.expectColumn(VALUE, [
    "not yet stable(undefined)",
    "(commit)",
    "aborted(abort)",
    '{"city":"Oslo"}',
    "tombstone",
    "00 00 00 2a",
    "ff 00 41",
    '{"id":9223372036854775807,"price":1.10}',
  ]);
  await s.click("Record 0 of partition 0");
  assert.equal(
    await s.page.locator("pre").textContent(),
    '{\n  "id": 9223372036854775807,\n  "price": 1.10\n}',
  );

  await s.visit("clients");
  await s.expectColumn(1, ["x"], s.region("Open transactions"));

  await s.visit("topics/t/messages?live=1&search=undefined");
  await s.expectColumn(VALUE, ["not yet stable(undefined)"]);
  await transaction.abort();
  await s.expectColumn(VALUE, ["aborted(undefined)"]);
  await s.visit("topics/t/messages?search=oslo");
  await s.expectColumn(VALUE, ['{"city":"Oslo"}']);
});

test(
  "records are produced, resent with edits, exported and imported",
  ["--topic", "t:2", "--topic", "copy:2"],
  async (s) => {
    await s.visit("topics/t");
    await s.click("Produce");
    await s.field("Key").fill("k1");
    await s.field("Form of the value").selectOption("hex");
    await s.field("Value").fill("ff 01");
    await s.field("Headers").fill("a=b=c");
    await s.page.getByRole("dialog").getByLabel("Partition").fill("1");
    await s.accept("Produce");

    await s.click("Record 0 of partition 1");
    await s.click("Resend with edits");
    await s.field("Key").fill("k2");
    await s.accept("Produce");
    const summary = (records) =>
      records.map(({ partition, key, value, headers }) => [
        partition,
        `${key}`,
        value.toString("hex"),
        `${headers.a}`,
      ]);
    const expected = [
      [1, "k1", "ff01", "b=c"],
      [1, "k2", "ff01", "b=c"],
    ];
    const originals = await s.read("t", 2);
    assert.deepEqual(summary(originals), expected);

    const [download] = await Promise.all([s.page.waitForEvent("download"), s.click("Export")]);
    const buffer = fs.readFileSync(await download.path());
    await s.visit("topics/copy");
    await s.see("There are no records here.");
    await s.click("Import");
    await s.field("File").setInputFiles({
      name: "bad.jsonl",
      mimeType: "text/plain",
      buffer: Buffer.concat([buffer, Buffer.from("{oops")]),
    });
    await s.click("Import", s.page.getByRole("dialog"));
    await s.see("line 3");
    await s.field("File").setInputFiles({ name: "t.jsonl", mimeType: "text/plain", buffer });
    await s.accept("Import");
    const copies = await s.read("copy", 2);
    assert.deepEqual(summary(copies), expected);
    assert.deepEqual(
      copies.map((record) => record.timestamp),
      originals.map((record) => record.timestamp),
    );
  },
);

test("a large import names its bad line, and can go by the keys", ["--topic", "t"], async (s) => {
  const line = `{"partition": 5, "timestamp": 9223372036854775807, "value": "${"x".repeat(1000)}"}\n`;
  const importing = async (text) => {
    await s
      .field("File")
      .setInputFiles({ name: "t.jsonl", mimeType: "text/plain", buffer: Buffer.from(text) });
    await s.click("Import", s.page.getByRole("dialog"));
  };
  await s.visit("topics/t");
  await s.click("Import");
  await importing(line);
  await s.see("line 1: t has no partition 5");
  await s.page.getByLabel("Ignore the partitions").check();
  await importing(`${line.repeat(1500)}{oops`);
  await s.see("line 1501");

  const [[, stored]] = await s.ends("t");
  await s.see(`${stored.toLocaleString("en-US")} records from earlier lines are stored.`);
  await s.accept("Cancel");
  await s.see("9223372036854775807", s.field("Records"));
  assert.equal((await s.read("t", stored))[0].timestamp, "9223372036854775807");
});
