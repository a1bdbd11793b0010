// A broker, a browser page on its console, and a Kafka client to check what the page did.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const nodeTest = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { Kafka, Partitioners, logLevel } = require("kafkajs");
const { chromium } = require("playwright-core");

const PATIENCE_MS = 60000;

// Repeats `attempt` until it stops throwing.
async function eventually(attempt) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(25)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
    }
  }
}

function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ??
    process.env.PATH.split(":")
      .map((folder) => path.join(folder, "chromium"))
      .find(fs.existsSync);
  assert.ok(
    executablePath,
    "chromium is not on the PATH; scripts/install-packages conformance installs it",
  );
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

class Stage {
  constructor(options) {
    this.options = options;
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "klamm-console-"));
    this.addresses = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"];
    this.clients = [];
    this.problems = [];
  }

  async start() {
    const readyFile = path.join(this.folder, "ready");
    fs.rmSync(readyFile, { force: true });
    this.process = spawn(
      process.env.KLAMM,
      [
        "serve",
        "--data-dir",
        path.join(this.folder, "data"),
        "--ready-file",
        readyFile,
        "--set",
        "klamm.log.level=error",
        ...this.addresses,
        ...this.options,
      ],
      { stdio: ["ignore", "ignore", "inherit"] },
    );
    this.exit = once(this.process, "exit");
    const ready = await eventually(() => JSON.parse(fs.readFileSync(readyFile)));
    this.url = ready.http_url;
    this.bootstrap = ready.bootstrap_servers;
    this.addresses = ["--listen", this.bootstrap.split(",")[0], "--http", new URL(this.url).host];
  }

  async stop() {
    this.process.kill();
    assert.deepEqual(await this.exit, [0, null]);
  }

  async open(browser) {
    await this.start();
    this.kafka = this.client("checker");
    this.admin = await this.connect(this.kafka.admin());
    this.producer = await this.connect(
      this.kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner }),
    );
    this.page = await browser.newPage({
      permissions: ["clipboard-read", "clipboard-write"],
      viewport: { width: 1280, height: 800 },
      timezoneId: "UTC",
    });
    this.page.setDefaultTimeout(PATIENCE_MS);
    this.page.on("pageerror", (error) => this.problems.push(error.stack));
    this.page.on("dialog", (dialog) => this.problems.push(`a script showed ${dialog.message()}`));
    this.page.on(
      "console",
      (line) => /Content Security|Trusted/.test(line.text()) && this.problems.push(line.text()),
    );
    this.page.on(
      "request",
      (request) =>
        !request.url().includes(this.url) && this.problems.push(`it loads ${request.url()}`),
    );
  }

  async close() {
    await this.page?.close();
    await Promise.allSettled(this.clients.map((client) => client.disconnect()));
    await this.stop();
    fs.rmSync(this.folder, { recursive: true });
  }

  client(clientId, retries = 8) {
    return new Kafka({
      clientId,
      brokers: this.bootstrap.split(","),
      logLevel: logLevel.NOTHING,
      retry: { initialRetryTime: 20, retries },
    });
  }

  async connect(client) {
    this.clients.push(client);
    await client.connect();
    return client;
  }

  visit(view) {
    return this.page.goto(`${this.url}/#/${view}`);
  }

  click(name, scope = this.page) {
    return scope.getByRole("button", { name, exact: true }).click();
  }

  async choose(menuOwner, item) {
    await this.click(`Actions for ${menuOwner}`);
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  region(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  // Presses Tab until the focus is on the element with that label or text.
  async tabTo(name) {
    const focused = () =>
      this.page.evaluate(
        "(e => e.ariaLabel ?? e.labels?.[0]?.textContent ?? e.textContent)(document.activeElement)",
      );
    await eventually(async () => {
      if ((await focused()) !== name) {
        await this.page.keyboard.press("Tab");
        assert.equal(await focused(), name);
      }
    });
  }

  // Starts one of klamm's own commands against the broker. It ends with the test.
  command(words, stdin = "ignore") {
    const child = spawn(process.env.KLAMM, [...words, "-b", this.bootstrap], {
      stdio: [stdin, "ignore", "inherit"],
    });
    const exit = once(child, "exit");
    this.clients.push({ disconnect: () => child.kill() && exit });
    return { stdin: child.stdin, exit };
  }

  field(label) {
    return this.page.getByLabel(label, { exact: true });
  }

  see(text, scope = this.page) {
    return scope.getByText(text).first().waitFor();
  }

  // Submits the open dialog, which must then close.
  async accept(verb) {
    await this.click(verb, this.page.getByRole("dialog"));
    await this.page.getByRole("dialog").waitFor({ state: "detached" });
  }

  // Waits until the table's column, counted from 1, holds these texts.
  expectColumn(number, texts, scope = this.page) {
    return eventually(async () =>
      assert.deepEqual(
        (
          await scope.locator(`tbody tr:not(.detail) > td:nth-child(${number})`).allTextContents()
        ).map((text) => text.trim()),
        texts,
      ),
    );
  }

  async http(method, target, body) {
    const response = await fetch(this.url + target, { method, body: body && JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, text);
    return JSON.parse(text);
  }

  createTopic(topic, numPartitions = 1, configs = {}) {
    const configEntries = Object.entries(configs).map(([name, value]) => ({ name, value }));
    return this.admin.createTopics({ topics: [{ topic, numPartitions, configEntries }] });
  }

  send(topic, messages) {
    return this.producer.send({ topic, messages });
  }

  async ends(topic) {
    return (await this.admin.fetchTopicOffsets(topic))
      .sort((a, b) => a.partition - b.partition)
      .map(({ low, high }) => [Number(low), Number(high)]);
  }

  async config(name, key) {
    const { resources } = await this.admin.describeConfigs({
      resources: [{ type: 2, name, configNames: [key] }],
    });
    return resources[0].configEntries[0].configValue;
  }

  // The group's offsets in the topic, by partition.
  async committed(groupId, topic) {
    const [{ partitions }] = await this.admin.fetchOffsets({ groupId, topics: [topic] });
    return partitions.sort((a, b) => a.partition - b.partition).map(({ offset }) => Number(offset));
  }

  // Joins a group, and returns the consumer with the list that it fills.
  async consume(topic, groupId, clientId = "reader") {
    const consumer = await this.connect(
      this.client(clientId).consumer({ groupId, maxWaitTimeInMs: 50 }),
    );
    const records = [];
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      eachMessage: async ({ partition, message }) => records.push({ partition, ...message }),
    });
    return { consumer, records };
  }

  async read(topic, count) {
    const { consumer, records } = await this.consume(topic, `check-${Math.random()}`);
    await eventually(() => assert.equal(records.length, count));
    await consumer.disconnect();
    return records;
  }
}

let browser;

// Each test has its own broker, started with `options`, and fails on any error in the page.
function test(name, options, body) {
  if (!browser) {
    browser = launchBrowser();
    nodeTest.after(async () => (await browser).close());
  }
  nodeTest.test(name, async () => {
    const stage = new Stage(options);
    try {
      await stage.open(await browser);
      await body(stage);
      assert.deepEqual(stage.problems, []);
    } finally {
      await stage.close();
    }
  });
}

function range(from, to) {
  return Array.from({ length: Math.abs(to - from) + 1 }, (_, i) => from + Math.sign(to - from) * i);
}

module.exports = { Stage, assert, eventually, launchBrowser, range, sleep, test };
