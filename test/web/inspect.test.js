import { describe, expect, test } from "vitest";
import { idOf, outline, verdicts } from "../support/handeye.ts";
import { click, type, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "2500" });

const fresh = (html) => web.call("open", { url: web.site.page(html), new_tab: true });
const notes = ({ text }) => text.split("\n").filter((line) => line.startsWith("note: "));
const numberOf = async (find) => /#(\d+)/.exec((await web.call("inspect", { what: "network", find })).text)[1];

test("the console has messages, objects and errors of all frames, each on one line", async () => {
  const frame = web.site.foreignPage(`<script>console.warn("From the frame")</script>`);
  await fresh(`<script>
    console.log("%s has %c%d", "Ada", "color: red", 3, { a: 1, b: "x" }, [1, 2], null, undefined);
    for (const _ of [1, 2, 3]) console.info("again");
    console.error("two\\nnote: lines");
    null.x;</script><iframe src="${frame}"></iframe>`);
  const lines = outline(await web.call("inspect", { what: "console" }))
    .replace(/ at http\S+/g, "")
    .split("\n");
  expect(lines).toEqual([
    'log "Ada has 3 {a: 1, b: \\"x\\"} [1, 2] null undefined"',
    'info "again" (3 times)',
    'error "two\\nnote: lines"',
    expect.stringMatching(/^error "Uncaught TypeError: Cannot read properties of null/),
    'warning "From the frame"',
  ]);
  expect(outline(await web.call("inspect", { find: "FRAME" }))).toMatch(/^warning "From the frame" at \S+:\d+$/);
});

test("a flood is bounded, and the newest is shown", async () => {
  await fresh(
    `<script>for (let i = 1; i <= 3000; i++) console.log(i, "\\u0001".repeat(i % 100 ? 50 : 50000))</script>`,
  );
  const { text } = await web.call("inspect");
  expect(text).toContain("(the 2500 oldest are no longer kept)");
  expect(text).toContain("earlier are left out; narrow it with find");
  expect(text).toContain('log "3000 ');
  expect(text.length).toBeLessThan(20_000);
});

test("one request is shown with its bodies, also after the tab has moved on, and credentials are masked", async () => {
  web.site.route("/api/login", (response) =>
    response
      .writeHead(201, { "content-type": "application/json", "set-cookie": "sid=dummy-cookie" })
      .end('{"name":"Rex"}'),
  );
  await fresh(`<button id="go">Go</button><script>document.cookie = "old=dummy-cookie";
    go.onclick = () => fetch("/api/login", { method: "POST", body: JSON.stringify({ user: "ada", password: "dummy-word" }),
      headers: { authorization: "Bearer dummy-token", "x-api-key": "dummy-key", "x-trace": "abc" } }).then((response) => response.json())</script>`);
  await web.act(click("Go"));
  await web.open(web.site.foreignPage("<h1>Elsewhere</h1>"));
  const { text } = await web.call("inspect", { request: `#${await numberOf("/api/login")}` });
  expect(text).toMatch(/^#\d+ POST \S+\/api\/login fetch 201 \d+ ms$/m);
  for (const header of ["authorization", "x-api-key", "cookie", "set-cookie"])
    expect(text).toContain(`"${header}: (hidden)"`);
  expect(text).toContain('"x-trace: abc"');
  expect(text).toContain(`request body ${JSON.stringify('{"user":"ada","password":"(hidden)"}')}`);
  expect(text).toContain(`response body ${JSON.stringify('{"name":"Rex"}')}`);
  expect(text).not.toContain("dummy");
  expect((await web.call("inspect", { request: 999 })).text).toContain("There is no request #999");
});

test("a long body is cut and can be searched, and bytes are not shown as text", async () => {
  web.site.route("/long", (response) =>
    response.setHeader("content-type", "text/plain").end(`${"filler ".repeat(100_000)}needle`),
  );
  web.site.route("/bytes", (response) => response.setHeader("content-type", "image/png").end(Buffer.from([0, 255, 1])));
  await fresh(
    `<script>for (const name of ["/long", "/bytes"]) fetch(name).then((response) => response.blob())</script>`,
  );
  const request = await numberOf("/long");
  const start = await web.call("inspect", { request });
  expect(start.text).toContain("(part of 700006 characters");
  expect(start.text).not.toContain("needle");
  expect((await web.call("inspect", { request, find: "needle" })).text).toContain('filler needle"');
  expect((await web.call("inspect", { request: await numberOf("/bytes") })).text).toContain(
    "(3 bytes that are not text)",
  );
});

test("redirects and downloads are listed", async () => {
  const file = web.site.route("/file", (response) =>
    response.setHeader("content-disposition", "attachment; filename=a.csv").end("1"),
  );
  web.site.route("/hop", (response) => response.writeHead(302, { location: file }).end());
  await fresh(`<a href="/hop">Get</a>`);
  expect(outline(await web.call("inspect", { what: "downloads" }))).toBe("(none)");
  await web.act(click("Get"));
  expect(outline(await web.call("inspect", { what: "downloads" }))).toMatch(
    /^download saved to ".*a\.csv", from \S+\/file$/,
  );
  expect((await web.call("inspect", { what: "network" })).text).toMatch(
    /\/hop document 302 \d+ ms\n.*\/file document 200/,
  );
});

describe("a step's reply", () => {
  test.each([
    ["missing()", /^note: page error "Uncaught ReferenceError: missing is not defined" at \S+:\d+$/],
    ["setTimeout(() => null.x, 200)", /page error "Uncaught TypeError/],
    [
      "fetch('/echo?delay=100').then(() => { throw new Error('Late') })",
      /page error "Uncaught \(in promise\) Error: Late"/,
    ],
    ["fetch('/nowhere', { method: 'POST' })", /^note: request #\d+ POST \S+\/nowhere answered HTTP 404 Not Found$/],
    [
      "with (new XMLHttpRequest()) { open('GET', '/broken'); send() }",
      /request #\d+ GET \S+\/broken failed: ERR_EMPTY_RESPONSE/,
    ],
    [
      "fetch(location.href.replace('127.0.0.1', 'localhost')).catch(() => {})",
      /failed: blocked by CORS, MissingAllowOriginHeader/,
    ],
  ])("notes the fault in %s, each time", async (code, note) => {
    web.site.route("/broken", (response) => response.destroy());
    await web.show(`<button onclick="${code}">Go</button>`);
    for (const _ of [1, 2]) expect(notes(await web.act(click("Go")))).toEqual([expect.stringMatching(note)]);
  });

  test("notes an error of a handler although the form is then sent", async () => {
    await web.show(`<form onsubmit="missing(); return false"><button>Send</button></form>`);
    expect(notes(await web.act(click("Send")))).toEqual([expect.stringContaining("missing is not defined")]);
  });

  test("notes what goes wrong as a page loads, and only the first few", async () => {
    const page = await web.show(
      `<script>missing()</script>${[1, 2, 3, 4].map((i) => `<img src="/lost${i}.png">`).join("")}`,
    );
    expect(notes(page)).toHaveLength(4);
    expect(notes(page).at(-1)).toBe("note: 2 more errors followed; inspect lists them");
  });

  test("leaves out what the page throws and fails at by itself", async () => {
    await web.show(`<button onclick="setTimeout(() => (this.nextSibling.data = Date.now()), 400)">Go</button>-<script>
      let n = 0;
      setInterval(() => { fetch("/poll" + ++n); throw new Error("Tick " + n); }, 40);
      setInterval(() => Promise.reject(new Error("Tock")), 70);</script>`);
    await web.call("wait", { text: "never", timeout_ms: 200 });
    for (const _ of [1, 2, 3]) expect(notes(await web.act(click("Go")))).toEqual([]);
  });
});

describe("a demand for a password", () => {
  const guarded = (name) =>
    web.site.route(`/${name}/`, (response, { request }) =>
      request.headers.authorization === `Basic ${btoa(`ada:${name}`)}`
        ? response.setHeader("content-type", "text/html").end("<h1>Inside</h1>")
        : response.writeHead(401, { "www-authenticate": `Basic realm="${name}"` }).end(),
    );

  test("is a dialog, which says when it is refused and takes a secret", async () => {
    await web.user.cli(["secret", "set", "DOOR", "--host", "127.0.0.1"], { input: "staff-room" });
    await fresh("");
    const asked = await web.open(guarded("staff-room"));
    expect(outline(asked)).toMatch(
      /^dialog "Sign in to http:\S+ \({{DOOR}}\)"\n {2}\[#\] textbox "Username"\n {2}\[#\] textbox "Password"/,
    );
    const refused = await web.act(type("Username", "ada"), type("Password", "wrong-word"), click("OK"));
    expect(refused.text).toContain("no_match (the server refused that name or password)");
    const reply = await web.act(type("Username", "ada"), type("Password", "{{DOOR}}"), click("OK"));
    expect(verdicts(reply)).toEqual(["matched", "matched", "changed"]);
    expect(reply.text).toContain('heading "Inside"');
  });

  test("is reported for a script's request too, and can be cancelled or left", async () => {
    const page = await fresh(
      `<button onclick="fetch('${guarded("vault")}').then(({ status }) => report(status))">Load</button>`,
    );
    expect((await web.act(click(idOf(page, "Load")))).text).toContain('dialog "Sign in to');
    expect(verdicts(await web.act(click("Cancel")))).toEqual(["changed"]);
    expect(web.reports).toEqual([401]);
    await web.open(guarded("cellar"));
    expect(await web.show("<h1>Next</h1>")).toMatchObject({ isError: false, text: expect.stringContaining("Next") });
  });
});
