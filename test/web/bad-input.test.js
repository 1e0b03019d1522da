import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, describe, expect, test } from "vitest";
import { createUser, outline } from "../support/handeye.ts";
import { startSite } from "../support/site.ts";
import { click, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "2000" });

function expectRefusal(reply, cause) {
  expect(reply.text).toMatch(cause);
  expect(reply.isError).toBe(true);
  expect(reply.text).not.toMatch(/^\s+at |fault of its own/m);
  expect(reply.text.length).toBeLessThan(600);
}

afterEach(async () => {
  expect(outline(await web.show("<p>Still working</p>"))).toMatch(/^"Still working"/);
});

test("with nothing open, a tool says to open something", async () => {
  expectRefusal(await web.call("snapshot"), /no current target\. Use open/);
});

test.each([
  ["open", {}, /one of url, app and target/],
  ["open", { link: "x" }, /no argument "link"; its arguments are url, app, target, new_tab/],
  ["open", { url: "not a url" }, /is not a URL/],
  ["open", { target: "t99" }, /No target has the id or title "t99"/],
  ["snapshot", { page: "two" }, /page must be a/],
  ["snapshot", { within: 4242 }, /there is no \[4242\]/],
  ["act", {}, /steps is missing/],
  ["act", { steps: "click it" }, /steps\[0\] must be a JSON object/],
  ["act", { steps: [{ do: "tap", on: 1 }] }, /steps\[0\].do must be one of click, /],
  ["act", { steps: [{ do: "click" }] }, /Step 1, click, needs "on"/],
  ["act", { steps: [{ do: "click", on: 1, text: "x" }] }, /takes no "text"/],
  ["act", { steps: [{ do: "press", text: "Hello" }] }, /"Hello" is not a key/],
  ["act", { steps: [click("No such button")] }, /nothing fits "No such button"/],
  ["wait", { run: "r7" }, /There is no run "r7"/],
  ["teleport", {}, /There is no tool "teleport"/],
])("%s %j is refused with its cause", async (tool, args, cause) => {
  expectRefusal(await web.call(tool, args), cause);
});

test("a slip in a later step stops the whole batch before it starts", async () => {
  await web.show(`<button onclick="report('go')">Go</button>`);
  expectRefusal(await web.act(click("Go"), { do: "type", on: "Name" }), /Step 2, type, needs "text".*Nothing was done/);
  expect(web.reports).toEqual([]);
});

describe("addresses", () => {
  test.each([
    "javascript:alert(1)",
    " JaVa\tScript:alert(1)",
    "chrome://settings",
    "view-source:http://127.0.0.1/",
    "about:version",
    "devtools://devtools/",
  ])("%j is refused", async (url) => {
    expectRefusal(await web.open(url), /URLs are refused/);
    expectRefusal(await web.act({ do: "goto", text: url }), /URLs are refused/);
  });

  test("one that nothing answers", async () => {
    const gone = await startSite();
    gone.close();
    expectRefusal(await web.open(gone.origin), /ERR_CONNECTION_REFUSED: nothing listens there; check the port/);
  });

  test("one that never answers", async () => {
    expectRefusal(await web.open(web.site.route("/hang", () => {})), /did not answer in 2 s/);
  });

  test("an HTTP error page is an error, and is shown", async () => {
    const reply = await web.open(`${web.site.origin}/missing`);
    expectRefusal(reply, /answered HTTP 404 Not Found; check the address/);
    expect(reply.text).toContain('heading "No such page"');
    await web.show(`<a href="${web.site.route("/broken", (response) => response.writeHead(500).end())}">Go</a>`);
    expectRefusal(await web.act(click("Go")), /no_match \(\S+ answered HTTP 500/);
  });

  test("a host without a scheme is understood", async () => {
    expect((await web.open(web.site.page("<p>Bare</p>").replace("http://", ""))).text).toContain('"Bare"');
  });
});

describe("file: URLs", () => {
  test("open inside the roots only, also by link, frame or symlink", async () => {
    const { root, cwd } = web.user;
    const canary = path.join(root, "canary.html");
    writeFileSync(canary, "<p>CANARY</p>");
    symlinkSync(canary, path.join(cwd, "link.html"));
    writeFileSync(
      path.join(cwd, "my page.html"),
      `<p>Local</p><iframe src="../canary.html"></iframe><a href="../canary.html">Out</a>`,
    );

    for (const suffix of ["", "?a=1#top"])
      expect((await web.open(`my page.html${suffix}`)).text).toContain(`/my%20page.html${suffix}`);
    const replies = [await web.open("./my page.html")];
    expect(replies[0].text).toContain('"Local"');
    replies.push(await web.act(click("Out")), await web.call("snapshot"));
    expect(replies[1].isError).toBe(true);
    for (const url of [pathToFileURL(canary).href, `${pathToFileURL(cwd)}/%2e%2e/canary.html`, "./link.html"]) {
      replies.push(await web.open(url));
      expectRefusal(replies.at(-1), /is outside the working folder.*HANDEYE_ROOTS/);
    }
    expect(replies.map(({ text }) => text).join()).not.toContain("CANARY");
  });

  test("HANDEYE_ROOTS replaces the default, and the home folder is no default", async () => {
    const shared = path.join(web.user.root, "shared");
    mkdirSync(shared);
    writeFileSync(path.join(shared, "a.html"), "<p>Shared</p>");
    const url = path.join(shared, "a.html");
    expect((await web.user.cli(["open", url], { env: { HANDEYE_ROOTS: shared } })).stdout).toContain('"Shared"');
    expect((await web.user.cli(["open", url], { cwd: web.user.root })).stderr).toContain(
      "is outside Handeye's downloads folder",
    );
  });
});

test.each([
  [{ HANDEYE_BROWSER: "/no/such/browser" }, /HANDEYE_BROWSER is "\/no\/such\/browser", which is not a program/],
  [{ HANDEYE_BROWSER: "/bin/true" }, /did not start as a browser/],
  [{ HANDEYE_TIMEOUT_MS: "10s" }, /HANDEYE_TIMEOUT_MS is "10s"\. Set it to a number/],
])("the setting %j is refused by name, and the next call works", async (env, cause) => {
  const user = createUser();
  try {
    const url = web.site.page("<p>Fine</p>");
    expectRefusal(await (await user.mcp({ env })).open(url), cause);
    expect((await user.cli(["open", url])).stdout).toContain('"Fine"');
  } finally {
    await user.dispose();
  }
});
