// Logs in with kafkajs, and prints the topics or the error.
//
//   node login.cjs BROKER MECHANISM USER PASSWORD_OR_TOKEN [CA_FILE]

const { readFileSync } = require("node:fs");
const { Kafka, logLevel } = require("kafkajs");

async function main() {
  const [broker, mechanism, username, password, authority] = process.argv.slice(2);
  const admin = new Kafka({
    brokers: [broker],
    logLevel: logLevel.NOTHING,
    connectionTimeout: 60000,
    authenticationTimeout: 60000,
    retry: { retries: 0 },
    ssl: authority ? { ca: [readFileSync(authority)] } : true,
    sasl: { mechanism, username, password, oauthBearerProvider: async () => ({ value: password }) },
  }).admin();
  try {
    await admin.connect();
    console.log("topics:", (await admin.listTopics()).join());
  } catch (error) {
    console.log(error.message);
  }
  await admin.disconnect();
}

main();
