// Drives kafkajs. Records are lines of "key<TAB>value" on standard input and output.
//
//   drive.cjs produce BOOTSTRAP TOPIC
//   drive.cjs consume BOOTSTRAP TOPIC GROUP COUNT

const { readFileSync } = require("node:fs");
const { Kafka } = require("kafkajs");

async function produce(kafka, topic) {
  const messages = readFileSync(0, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"))
    .map(([key, value]) => ({ key, value }));
  const producer = kafka.producer();
  await producer.connect();
  await producer.send({ topic, messages });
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
({ produce, consume })[action](new Kafka({ brokers: [bootstrap], logCreator }), ...rest);
