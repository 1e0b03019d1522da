import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { PNG } from "pngjs";
import { beforeAll, expect, test } from "vitest";
import { verdicts } from "../support/handeye.ts";
import { click, type, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "2500" });

const VALUE = 'Zq9 "t&ü"/+Xk42-canary';
const storeFile = () => path.join(web.user.home, "secrets.json");
const store = (name, value, ...hosts) =>
  web.user.cli(["secret", "set", name, ...hosts.flatMap((host) => ["--host", host])], { input: value });

beforeAll(() => store("TOKEN", `${VALUE}\n`, "127.0.0.1"));

test("a secret is stored for its user alone, listed without its value, and removed", async () => {
  expect((await store("other", "dummy-value\r\n", "HTTPS://Example.COM/", "*.example.org:8443")).status).toBe(0);
  expect(statSync(storeFile()).mode & 0o777).toBe(0o600);
  expect(JSON.parse(readFileSync(storeFile(), "utf8"))).toEqual({
    version: 1,
    secrets: [
      { name: "TOKEN", hosts: ["127.0.0.1"], value: VALUE },
      { name: "other", hosts: ["example.com", "*.example.org:8443"], value: "dummy-value" },
    ],
  });
  expect((await web.user.cli(["secret", "list"])).stdout).toBe(
    "TOKEN on 127.0.0.1\nother on example.com, *.example.org:8443",
  );
  expect((await web.user.cli(["secret", "remove", "other"])).status).toBe(0);
  expect((await web.user.cli(["secret", "remove", "other"])).stderr).toContain("There is no secret");
});

test.each([
  [["A B", "--host", "a.test"], "dummy-value", 2, "cannot name a secret"],
  [["A", "--host", "*"], "dummy-value", 2, "is not a host"],
  [["A"], "dummy-value", 2, "--host"],
  [["A", "dummy-value", "--host", "a.test"], "", 2, "the value is not an argument"],
  [["A", "--host", "a.test"], "\n", 1, "Nothing was stored"],
])("secret set %j is refused", async (args, input, status, cause) => {
  const before = readFileSync(storeFile(), "utf8");
  const result = await web.user.cli(["secret", "set", ...args], { input });
  expect(result).toMatchObject({ status, stderr: expect.stringContaining(cause) });
  expect(result.stderr).not.toContain("dummy-value");
  expect(readFileSync(storeFile(), "utf8")).toBe(before);
});

test("it reaches the server, and no reply or file shows it in any encoding", async () => {
  const replies = [
    await web.show(`<input aria-label="Key" id="key" value="old"><button id="go">Go</button><p id="out"></p><script>
      key.oninput = (event) => console.log("typed", key.value, event.isTrusted, { value: key.value });
      go.onclick = async () => {
        const { value } = key;
        out.textContent = document.title = "Hello " + value + " " + "x".repeat(3990 - value.length * 2) + value + value;
        history.pushState(0, "", "?" + new URLSearchParams({ q: value }) + "#" + encodeURIComponent(value));
        alert(value.toUpperCase());
        await report(value);
        await fetch("/echo", { method: "POST", body: btoa(unescape(encodeURIComponent("me:" + value))), headers: { "x-note": encodeURI(value) } });
        throw new Error("Bad " + value);
      };</script>`),
    await web.act(type("Key", "{{TOKEN}}"), click("Go")),
  ];
  expect(verdicts(replies[1])).toEqual(["matched", "changed"]);
  expect(web.reports).toEqual([VALUE]);
  expect(replies[1].text).toContain('textbox "Key" = (hidden)');
  expect(replies[1].text).toContain("Hello {{TOKEN}}");

  const network = await web.call("inspect", { what: "network" });
  for (const [, request] of network.text.matchAll(/^#(\d+)/gm)) replies.push(await web.call("inspect", { request }));
  replies.push(network, await web.call("inspect"), await web.call("list_targets"));
  replies.push(await web.call("snapshot", { full: true }), await web.call("snapshot", { find: "Hello" }));
  const logs = path.join(web.user.home, "logs");
  const all = [
    ...replies.map(({ text }) => text),
    ...readdirSync(logs).map((file) => readFileSync(path.join(logs, file), "utf8")),
  ].join("\n");
  expect(all).toContain('log "typed {{TOKEN}} true {value: \\"{{TOKEN}}\\"}"');
  expect(all).not.toMatch(/Zq9|Xk42|canary/i);
  expect(all).not.toContain(btoa(unescape(encodeURIComponent(`me:${VALUE}`))).slice(8, 24));
});

test("the command line's data is redacted too", async () => {
  const url = web.site.page(`<input aria-label="Key" oninput="document.title = this.value">`);
  await web.user.cli(["open", url]);
  await web.user.cli(["type", "Key", "{{TOKEN}}"]);
  expect(JSON.parse((await web.user.cli(["snapshot", "--json"])).stdout).title).toBe("{{TOKEN}}");
});

test("it goes by the field's own frame", async () => {
  const field = (name) => `<input aria-label="${name}" oninput="report(['${name}', this.value])">`;
  await web.show(`<iframe src="${web.site.foreignPage(field("Foreign"))}"></iframe>
    <iframe sandbox="allow-scripts" src="${web.site.page(field("Sandboxed"))}"></iframe>`);
  for (const steps of [[type("Foreign", "{{TOKEN}}")], [click("Foreign"), type(undefined, "{{TOKEN}}")]]) {
    expect((await web.act(...steps)).text).toMatch(
      /not delivered: {{TOKEN}} may be typed only on 127.0.0.1, and this field is on "localhost:\d+"/,
    );
  }
  expect((await web.act(type("Sandboxed", "{{TOKEN}}"))).text).toContain("this field belongs to no host");
  expect(web.reports).toEqual([]);

  await web.open(web.site.foreignPage(`<iframe src="${web.site.page(field("Own"))}"></iframe>`));
  expect(verdicts(await web.act(type("Own", "Bearer {{TOKEN}}")))).toEqual(["matched"]);
  expect(web.reports).toEqual([["Own", `Bearer ${VALUE}`]]);
});

test("a field that cuts it short shows no part of it, and shows plain text again afterwards", async () => {
  await web.show(`<input aria-label="Key" maxlength="6">`);
  const cut = await web.act(type("Key", "{{TOKEN}}"));
  expect(cut.text).toContain(`no_match (it holds other text, 6 characters where ${VALUE.length} were typed)`);
  expect(cut.text).not.toContain("Zq9");
  expect((await web.act(type("Key", "plain"))).text).toContain('= "plain"');
});

test("an unknown name is refused, and templates are typed as they are", async () => {
  await web.show(`<textarea aria-label="Text" oninput="report(this.value)"></textarea>`);
  expect((await web.act(type("Text", "{{TOKN}}"))).text).toContain(
    "not delivered: there is no secret TOKN, only TOKEN",
  );
  expect(verdicts(await web.act(type("Text", "Hi {{name}}, \\{{TOKEN}}")))).toEqual(["matched"]);
  expect(web.reports).toEqual(["Hi {{name}}, {{TOKEN}}"]);
});

const CORNER = `style="position: fixed; left: 0; top: 0; width: 300px; font: 20px/40px serif"`;

test.each([
  ["a plain field that holds one", `<input aria-label="Key" ${CORNER}>`],
  [
    "a text that repeats one",
    `<div id=out ${CORNER}></div><input aria-label=Key style="margin: 99px" oninput="out.append('Key: ' + value)">`,
  ],
])("a picture covers %s", async (_what, html) => {
  await web.show(html);
  await web.act(type("Key", "{{TOKEN}}"));
  const { data, width } = PNG.sync.read(Buffer.from((await web.call("screenshot")).images[0].data, "base64"));
  const row = Array.from({ length: 280 }, (_, x) => data.readUInt32BE((22 * width + x + 5) * 4));
  expect(new Set(row).size).toBe(1);
});

test("no setting lets a page open or take the store", async () => {
  const env = { HANDEYE_ROOTS: web.user.root };
  expect((await web.user.cli(["open", storeFile()], { env })).stderr).toContain("is one of Handeye's own");
});

test("a damaged store stops all calls, names itself, and is not overwritten", async () => {
  const whole = readFileSync(storeFile(), "utf8");
  writeFileSync(storeFile(), whole.slice(0, -9));
  const replies = [(await web.call("snapshot")).text, (await store("A", "dummy-value", "a.test")).stderr];
  const left = readFileSync(storeFile(), "utf8");
  writeFileSync(storeFile(), whole);
  for (const reply of replies) expect(reply).toMatch(/^error: ".*secrets.json" is damaged[^Z]*$/);
  expect(left).toBe(whole.slice(0, -9));
});

test("a password that a person types stays out of the snapshot and the logs", async () => {
  await web.show(`<form method="post" action="/echo"><input name="word" aria-label="Word" type="password" id="word"
    oninput="console.log(this.value)"><button type="button" id="show">Show</button><button>Send</button></form><script>
    show.onclick = () => word.replaceWith(Object.assign(document.createElement("input"), { name: "word", value: word.value }))</script>`);
  const keys = [..."hunter-2"].map((text) => ({ do: "press", text }));
  const replies = [await web.act(click("Word"), ...keys), await web.act(click("Show"))];
  await web.call("act", { steps: [click("Send")], look: "none" });
  expect(web.site.requests.at(-1).body || web.site.requests.at(-2).body).toBe("word=hunter-2");
  const request = /#(\d+) POST/.exec(
    (await web.call("inspect", { what: "network", find: "/echo" })).text.split("\n").at(-1),
  )[1];
  replies.push(await web.call("inspect", { request }), await web.call("inspect"));
  expect(replies[2].text).toContain('request body "word=(hidden)"');
  expect(replies.map(({ text }) => text).join()).not.toContain("hun");
});
