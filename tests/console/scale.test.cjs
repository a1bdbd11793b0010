// Large brokers. The work is counted, in elements, requests and bytes, and never timed.

const { once } = require("node:events");
const { assert, range, test } = require("./kit.cjs");

const OFFSET = 4;
const VALUE = 6;
const MILLION = 1000000;

const elementCount = (s) => s.page.locator("*").count();

// The list of the addresses of the requests for records, from now on.
function watchReads(s) {
  const reads = [];
  s.page.on(
    "request",
    (request) => request.url().includes("/records?") && reads.push(new URL(request.url())),
  );
  return reads;
}

test("five thousand topics are counted, paged and searched", [], async (s) => {
  const names = (from, to) => range(from, to).map((i) => `t${i}`);
  await s.admin.createTopics({
    waitForLeaders: false,
    topics: names(1000, 5999).map((topic) => ({ topic, numPartitions: 1 })),
  });
  await s.visit("");
  await s.see("5,000", s.page.locator(".figures"));
  const largestAnswer = await s.page.evaluate(
    "Math.max(...performance.getEntriesByType('resource').map((entry) => entry.decodedBodySize))",
  );
  assert.ok(largestAnswer < 50000, `the overview loads ${largestAnswer} bytes at once`);

  await s.visit("topics?page=50");
  await s.expectColumn(1, names(5900, 5999));
  assert.ok((await elementCount(s)) < 1500);
  await s.field("Search topics").fill("t432");
  await s.expectColumn(1, names(4320, 4329));
});

test("the records of 1,500 partitions are merged by time", ["--topic", "t:1500"], async (s) => {
  const partitionOf = (i) => (i < 100 ? 15 * i : 7);
  await s.send(
    "t",
    range(0, 159).map((i) => ({
      value: `${i}`,
      partition: partitionOf(i),
      timestamp: `${Date.UTC(2030, 0) + i}`,
    })),
  );
  const reads = watchReads(s);
  await s.visit("topics/t");
  await s.expectColumn(VALUE, range(159, 110).map(String));
  assert.ok(reads.length < 110, `${reads.length} requests`);
  await s.click("Older");
  await s.expectColumn(VALUE, range(109, 60).map(String));
});

test(
  "ten million records are paged, and searched in small steps",
  ["--topic", "t", "--topic", "other"],
  async (s) => {
    const { stdin, exit } = s.command(["produce", "t"], "pipe");
    for (let i = 0; i < 10; i++) {
      if (!stdin.write(`needle\n${"hay\n".repeat(MILLION - 1)}`)) {
        await once(stdin, "drain");
      }
    }
    stdin.end();
    assert.deepEqual(await exit, [0, null]);
    const offsets = (list) => list.map((offset) => offset.toLocaleString("en-US"));
    const reads = watchReads(s);

    await s.visit("topics/t");
    await s.expectColumn(OFFSET, offsets(range(10 * MILLION - 1, 10 * MILLION - 50)));
    await s.click("Jump to…");
    await s.field("Offset").fill(`${5 * MILLION}`);
    await s.accept("Jump");
    await s.expectColumn(OFFSET, offsets(range(5 * MILLION + 49, 5 * MILLION)));
    assert.ok(reads.length <= 4, "a page takes one request, or two if it lies across batches");
    assert.ok((await elementCount(s)) < 1000);

    // The search is held below 7.5 million, so that it is still going however fast the machine is.
    const isDeep = (url) => Number(url.searchParams.get("end_offset") ?? Infinity) < 7.5 * MILLION;
    await s.page.route(isDeep, () => {});
    await s.field("Search keys, values and headers").fill("needle");
    await s.expectColumn(OFFSET, offsets([9 * MILLION, 8 * MILLION]));
    await s.send("other", [{ value: "meanwhile" }]);
    await s.click("Stop");
    await s.see(/2 records found in [12],\d{3},\d{3} of 10,000,000/);
    await s.page.unroute(isDeep);
    await s.click("Older");
    await s.expectColumn(OFFSET, offsets(range(7, 0).map((i) => i * MILLION)));

    // However much is asked for, the broker turns to its other clients after a step.
    const step = await s.http("GET", "/api/v1/topics/t/partitions/0/records?search=absent");
    assert.ok(step.next_offset > 0 && step.next_offset < MILLION / 5, `${step.next_offset}`);
  },
);
