import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { call } from "../support/apps.ts";
import { verdicts } from "../support/handeye.ts";
import { startServer, viewOf } from "../support/mcp-server.ts";
import { startOwnBrowser } from "../support/processes.ts";
import { click, press, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "4000" });
let server;
beforeAll(async () => {
  server = await startServer();
  server.tools.set("save", { _meta: { ui: { visibility: ["app"] } }, run: () => sleep(300, "Saved") });
  server.tools.set("secret", { _meta: { ui: { visibility: ["model"] } }, run: () => "Hidden" });
  server.tools.set("poll", { run: () => sleep(50, String(Date.now())) });
});
beforeEach(() => server.calls.splice(0));
afterAll(() => server.close());

const render = (html, options, more) =>
  web.call("render_app", { server: server.url, tool: server.view(html, options), ...more });

async function shoot(html, options, ...flags) {
  const args = ["client", "screenshot", "--mcp", server.url, "--tool", server.view(html, options), ...flags];
  const reply = await web.user.cli(args);
  return { ...reply, picture: PNG.sync.read(readFileSync(reply.stdout)) };
}

const pixel = ({ data, width }, x, y) => [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 3)];
const box = (height, more = "") =>
  `<body style="margin:0"><div id=box style="height:${height};background:#00f;${more}">Box</div>`;
const csp = (declared) => ({ resource: { _meta: { ui: { csp: declared } } } });
const structured = (structuredContent) => ({ result: { content: [], structuredContent } });

test("the view gets its context, and the whole input and result, intact", async () => {
  const tricky = `</script><!-- \\ \\\\ \${x} $& \u2028 "世界" 🙂`;
  const result = {
    content: [{ type: "text", text: tricky }],
    structuredContent: { tricky, long: "é".repeat(1_000_000) },
    _meta: { own: 1 },
  };
  const html = viewOf(
    `<p>Big</p><template id=pad>${"ü\\".repeat(2_000_000)}</template>`,
    `let input; app.ontoolinput = (given) => input = given.arguments;
    app.ontoolresult = (result) => app.callServerTool({ name: "echo", arguments: { input, result, origin, pad: pad.innerHTML === "\\u00fc\\\\".repeat(2e6),
      context: app.getHostContext(), isDark: matchMedia("(prefers-color-scheme: dark)").matches, isSecure: isSecureContext } })`,
  );
  const blob = Buffer.from(html).toString("base64");
  const reply = await render(
    undefined,
    { result, resource: { blob } },
    { args: { tricky }, theme: "dark", width: 400 },
  );
  expect(reply.text).toMatch(
    /^note: the view called echo .*: ok\nscreenshot 400x\d+, scale 1\n\[v\d+\] view "view\d+"\n"Big"$/,
  );
  const seen = server.calls[1].args;
  expect(seen).toMatchObject({ pad: true, input: { tricky }, result, isDark: true, isSecure: true });
  expect(seen.context).toMatchObject({ theme: "dark", displayMode: "inline", containerDimensions: { width: 400 } });
  expect(JSON.stringify(seen)).not.toContain(new URL(server.url).host);
});

test.each([
  ["its own", box("123px"), [], [768, 123]],
  ["taller than a screen", box("1700px"), [], [768, 1700]],
  [
    "as asked, at twice the density",
    box("50px"),
    ["--width", "300", "--height", "100", "--device-scale-factor", "2"],
    [600, 200],
  ],
  ["that of a view which fills its frame", box("100vh"), [], [768, 600]],
  ["at rest, if it would grow without end", box("100vh", "margin-bottom:20px"), [], [768, 620]],
])("the size is %s", async (_name, body, flags, size) => {
  const { picture, status } = await shoot(viewOf(body), {}, ...flags);
  expect([status, picture.width, picture.height, pixel(picture, 200, 40)]).toEqual([0, ...size, [0, 0, 255]]);
});

test("ready means that timers, calls, fonts, pictures and transitions have ended", async () => {
  const green =
    '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="70"><rect width="90" height="70" fill="#0f0"/></svg>';
  const image = web.site.route("/slow.svg", (response) =>
    response.setHeader("content-type", "image/svg+xml").end(green),
  );
  const font = web.site.route("/slow.ttf", (response) =>
    response
      .setHeader("access-control-allow-origin", "*")
      .end(readFileSync("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf")),
  );
  const script = `app.ontoolresult = () => setTimeout(async () => {
    await app.callServerTool({ name: "save" });
    box.style.height = "200px"; box.style.fontFamily = "Slow";
    box.insertAdjacentHTML("afterend", '<img style="display:block" src="${image}?delay=300">');
    document.fonts.onloadingdone = () => box.style.background = "#f00" }, 300)`;
  const face = `<style>@font-face { font-family: Slow; src: url(${font}?delay=700) }</style>`;
  const { picture, stderr } = await shoot(
    viewOf(face + box("20px", "transition:height .3s"), script),
    csp({ resourceDomains: [web.site.origin] }),
  );
  expect([picture.height, pixel(picture, 400, 190), pixel(picture, 40, 260)]).toEqual([270, [255, 0, 0], [0, 255, 0]]);
  expect(stderr).not.toContain("problem");
});

test.each([
  ["a module", (url) => `import("${url}.js?delay=400")`],
  ["a background", (url) => `box.style.background = "url(${url}.svg?delay=400)"`],
  [
    "a picture in a shadow root",
    (url) => `box.attachShadow({ mode: "closed" }).innerHTML = '<img src="${url}.svg?delay=400">'`,
  ],
  ["an entrance", () => 'box.animate({ background: ["#00f", "#0f0"] }, { duration: 1400, fill: "both" })'],
])("ready waits for %s that the result sets off", async (_what, script) => {
  const serve = (ending, type, body) =>
    web.site.route(`/green${ending}`, (response) =>
      response.writeHead(200, { "content-type": type, "access-control-allow-origin": "*" }).end(body),
    );
  serve(".js", "text/javascript", 'box.style.background = "#0f0"');
  serve(
    ".svg",
    "image/svg+xml",
    '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="40" style="background:#0f0"/>',
  );
  const html = viewOf(box("40px"), `app.ontoolresult = () => ${script(`${web.site.origin}/green`)}`);
  const { picture } = await shoot(html, csp({ resourceDomains: [web.site.origin] }));
  expect(pixel(picture, 80, 30)).toEqual([0, 255, 0]);
});

test("neither a flood of logs nor a full frame hides what matters, and what is cut is said", async () => {
  const script = `app.ontoolresult = () => { setTimeout(() => { for (let i = 0; i < 3000; i++) console.log(i) }); throw new Error("Early") };
    go.onclick = async () => { await app.callServerTool({ name: "fail" }); for (let data = 0; data < 20; data++) app.sendLog({ level: "info", data }) }`;
  const html = `<div style="position:absolute;inset:0;width:1400px"><button id=go>Go</button><a href="${web.site.origin}">Away</a> <a href="${web.site.origin}" target=_blank>Aside</a></div>`;
  const reply = await render(viewOf(html, script, "app.options.autoResize = false; app.connect()"));
  expect([reply.isError, reply.text]).toEqual([
    false,
    expect.stringMatching(/uncaught_error: .*Early[\s\S]*1400 pixels wide/),
  ]);
  expect((await web.act(click("Go"))).text).toMatch(/called fail.*Out of stock[\s\S]*did more, which is left out/);
  expect((await web.act(click("Away"))).text).toMatch(/: no_change\nnote: the view tried to go to/);
  expect((await web.act(click("Aside"))).text).toMatch(/: no_change\nnote: the view tried to open a window/);
});

test("a wrong flag is refused before the tool is called", async () => {
  const args = ["client", "screenshot", "--mcp", server.url, "--tool", server.view(viewOf("<p>Fine"))];
  for (const flag of ["--wait-for=p[", "--thme=dark"]) expect((await web.user.cli([...args, flag])).status).toBe(2);
  expect(server.calls).toEqual([]);
});

test("--wait-for looks inside the view, and --delay waits on", async () => {
  const late = viewOf(box("20px"), 'setTimeout(() => { box.className = "done"; box.style.height = "80px" }, 1600)');
  expect((await shoot(late, {}, "--wait-for", "#box.done")).picture.height).toBe(80);
  expect((await shoot(late, {}, "--delay", "1700")).picture.height).toBe(80);
  const missing = await shoot(late, {}, "--wait-for", "iframe", "--timeout", "2500");
  expect([missing.status, missing.stderr]).toEqual([1, expect.stringContaining("problem: not_found")]);
});

test("a view gets its result after its own handshake, however late, and after a shim's", async () => {
  const shim = `const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
    addEventListener("message", ({ data }) => data.id === "shim" && send({ method: "ui/notifications/initialized" }));
    send({ id: "shim", method: "ui/initialize", params: { appInfo: { name: "Shim", version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" } });`;
  const script = "app.ontoolresult = ({ structuredContent }) => out.textContent = structuredContent.word";
  for (const connect of ["setTimeout(() => app.connect(), 1300)", `${shim} setTimeout(() => app.connect(), 1500)`])
    expect(
      (await render(viewOf("<p id=out>Loading", script, connect), structured({ word: "Arrived" }))).text,
    ).toContain('"Arrived"');
});

test("a view that is broken says how, and exits 1", async () => {
  const collapsed = await shoot(
    viewOf('<body style="margin:0">', "app.ontoolresult = (result) => result.structuredContent.rows"),
  );
  expect(collapsed.status).toBe(1);
  expect(collapsed.stderr).toMatch(
    /^problem: blank: .*\nproblem: zero_height: .*\nproblem: uncaught_error: "Uncaught.* TypeError: .*rows/,
  );
  const unseen = await render(viewOf('<p style="color:#fff">White on white'));
  expect([unseen.isError, unseen.text]).toEqual([
    true,
    expect.stringMatching(/^problem: blank: .*\n(note: .*\n)?screenshot/),
  ]);
  const mute = await shoot("<p>Waiting", {}, "--timeout", "1500");
  expect([mute.status, mute.stderr]).toEqual([
    1,
    expect.stringMatching(/^problem: no_handshake: it sent no ui\/initialize/),
  ]);
});

test("a view that never lets go costs one call, and one that computes for long is waited for", async () => {
  expect((await render("<script>for (;;);</script>")).text).toMatch(/^error: .*endless loop/);
  const slow =
    'app.ontoolresult = () => { for (const end = Date.now() + 2800; Date.now() < end; ); out.append("Next") }';
  expect((await render(viewOf("<p id=out>", slow))).text).toContain('"Next"');
});

test("what is declared may be loaded in every way, and all else is blocked and named", async () => {
  const { origin, otherOrigin, requests } = web.site;
  const loads = (
    from,
  ) => `<audio src="${from}/echo?audio" preload=auto></audio><img src="${from}/echo?image" alt=Picture>
    <script src="${from}/echo?script"></script><script>fetch("${from}/echo?fetch", { mode: "no-cors" }).catch(() => {})</script>`;
  const declared = { resourceDomains: [origin, `${origin}; connect-src *`], connectDomains: [origin] };
  const { text, isError } = await render(
    viewOf(`${loads(origin)}${loads(otherOrigin)}<img src="/logo.png">`),
    csp(declared),
  );
  await expect
    .poll(() => requests.map(({ headers, query }) => `http://${headers.host}${query}`).sort())
    .toEqual(["audio", "fetch", "image", "script"].map((kind) => `${origin}?${kind}`));
  expect(text.match(/(?<=^problem: csp_blocked: )\S+/gm).sort()).toEqual([
    "connect-src",
    "img-src",
    "media-src",
    "script-src-elem",
  ]);
  expect(text).toContain(`declare ${otherOrigin} in the resource's _meta.ui.csp.connectDomains`);
  expect(text).toMatch(/load_failed: \/logo.png is a relative address[\s\S]*which is no origin/);
  expect(isError).toBe(false);

  requests.length = 0;
  await render(viewOf(loads(origin)));
  expect(requests).toEqual([]);
  expect((await render(viewOf(loads(origin)), { resource: { listed: { ui: { csp: declared } } } })).text).not.toContain(
    "problem",
  );
});

test("a view has no cookie of the user's, nothing of an earlier view's, and no hold on its host", async () => {
  await web.show('<script>document.cookie = "login=ada"</script>');
  const script = `let host; try { host = top.document.title } catch (error) { host = error.name }
    out.textContent = [host, localStorage.seen].join(); localStorage.seen = 1`;
  const html = viewOf(`<p id=out></p><img src="${web.site.origin}/echo">`, script);
  for (const _time of [1, 2])
    expect((await render(html, csp({ resourceDomains: [web.site.origin] }))).text).toContain('"SecurityError,"');
  expect(web.site.requests.filter(({ path: at }) => at === "/echo").map(({ headers }) => headers.cookie)).toEqual([
    undefined,
    undefined,
  ]);
});

test("calls and reads are relayed by visibility, and polling is no step's effect", async () => {
  const button = (name, work) =>
    `<button onclick="${work}.catch((error) => error.message).then((text) => out.textContent = text)">${name}</button>`;
  const tool = (name) => button(name, `app.callServerTool({ name: '${name}' }).then(({ content }) => content[0].text)`);
  await render(
    viewOf(
      `<p id=clock></p>${tool("save")}${tool("secret")}${button("read", "app.readServerResource({ uri: 'note://hello' }).then(({ contents }) => contents[0].text)")}
      <button>Dead</button><a href="${web.site.origin}/away">Away</a><button onclick="out.style.height = '300px'">Grow</button><p id=out></p>`,
      "setInterval(async () => clock.textContent = (await app.callServerTool({ name: 'poll' })).content[0].text, 120)",
    ),
  );
  expect((await web.act(click("save"))).text).toMatch(
    /^1\. click \[\d+\]: changed\n[\s\S]*called save \{\}: ok[\s\S]*"Saved"/,
  );
  expect((await web.act(click("secret"))).text).toContain('failed, "Refused by the host: its visibility lacks app."');
  expect((await web.act(click("read"))).text).toMatch(/the view read "note:\/\/hello": ok[\s\S]*"Grüße"/);
  for (const _time of [1, 2, 3]) expect(verdicts(await web.act(click("Dead")))).toEqual(["no_change"]);
  expect((await web.act(click("Away"))).text).toContain(
    `tried to go to ${web.site.origin}/away, which is not followed`,
  );
  expect(verdicts(await web.act({ do: "goto", text: web.site.origin }))).toEqual(["failed"]);
  await web.act(click("Grow"));
  expect(Number(/768x(\d+)/.exec((await web.call("screenshot")).text)[1])).toBeGreaterThan(300);
  await web.call("close");
  expect([server.calls.filter(({ name }) => name === "secret"), web.site.requests]).toEqual([[], []]);
});

test("keys, scrolling and declared tools reach the view", async () => {
  const script = `onkeydown = ({ key }) => out.textContent = key;
    document.modelContext.registerTool({ name: "pick", description: "Pick", execute: async () => "Picked" })`;
  const { text } = await render(
    viewOf('<p id=out>Top</p><p style="margin-top:900px">End', script),
    {},
    { height: 300 },
  );
  expect(text).toMatch(/"Top"\naction pick\(\) "Pick"\n\(\d more screens below\)$/);
  expect((await web.act(press("x"), call("pick"))).text).toMatch(/result: "Picked"[\s\S]*"x"/);
  expect((await web.act({ do: "scroll", text: "bottom" })).text).toMatch(/changed[\s\S]*"End"/);
});

test("a view on OpenAI's Apps SDK has window.openai before its scripts run", async () => {
  const html = `<!doctype html><p id=out></p><button onclick="openai.callTool('save').then(({ content }) => openai.setWidgetState(content[0].text))">Save</button>
    <button onclick="openai.sendFollowUpMessage({ prompt: 'More' })">Ask</button><img alt=Logo src="${web.site.origin}/echo">
    <script>const draw = () => out.textContent = [openai.toolInput.city, openai.toolOutput.sky, openai.toolResponseMetadata.own, openai.theme, openai.widgetState];
    draw(); addEventListener("openai:set_globals", draw)</script>`;
  const { text } = await render(
    html,
    {
      tool: { isOpenAi: true },
      resource: {
        mimeType: "text/html+skybridge",
        _meta: { "openai/widgetCSP": { resource_domains: [web.site.origin] } },
      },
      result: { content: [], structuredContent: { sky: "</script>\\" }, _meta: { own: 7 } },
    },
    { args: '{"city":"Oslo"}' },
  );
  expect(text).toMatch(/^screenshot 768x\d\d,[\s\S]*"Oslo,<\/script>\\\\,7,light,"/m);
  expect((await web.act(click("Save"), click("Ask"))).text).toMatch(/sent the message "More"[\s\S]*light,Saved"/);
});

test("tools call --screenshot makes one call, sends its headers to the server alone, and leaves the view live", async () => {
  const inputSchema = { type: "object", properties: { days: { type: "integer" } } };
  const html = viewOf(
    `<button onclick="app.callServerTool({ name: 'save' })">Keep</button><img src="${web.site.origin}/echo">`,
  );
  const tool = server.view(html, {
    tool: { inputSchema },
    result: { content: [{ type: "text", text: "Sunny" }] },
    ...csp({ resourceDomains: [web.site.origin] }),
  });
  await web.user.cli(["client", "connect", "sky", server.url, "-H", "X-Key: hush"]);
  const args = ["client", "sky", "tools", "call", tool, "days=3", "--screenshot", "--output", "new/sky.png"];
  expect((await web.user.cli(args)).stdout).toBe(`Sunny\n${path.join(web.user.cwd, "new", "sky.png")}`);
  expect(server.calls).toEqual([{ name: tool, args: { days: 3 } }]);
  expect((await web.user.cli(["click", "Keep"])).stdout).toContain("called save {}: ok");
  expect([server.requests.at(-1).headers["x-key"], web.site.requests[0].headers["x-key"]]).toEqual(["hush", undefined]);
  const data = JSON.parse((await web.user.cli([...args, "--json"])).stdout);
  expect(data).toMatchObject({
    ok: true,
    width: 768,
    theme: "light",
    problems: [],
    notes: [expect.stringContaining("was closed")],
  });
});

test("from MCP, a server is never a command, nor a host that is not allowed", async () => {
  const marker = path.join(web.user.cwd, "started");
  const { text } = await web.call("render_app", { server: `touch ${marker}`, tool: "x" });
  expect(text).toContain("There is no saved server");
  expect(() => readFileSync(marker)).toThrow("ENOENT");
  const fenced = await web.user.mcp({ env: { HANDEYE_ALLOW_HOSTS: new URL(server.url).host } });
  expect((await fenced.call("render_app", { server: web.site.origin, tool: "x" })).text).toContain(
    "not in HANDEYE_ALLOW_HOSTS",
  );
  const tool = server.view(
    viewOf(`<p>Fenced</p><img src="${web.site.origin}/echo">`),
    csp({ resourceDomains: [web.site.origin] }),
  );
  expect((await fenced.call("render_app", { server: server.url, tool })).text).toMatch(
    /blocked by HANDEYE_ALLOW_HOSTS[\s\S]*"Fenced"/,
  );
  expect(web.site.requests).toEqual([]);
});

test("--cdp-url renders in another browser, without its cookies, and leaves it as it was", async () => {
  const own = web.site.page('<title>Mine</title><script>document.cookie = "login=ada"; report("in")</script>');
  const browser = await startOwnBrowser(path.join(web.user.root, "second"), own);
  onTestFinished(browser.stop);
  await expect.poll(() => web.reports, { timeout: 20_000 }).toEqual(["in"]);
  server.requests.length = 0;
  const html = viewOf(`${box("60px")}<img style="display:none" src="${web.site.origin}/echo">`);
  const { picture } = await shoot(html, csp({ resourceDomains: [web.site.origin] }), "--cdp-url", browser.endpoint);
  expect([picture.height, pixel(picture, 200, 40), (await browser.titles()).length]).toEqual([60, [0, 0, 255], 2]);
  expect(web.site.requests.find(({ path: at }) => at === "/echo").headers.cookie).toBeUndefined();
  expect(JSON.stringify(server.requests)).not.toContain("Chrome");
  await web.user.cli(["close"]);
  await expect.poll(browser.titles).toEqual(["Mine"]);
});
