// Drives kafkajs. Records are lines of "key<TAB>value" on standard input and output.
//
//   drive.cjs produce BOOTSTRAP TOPIC
//   drive.cjs consume BOOTSTRAP TOPIC GROUP COUNT
//   drive.cjs transact BOOTSTRAP TOPIC GROUP

const { readFileSync } = require("node:fs");
const { Kafka } = require("kafkajs");

function readMessages() {
  return readFileSync(0, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"))
    .map(([key, value]) => ({ key, value }));
}

async function produce(kafka, topic) {
  const producer = kafka.producer();
  await producer.connect();
  await producer.send({ topic, messages: readMessages() });
  await producer.disconnect();
}

async function transact(kafka, topic, consumerGroupId) {
  const producer = kafka.producer({ transactionalId: topic, idempotent: true });
  await producer.connect();
  for (const [index, message] of readMessages().entries()) {
    const transaction = await producer.transaction();
    await transaction.send({ topic, messages: [message] });
    const partitions = [{ partition: 0, offset: String(index) }];
    await transaction.sendOffsets({ consumerGroupId, topics: [{ topic, partitions }] });
    await (index % 2 ? transaction.commit() : transaction.abort());
  }
  await producer.disconnect();
}

async function consume(kafka, topic, groupId, count) {
  const consumer = kafka.consumer({ groupId });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  let left = Number(count);
  await new Promise((resolve, reject) => {
    const eachMessage = async ({ message }) => {
      console.log(`${message.key}\t${message.value}`);
      left -= 1;
    };
    consumer.on(consumer.events.END_BATCH_PROCESS, () => left <= 0 && resolve());
    consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || reject(payload.error));
    consumer.run({ eachMessage }).catch(reject);
  });
  await consumer.disconnect();
}

const [action, bootstrap, ...rest] = process.argv.slice(2);
// The default log goes to standard output, among the records.
const logCreator = () => (entry) => console.error(entry.label, entry.log);
({ produce, consume, transact })[action](new Kafka({ brokers: [bootstrap], logCreator }), ...rest);
