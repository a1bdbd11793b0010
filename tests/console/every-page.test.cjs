// What holds on every page.

const { assert, eventually, test } = require("./kit.cjs");

test(
  "no page scrolls sideways in a narrow window, and the theme can be chosen",
  ["--topic", "t:3"],
  async (s) => {
    await s.send("t", [{ value: "x".repeat(500) }]);
    await s.consume("t", "g");
    await s.page.setViewportSize({ width: 380, height: 700 });
    for (const [view, text] of [
      ["", "Controller|controller"],
      ["topics", "KiB| B"],
      ["topics/t", "xxx"],
      ["topics/t/partitions", "Retention takes it|Nothing has been"],
      ["topics/t/properties", "Flush after time"],
      ["topics/t/schemas", "t-value"],
      ["groups/g", "Read by"],
      ["schemas?upload=t-value", "References"],
      ["clients/trace", "Secrets are hidden"],
      ["clients", "checker"],
      ["controls", "running"],
    ]) {
      await s.visit(view);
      await s.see(new RegExp(text));
      assert.ok(await s.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view);
    }

    const background = () => s.page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await s.page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
    await s.click("Theme: system");
    await s.page.reload();
    await s.see("Theme: light");
    assert.equal(await background(), light);
  },
);

test("users' text stays text", ["--topic", "t"], async (s) => {
  const html = '<img src=x onerror=alert(1)></td><script>alert(2)</script>/?#%"';
  await s.send("t", [{ key: html, value: html, headers: { [html]: html } }]);
  await s.consume("t", html, html);
  await s.http("POST", `/subjects/${encodeURIComponent(html)}/versions`, {
    schema: JSON.stringify({ type: "enum", name: "E", doc: html, symbols: ["A"] }),
  });

  for (const section of ["groups", "schemas"]) {
    await s.visit(section);
    await s.page.getByRole("link", { name: html }).click();
    await s.see(html, s.page.getByRole("heading", { level: 1 }));
  }
  await s.visit("clients");
  await s.see(html);
  await s.visit(`topics/${encodeURIComponent(html)}`);
  await s.see(html, s.page.locator(".problem"));
  await s.visit(`topics/t/messages?search=${encodeURIComponent(html)}`);
  await s.click("Record 0 of partition 0");
  await s.see(html, s.page.locator("pre"));
  await s.click("Resend with edits");
  assert.equal(await s.field("Value").inputValue(), html);
  await s.accept("Cancel");
  assert.equal(await s.page.locator("main img, main script").count(), 0);

  const response = await fetch(s.url, { headers: { Accept: "text/html" } });
  assert.match(
    response.headers.get("Content-Security-Policy"),
    /^default-src 'none'; script-src 'self';/,
  );
  assert.deepEqual(await s.http("GET", "/"), {});
});

test("a topic is made, written, read and deleted by keyboard alone", [], async (s) => {
  const { keyboard } = s.page;
  const use = async (name) => {
    await s.tabTo(name);
    await keyboard.press("Enter");
  };
  await s.visit("");
  await use("Topics");
  await use("Create topic");
  await keyboard.type("keys\n");
  await s.see("There are no records here.");
  await use("Produce");
  await s.tabTo("Value");
  await keyboard.type("typed");
  await use("Produce");
  assert.equal(`${(await s.read("keys", 1))[0].value}`, "typed");
  await use("Record 0 of partition 0");
  await s.see("typed", s.page.locator("pre"));

  await use("Topics");
  await s.expectColumn(1, ["keys"]);
  await keyboard.press("/");
  await keyboard.type("ke");
  assert.match(s.page.url(), /\?q=ke$/);
  await use("Actions for keys");
  await keyboard.press("ArrowUp");
  await keyboard.press("Enter");
  await s.see("Delete keys?");
  await use("Delete");
  await eventually(async () => assert.ok(!(await s.admin.listTopics()).includes("keys")));
});

test("a refresh keeps the focus and the scrolling", ["--topic", "t"], async (s) => {
  await s.page.setViewportSize({ width: 380, height: 700 });
  await s.visit("topics");
  await s.tabTo("Actions for t");
  const scrolled = () => s.page.locator(".scroll").evaluate((element) => element.scrollLeft);
  await s.page.locator(".scroll").evaluate((element) => (element.scrollLeft = 20));
  await s.send("t", [{ value: "a" }]);
  await s.expectColumn(4, ["1"]);
  assert.equal(await scrolled(), 20);
  assert.equal(await s.page.locator(":focus").getAttribute("aria-label"), "Actions for t");
});

test(
  "pages say that the broker is away, and go on when it is back",
  ["--topic", "t"],
  async (s) => {
    const banner = s.page.getByText("The broker does not answer. This page");
    const restart = async (...options) => {
      await s.stop();
      await banner.waitFor();
      s.options = options;
      await s.start();
      await banner.waitFor({ state: "hidden" });
    };
    await s.visit("topics");
    await s.expectColumn(1, ["t"]);
    await restart("--topic", "later");
    await s.expectColumn(1, ["later", "t"]);

    // This page asks for nothing by itself.
    await s.visit("schemas?upload=s");
    await s.field("Schema").fill('"string"');
    await restart();
    await s.click("Upload");
    await s.see("Delete subject");

    await s.visit("clients/trace?api=produce");
    await s.see("Secrets are hidden");
    await restart();
    await eventually(async () => {
      await s.send("t", [{ value: "a" }]);
      assert.ok((await s.page.locator("summary").count()) > 0);
    });
  },
);
