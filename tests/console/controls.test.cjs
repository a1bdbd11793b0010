const { assert, eventually, test } = require("./kit.cjs");

test(
  "brokers, faults, the clock, snapshots and reset are steered",
  ["--brokers", "2", "--set", "replica.lag.time.max.ms=500"],
  async (s) => {
    const brokerCount = async () => (await s.admin.describeCluster()).brokers.length;
    const inSync = async () =>
      (await s.admin.fetchTopicMetadata()).topics
        .find(({ name }) => name === "lagging")
        .partitions[0].isr.sort();
    const replicaAssignment = [{ partition: 0, replicas: [1, 2] }];
    const configEntries = [{ name: "retention.ms", value: "3600000" }];
    await s.admin.createTopics({
      topics: ["t", "lagging"].map((topic) => ({ topic, replicaAssignment, configEntries })),
    });
    await s.send("t", [{ value: "a" }]);
    await s.visit("controls");
    await s.click("Pause broker 2");
    await s.see("paused");
    await s.producer.send({ topic: "lagging", messages: [{ value: "a" }], acks: 1 });
    await eventually(async () => assert.deepEqual(await inSync(), [1]));
    await s.click("Resume broker 2");
    await eventually(async () => assert.deepEqual(await inSync(), [1, 2]));
    await s.click("Stop broker 2");
    await eventually(async () => assert.equal(await brokerCount(), 1));
    await s.click("Start broker 2");
    await eventually(async () => assert.equal(await brokerCount(), 2));

    await s.click("Add a fault");
    await s.field("API").fill("produce");
    await s.field("Error").fill("MESSAGE_TOO_LARGE");
    await s.accept("Add");
    await assert.rejects(s.send("t", [{ value: "b" }]), { type: "MESSAGE_TOO_LARGE" });
    await s.expectColumn(4, ["1"], s.region("Faults"));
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

    await s.click("Delete before");
    await s.accept("Delete");
    await s.see("There are no snapshots.");

    await s.click("Reset the broker");
    await s.accept("Reset");
    await eventually(async () => assert.deepEqual(await s.admin.listTopics(), []));
  },
);
