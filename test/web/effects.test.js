import { describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { idOf, verdicts } from "../support/handeye.ts";
import { click, press, select, type, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "2500" });

const verdictOf = async (html, ...steps) => {
  await web.show(html);
  return verdicts(await web.act(...steps)).at(-1);
};

test.each([
  ["an image request", `<button onclick="new Image().src = '/echo'">Go</button>`],
  [
    "a box checked off screen",
    `<button onclick="far.checked = true">Go</button><input type="checkbox" id="far" style="margin-top: 3000px">`,
  ],
  ["a request of a javascript: link", `<a href="javascript:void fetch('/echo')">Go</a>`],
  [
    "a tooltip that answers it",
    `<button onclick="tip.hidden = false">Go</button><div role="tooltip" id="tip" hidden>Copied</div>`,
  ],
  [
    "a loop that writes in every frame",
    `<button onclick="n++">Go</button><p id="out"></p><script>let n = 0; (function draw() { out.textContent = n; requestAnimationFrame(draw) })()</script>`,
  ],
  [
    "a style sheet that is switched off",
    `<style id="theme">body { background: red }</style><button onclick="theme.sheet.disabled = true">Go</button>`,
  ],
  [
    "a rule that is added",
    `<style id="theme"></style><p>Text</p><button onclick="theme.textContent = 'p { color: red }'">Go</button>`,
  ],
  [
    "a colour by CSS alone",
    `<style>div { height: 50px } button:focus + div { background: red }</style><button>Go</button><div></div>`,
  ],
  [
    "a lasting animation",
    `<p id="box">Text</p><button onclick="box.animate({ transform: 'translateX(90px)' }, { duration: 200, fill: 'forwards' })">Go</button>`,
  ],
  [
    "an interval that it starts",
    `<p id="out"></p><button onclick="setInterval(() => (out.textContent = Date.now()), 100)">Go</button>`,
  ],
  [
    "a worker's answer",
    `<p id="out"></p><button onclick="worker.postMessage(0)">Go</button><script>const worker = new Worker(URL.createObjectURL(new Blob(["onmessage = () => setTimeout(postMessage, 200, 'Done')"]))); worker.onmessage = ({ data }) => (out.textContent = data)</script>`,
  ],
])("%s is an effect", async (_kind, html) => {
  expect(await verdictOf(html, click("Go"))).toBe("changed");
});

test.each([
  [
    "a clock that every click winds up again",
    `<p id="out"></p><script>let timer; const start = () => { clearInterval(timer); timer = setInterval(() => (out.textContent = Date.now()), 20) }; start(); addEventListener("click", start)</script>`,
  ],
  ["analytics", `<script>document.addEventListener("click", () => navigator.sendBeacon("/echo"))</script>`],
  [
    "a wrapper that lights up",
    `<style>body > div:focus-within { background: gold; color: red } div:hover p { color: blue; transition: 2s }</style>`,
  ],
  [
    "a pulsing neighbour",
    `<style>@keyframes pulse { to { opacity: 0.2; color: red } }</style><p style="animation: pulse 1s infinite">Live <b>now</b></p>`,
  ],
])("%s is none", async (_kind, html) => {
  await web.show(`${html}<div><p>Card</p><button>Go</button></div>`);
  await web.call("wait", { text: "never", timeout_ms: 100 });
  expect(verdicts(await web.act(click("Go")))).toEqual(["no_change"]);
});

describe("what a field does as it is left", () => {
  test.each([
    `onblur="this.className = 'touched'"`,
    `onchange="this.parentNode.className = 'dirty'"`,
    `onblur="hint.textContent = 'Too short'"`,
    `onchange="fetch('/echo')"`,
  ])("does not make a dead button live: %s", async (handler) => {
    const html = `<button>Dead</button> <button onclick="out.textContent = 'Sent'">Live</button><p id="out"></p>
      <div><input aria-label="Name" ${handler}></div><p id="hint"></p>`;
    expect(await verdictOf(html, type("Name", "a"), click("Dead"))).toBe("no_change");
    expect(await verdictOf(html, type("Name", "a"), click("Live"))).toBe("changed");
  });

  const orderForm = (field, more = "") => `<form onsubmit="report(entry.value); return false">
    <input aria-label="Entry" id="entry" ${field}><input aria-label="Next"><select aria-label="Size"><option>S<option>L</select>
    <input type="checkbox" aria-label="Gift"><button>Send</button>${more}<p id="out"></p></form>`;

  test.each([
    [`onchange="value = value.slice(0, 1)"`, 'changed its text to "6"'],
    [`onchange="value = Math.min(10, value)"`, 'changed its text to "10"'],
    [`onchange="out.textContent = value + ' is not valid'; value = ''"`, "was emptied"],
  ])("a text that is altered only then stops the batch, and is not sent: %s", async (handler, words) => {
    const ways = [click("Send"), press("Enter"), press("Tab"), type("Next", "1"), select("Size", "L"), click("Gift")];
    // Enter may be what takes the text.
    for (const leaving of ways.filter(({ text }) => text !== "Enter" || words !== "was emptied")) {
      await web.show(orderForm(handler));
      const reply = await web.act(type("Entry", "60"), leaving, click("Send"));
      expect(verdicts(reply), reply.text).toEqual(["matched", "no_match", "skipped"]);
      expect(reply.text).toContain(`textbox "Entry" ${words} as it was left`);
    }
    expect(web.reports).toEqual([]);
    expect(verdicts(await web.act(click("Send")))).toEqual(["changed"]);
  });

  const clampsLater = `onblur="setTimeout(() => (value = 10), 400)"`;

  const postLink = `<a href="#" onclick="report(entry.value); return false">Post</a>`;

  test.each([
    ["More", "Send"],
    ["More", "Post"],
    ["Gift", "Send"],
  ])("one that a timer alters after a click on %s holds back %s, once", async (first, sender) => {
    await web.show(orderForm(clampsLater, `<button type="button" onclick="fetch('/echo')">More</button>${postLink}`));
    const reply = await web.act(type("Entry", "60"), click(first), click(sender));
    expect(verdicts(reply), reply.text).toEqual(["matched", "changed", "no_match"]);
    expect(web.reports).toEqual([]);
    expect(verdicts(await web.act(click(sender)))).toEqual(["changed"]);
    expect(web.reports).toEqual(["10"]);
  });

  const postBox = `<div onmouseup="report(entry.value)" style="cursor: pointer">Post</div>`;

  test.each([
    ["60", "10", postLink],
    ["5000", "$1,000.00", postBox],
    ["2027-05-01", "2027-01-31", postBox],
  ])("%s that is limited to %s holds back %s, as it does a button", async (text, limit, sender) => {
    await web.show(orderForm(`onblur="value = '${limit}'"`, sender));
    expect(verdicts(await web.act(type("Entry", text), click("Post")))).toEqual(["matched", "no_match"]);
    expect(web.reports).toEqual([]);
  });

  test("a suggestion gets through where its field goes back to another number", async () => {
    await web.show(orderForm(`onblur="value = 10115"`, `<div onclick="report('chosen')">80331 Munich</div>`));
    await web.act(type("Entry", "803"), click("80331 Munich"));
    expect(web.reports).toEqual(["chosen"]);
  });

  test("a click on what may be a suggestion tells of a field that stays empty", async () => {
    await web.show(orderForm(`onblur="value = ''"`, `<div onclick="report(entry.value)">Post</div>`));
    expect((await web.act(type("Entry", "60"), click("Post"))).text).toContain('note: textbox "Entry" was emptied');
  });

  test.each([
    ["before", "report(entry.value)", "changed", "60"],
    ["after", "setTimeout(() => report(entry.value), 450)", "no_match", "10"],
  ])("a click that sends it %s that timer says so", async (_, script, verdict, sent) => {
    await web.show(orderForm(clampsLater, `<a href="#" onclick="${script}; return false">Post</a>`));
    expect(await web.act(type("Entry", "60"), click("Post")).then(verdicts)).toEqual(["matched", verdict]);
    expect(web.reports).toEqual([sent]);
  });

  test.each([
    `<form onsubmit="report(entry.value); entry.value = ''; return false"><input aria-label="Entry" id="entry"></form>`,
    `<input aria-label="Entry" onchange="report(value); value = ''">`,
    `<form onsubmit="return false"><input aria-label="Entry" onchange="report(value); value = ''"></form>`,
  ])("a text that Enter sends is not lost: %s", async (html) => {
    expect(await verdictOf(html, type("Entry", "Hello"), press("Enter"))).toBe("changed");
    expect(web.reports).toEqual(["Hello"]);
  });

  test.each([
    ["a date is padded", `onchange="value = '01/02/2027'"`, "1/2/2027"],
    ["a date is spelt out", `onchange="value = 'Jan 15, 2027'"`, "1/15/27"],
    ["an amount is dressed", `onchange="value = '1.250,00 €'"`, "1250"],
    ["a country's code is added", `onchange="value = '+44 20 7946 0958'"`, "020 7946 0958"],
    ["a name is completed", `onchange="value = 'Oslo'"`, "Os"],
    ["a number is masked", `onblur="value = '****' + value.slice(4)"`, "12345678"],
    ["it becomes a tag", `onblur="out.textContent = value; value = ''"`, "urgent"],
    ["a button adds to it", "", "5", `<button type="button" onclick="entry.value++">Other</button>`],
    ["a stepper adds to it", "", "5", `<button type="button" onmousedown="entry.value++">Other</button>`],
    ["a button takes it", "", "5", `<button type="button" onclick="entry.value = ''">Other</button>`],
    [
      "a button takes it before a timer drops it",
      `onblur="setTimeout(() => (value = ''), 300)"`,
      "5",
      `<button type="button" onclick="out.append('No. ' + entry.value)">Other</button>`,
    ],
    ...["''", "'Oslo'"].map((left) => [
      `a link fills it, after it became ${left}`,
      `value="Oslo" onblur="value = ${left}"`,
      "101",
      `<a href="#" onclick="entry.value = '10115 Berlin'">Other</a>`,
    ]),
    ["the first suggestion is put in", `onblur="value = 'Berlin'"`, "101", `<div onclick="out.append(1)">Other</div>`],
    ["a suggestion fills it", `onblur="value = ''"`, "x", `<div onclick="entry.value = 'Paris'">Other</div>`],
  ])("the batch goes on where %s", async (_, handler, text, other) => {
    await web.show(orderForm(handler, other));
    const reply = await web.act(type("Entry", text), ...(other ? [click("Other")] : []), click("Send"));
    expect(reply.isError, reply.text).toBeFalsy();
    expect(web.reports).toHaveLength(1);
  });
});

test("a dialog in a tab of another site is not blamed for a slow step", async () => {
  const asking = web.site.foreignPage(`<script>setTimeout(() => confirm("Stay?"), 1000)</script>`);
  const wait = `const request = new XMLHttpRequest(); request.open('GET', '/echo?delay=3500', false); request.send()`;
  await web.show(
    `<button onclick="window.open('${asking}')">Pop</button><button onclick="${wait}; this.remove()">Slow</button>`,
  );
  const [, popup] = /new tab \[(t\d+)\]/.exec((await web.act(click("Pop"))).text);
  await web.call("wait", { text: "Stay?", target: popup });
  expect((await web.call("snapshot", { target: popup })).text).toContain('dialog "Stay?"');
  expect(verdicts(await web.act(click("Slow")))).toEqual(["changed"]);
  await web.call("close", { target: popup });
});

test("a WebSocket's reply is in the same reply, and its chatter is no effect", async () => {
  const sockets = new WebSocketServer({ server: web.site.server }).on("connection", (socket) => {
    const timer = setInterval(() => socket.send(`tick ${Date.now()}`), 40);
    socket
      .on("message", (text) => setTimeout(() => socket.send(`Saved ${text}`), 300))
      .on("close", () => clearInterval(timer));
  });
  await web.show(`<p id="feed"></p><p id="out"></p><button onclick="socket.send('note')">Save</button><button>Dead</button><script>
    const socket = new WebSocket(location.origin.replace("http", "ws"));
    socket.onmessage = ({ data }) => ((data.startsWith("tick") ? feed : out).textContent = data);</script>`);
  await web.call("wait", { text: "tick" });
  await web.call("wait", { text: "never", timeout_ms: 100 });
  for (const _ of [1, 2, 3, 4, 5]) expect(verdicts(await web.act(click("Dead")))).toEqual(["no_change"]);
  expect((await web.act(click("Save"))).text).toMatch(/: changed[\s\S]*"Saved note"/);
  sockets.close();
});

describe("on a canvas", () => {
  const board = (
    script,
  ) => `<canvas id="board" aria-label="Board" width="600" height="300"></canvas><button id="go">Go</button>
    <script>const pen = board.getContext("2d"); ${script}</script>`;
  const loop = (draw) =>
    `let n = 0; (function draw(time = 0) { pen.clearRect(0, 0, 600, 300); ${draw}; requestAnimationFrame(draw); })();`;

  test.each([
    [
      "a handler draws",
      "board.onclick = ({ offsetX, offsetY }) => pen.fillRect(offsetX, offsetY, 2, 2)",
      click("Board"),
    ],
    ["a button draws", "go.onclick = () => pen.fillRect(20, 20, 9, 9)", click("Go")],
    ["a key draws", "onkeydown = () => pen.fillRect(20, 20, 9, 9)", press("x")],
    ["a loop shows the result", `${loop("pen.fillText(n, 20, 20)")} board.onclick = () => n++`, click("Board")],
    [
      "the result is beside something that moves",
      `${loop("pen.fillText(n, 20, 20); pen.fillRect(500, 150 + Math.sin(time / 99) * 30, 9, 9)")} go.onclick = () => n++`,
      click("Go"),
    ],
    [
      "a chart was still sliding into place",
      `let at = 0, to = 200, end = performance.now() + 700, runs;
      const slide = () => { at += (to - at) / 20; pen.clearRect(0, 0, 600, 300); pen.fillRect(0, 0, at, 99); runs = performance.now() < end && requestAnimationFrame(slide) };
      slide(); go.onclick = () => { to = 0; end = performance.now() + 300; runs || slide() }`,
      click("Go"),
    ],
  ])("it is changed when %s", async (_how, script, step) => {
    expect(await verdictOf(board(script), step)).toBe("changed");
  });

  test.each([
    ["nothing listens", ""],
    ["the same is drawn again", "(board.onclick = () => pen.fillRect(20, 20, 9, 9))()"],
    [
      "it only follows the pointer",
      "board.onmousemove = ({ offsetX, offsetY }) => pen.fillRect(offsetX, offsetY, 9, 9)",
    ],
    ["a ball moves by itself", loop("pen.fillRect(300 + Math.sin(time / 500) * 200, 100, 20, 20)")],
    [
      "a clock ticks",
      "const tick = () => { pen.clearRect(0, 0, 99, 40); pen.fillText(Date.now(), 20, 20) }; tick(); setInterval(tick, 150)",
    ],
  ])("it is no_change when %s", async (_how, script) => {
    await web.show(board(script));
    for (const _ of [1, 2, 3]) expect(verdicts(await web.act(click("Board")))).toEqual(["no_change"]);
  });

  test("what a slow timer paints after a click is a doubt", async () => {
    // Not in the very next round, which may fall into the step itself.
    const script = `let due; go.onclick = () => (due = Date.now() + 750);
      setInterval(() => Date.now() > due && pen.fillRect(20, 20, 9, 9), 250); setInterval(() => {}, 1000)`;
    await web.show(board(script));
    expect((await web.act(click("Go"))).text).toMatch(/no_change.*a canvas changed a moment later/s);
  });

  test("a button that has moved during the wait for a canvas is aimed at again", async () => {
    const script = `${loop("pen.fillRect(n++ % 600, 9, 30, 30)")} go.onclick = () => report("go");
      addEventListener("mousemove", () => setTimeout(() => (go.style.marginLeft = "200px"), 700), { once: true })`;
    expect(await verdictOf(board(script), click("Go"))).toBe("changed");
    expect(web.reports).toEqual(["go"]);
  });

  test("what the page paints once, just as a step runs, is not that step's effect", async () => {
    // The step's own timer keeps it running until the page's has fired.
    const script = `board.onclick = () => setTimeout(() => {}, 600); let isDown; board.onpointerdown = () => (isDown = true);
      const look = () => fetch("/echo?delay=100").then(() => (isDown ? pen.fillRect(20, 20, 9, 9) : look())); look()`;
    await web.show(board(script));
    const reply = await web.act(click("Board"));
    expect(verdicts(reply), reply.text).toEqual(["no_change"]);
    expect(reply.text).toContain("a canvas moves by itself");
  });

  test("also in another site's frame, drawn by a worker", async () => {
    const worker =
      "let pen; onmessage = ({ data }) => data ? (pen = data.getContext('2d')) : pen.fillRect(20, 20, 30, 30)";
    const frame = web.site.foreignPage(`<canvas id="board" aria-label="Board"></canvas><script>
      const worker = new Worker(URL.createObjectURL(new Blob(["${worker}"])));
      const surface = board.transferControlToOffscreen();
      worker.postMessage(surface, [surface]);
      board.onclick = () => worker.postMessage(0);</script>`);
    await web.show(`<iframe src="${frame}" width="400" height="250" style="margin: 100px"></iframe>`);
    expect(verdicts(await web.act(click("Board"), click("Board")))).toEqual(["changed", "no_change"]);
  });
});

test("a tab in the background settles, frames and all", async () => {
  const first = await web.show(
    `<p id="out"></p><button onclick="requestAnimationFrame(() => setTimeout(() => requestAnimationFrame(() => (out.textContent = 'Drawn')), 50))">Go</button>`,
  );
  await web.call("open", { url: web.site.page("<h1>In front</h1>"), new_tab: true });
  const reply = await web.call("act", { steps: [click(idOf(first, "Go"))], target: /t\d+/.exec(first.text)[0] });
  expect(reply.text).toMatch(/^1\. click \[\d+\]: changed\n\+ "Drawn"$/);
});

test("a page cannot tell the wrapped functions from the browser's own, and they behave alike", async () => {
  await web.show(`<button id="go">Go</button><script>go.onclick = async () => {
    const order = [];
    const fails = (work) => { try { work(); } catch (error) { return error.name; } };
    clearTimeout(setTimeout(() => order.push("cleared")));
    setTimeout((...args) => order.push(args), 0, 1, 2);
    setTimeout("window.fromText = 1");
    queueMicrotask(() => order.push("micro"));
    class Channel extends MessageChannel {}
    await new Promise((done) => setTimeout(done, 30));
    report({
      order,
      fromText,
      looks: [setTimeout, fetch, WebSocket, addEventListener].map((each) => [each.name, each.length, /native code/.test(each)]),
      classes: [new Channel() instanceof Channel, new XMLHttpRequest().constructor === XMLHttpRequest, WebSocket.OPEN],
      errors: [fails(() => requestAnimationFrame(1)), fails(() => new WebSocket("no:")), await fetch("http://[").catch((error) => error.name)],
      strangers: Object.getOwnPropertyNames(window).filter((name) => /handeye/i.test(name)),
      markup: go.outerHTML,
    });
  }</script>`);
  await web.act(click("Go"));
  expect(web.reports).toEqual([
    {
      order: ["micro", [1, 2]],
      fromText: 1,
      looks: [
        ["setTimeout", 1, true],
        ["fetch", 1, true],
        ["WebSocket", 1, true],
        ["addEventListener", 2, true],
      ],
      classes: [true, true, 1],
      errors: ["TypeError", "SyntaxError", "TypeError"],
      strangers: [],
      markup: '<button id="go">Go</button>',
    },
  ]);
});
