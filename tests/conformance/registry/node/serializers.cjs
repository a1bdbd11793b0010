// The two registry clients for Node, over kafkajs.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const protobuf = require("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = require("@bufbuild/protobuf/wkt");
const confluent = require("@confluentinc/schemaregistry");
const { SchemaRegistry } = require("@kafkajs/confluent-schema-registry");
const { Kafka, logLevel } = require("kafkajs");

const url = process.env.KLAMM_URL;
const kafka = new Kafka({
  brokers: [process.env.KAFKA_BOOTSTRAP_SERVERS],
  logLevel: logLevel.NOTHING,
});

const plain = (value) => JSON.parse(JSON.stringify(value));

// Three versions of each: the first, a compatible one, and one that is not.
const avro = [
  [],
  [{ name: "note", type: "string", default: "" }],
  [{ name: "note", type: "int" }],
].map((more) =>
  JSON.stringify({
    type: "record",
    name: "Order",
    namespace: "shop",
    fields: [{ name: "id", type: "int" }, ...more],
  }),
);
const json = [{}, { note: { type: "string" } }, { note: { type: "integer" } }].map((more) =>
  JSON.stringify({
    type: "object",
    properties: { id: { type: "integer" }, ...more },
    additionalProperties: false,
  }),
);
const proto = ["", "string note = 2;", "int32 note = 2;"].map(
  (more) => `syntax = "proto3"; package shop; message Order { int32 id = 1; ${more} }`,
);
const values = [{ id: 1 }, { id: 2, note: "é" }];

async function roundTrip(topic, encoded) {
  const producer = kafka.producer();
  await producer.connect();
  await producer.send({ topic, messages: encoded.map((value) => ({ value, partition: 0 })) });
  await producer.disconnect();

  const consumer = kafka.consumer({ groupId: topic, maxWaitTimeInMs: 50 });
  const received = [];
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await new Promise((resolve) => {
    consumer.run({
      eachMessage: async ({ message }) =>
        received.push(message.value) === encoded.length && resolve(),
    });
  });
  await consumer.disconnect();

  const printed = execFileSync("klamm", ["consume", topic, "-e", "--decode"], { encoding: "utf8" });
  assert.deepEqual(
    printed
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
    values,
  );
  return received;
}

async function testKafkajs(type, versions) {
  const topic = `kafkajs-${type}`;
  const registry = new SchemaRegistry({ host: url });
  const register = (schema) => registry.register({ type, schema }, { subject: `${topic}-value` });
  const encoded = [];
  for (const [i, value] of values.entries()) {
    encoded.push(await registry.encode((await register(versions[i])).id, value));
  }
  const reader = new SchemaRegistry({ host: url });
  const received = await roundTrip(topic, encoded);
  assert.deepEqual(plain(await Promise.all(received.map((bytes) => reader.decode(bytes)))), values);
  await assert.rejects(register(versions[2]), /incompatible/);
}

const client = () => new confluent.SchemaRegistryClient({ baseURLs: [url] });

// With default settings, this client's serializers register nothing. They derive a schema from each
// message and look it up, so that is what has to be registered.
async function testConfluentDefaults(schemaType, Serializer, Deserializer) {
  const topic = `defaults-${schemaType}`;
  const serializer = new Serializer(client(), confluent.SerdeType.VALUE, {});
  const register = (value) =>
    client().register(`${topic}-value`, {
      schemaType,
      schema: JSON.stringify(Serializer.messageToSchema(value)),
    });
  await assert.rejects(serializer.serialize(topic, values[0]), /not found/);
  // Dropping a field is the compatible direction.
  await register(values[1]);
  await register(values[0]);
  await assert.rejects(register({ id: "one" }), /incompatible/);

  const encoded = await Promise.all(values.map((value) => serializer.serialize(topic, value)));
  const reader = new Deserializer(client(), confluent.SerdeType.VALUE, {});
  const received = await roundTrip(topic, encoded);
  assert.deepEqual(
    plain(await Promise.all(received.map((bytes) => reader.deserialize(topic, bytes)))),
    values,
  );
}

// With useLatestVersion, as in the client's own guide, they take schemas that people wrote.
async function testConfluent(schemaType, versions, Serializer, Deserializer) {
  const topic = `confluent-${schemaType}`;
  const register = (schema) => client().register(`${topic}-value`, { schemaType, schema });
  const encoded = [];
  for (const [i, value] of values.entries()) {
    await register(versions[i]);
    const serializer = new Serializer(client(), confluent.SerdeType.VALUE, {
      useLatestVersion: true,
    });
    encoded.push(await serializer.serialize(topic, value));
  }
  const reader = new Deserializer(client(), confluent.SerdeType.VALUE, {});
  const received = await roundTrip(topic, encoded);
  assert.deepEqual(
    plain(await Promise.all(received.map((bytes) => reader.deserialize(topic, bytes)))),
    values,
  );
  await assert.rejects(register(versions[2]), /incompatible/);
}

// The second message of order.proto, with a map, a reference and a well-known import.
async function testConfluentProtobuf() {
  const topic = "confluent-PROTOBUF";
  const files = execFileSync("sh", [
    "-c",
    'out=$(mktemp) && protoc -Iprotos --include_imports -o"$out" order.proto && cat "$out" && rm "$out"',
  ]);
  const serialize = async (noteType, value, settings = { autoRegisterSchemas: true }) => {
    const set = protobuf.fromBinary(FileDescriptorSetSchema, files);
    const order = set.file.at(-1).messageType[1];
    const id = order.field.find((field) => field.name === "id");
    id.type = 5;
    if (noteType) {
      order.field.push({ ...id, name: "note", jsonName: "note", number: 13, type: noteType });
    }
    const type = protobuf.createFileRegistry(set).getMessage("shop.Order");
    const serializer = new confluent.ProtobufSerializer(
      client(),
      confluent.SerdeType.VALUE,
      settings,
    );
    serializer.registry.add(type);
    return serializer.serialize(topic, protobuf.create(type, value));
  };
  await assert.rejects(serialize(0, values[0], {}), /not found/);
  await serialize(0, values[0]);
  await serialize(9, values[1]);
  const received = await roundTrip(topic, [
    await serialize(0, values[0], {}),
    await serialize(9, values[1], {}),
  ]);
  for (const [i, bytes] of received.entries()) {
    const reader = new confluent.ProtobufDeserializer(client(), confluent.SerdeType.VALUE, {});
    const { id, note } = await reader.deserialize(topic, bytes);
    assert.deepEqual(plain({ id, note }), values[i]);
  }
  await assert.rejects(serialize(5, {}), /incompatible/);
}

Promise.all([
  testKafkajs("AVRO", avro),
  testKafkajs("JSON", json),
  testKafkajs("PROTOBUF", proto),
  testConfluent("AVRO", avro, confluent.AvroSerializer, confluent.AvroDeserializer),
  testConfluent("JSON", json, confluent.JsonSerializer, confluent.JsonDeserializer),
  testConfluentDefaults("AVRO", confluent.AvroSerializer, confluent.AvroDeserializer),
  testConfluentDefaults("JSON", confluent.JsonSerializer, confluent.JsonDeserializer),
  testConfluentProtobuf(),
]).then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
