import { expect, test } from "vitest";
import { verdicts } from "../support/handeye.ts";
import { eventually } from "../support/processes.ts";
import { click, type, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "5000" });

/** Its save goes through a timer, a frame, a channel, a fetch and an XHR. It takes all that it needs before `meddling`. */
const pageWith = (meddling) => `<input aria-label="Name"><button id="save">Save</button><button id="dead">Dead</button>
  <canvas id="board" width="30" height="30"></canvas><p id="out"></p><script>
  {
    const taken = (owner, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(owner, name).set ?? owner[name]);
    const [then, write] = [taken(Promise.prototype, "then"), taken(Node.prototype, "textContent")];
    const [open, send] = ["open", "send"].map((name) => taken(XMLHttpRequest.prototype, name));
    const [post, fill] = [taken(MessagePort.prototype, "postMessage"), taken(CanvasRenderingContext2D.prototype, "fillRect")];
    const { fetch, setTimeout, requestAnimationFrame, out } = window;
    const [{ port1, port2 }, xhr, pen] = [new MessageChannel(), new XMLHttpRequest(), board.getContext("2d")];
    window.faults = "";
    addEventListener("error", (event) => { faults += "error " + event.message });
    addEventListener("unhandledrejection", (event) => { faults += "rejection " + event.reason });
    save.onclick = () => setTimeout(() => requestAnimationFrame(() => post(port1, 0)), 40);
    port2.onmessage = () => then(fetch("/echo?delay=200"), () => {
      fill(pen, 0, 0, 9, 9);
      open(xhr, "POST", "/report?delay=200");
      send(xhr, '"saved' + faults + '"');
    });
    xhr.onload = () => write(out, "Saved");
  }</script><script>${meddling}</script>`;

/** Each global, method and getter that can be replaced notes its use, and throws. */
const TRIPWIRES = `{
  const { ownKeys, getOwnPropertyDescriptor: describe, defineProperty, getPrototypeOf } = Reflect;
  const classes = ownKeys(window).map((name) => describe(window, name).value).filter((value) => typeof value === "function");
  const owners = [window, JSON, Math, Reflect, console, getPrototypeOf([].values()), ...classes, ...classes.map((each) => each.prototype)];
  const wires = owners.filter(Boolean).flatMap((owner) => ownKeys(owner).flatMap((name) => {
    const { value, get, configurable } = describe(owner, name);
    // Whoever calls then() has the engine read these.
    if (!configurable || name === "constructor" || name === Symbol.species || !(get || typeof value === "function" || owner === window)) return [];
    const label = " used " + String(name);
    return name === "faults" ? [] : { owner, name, wire: { __proto__: null, get() { faults += label; throw label } } };
  }));
  for (let i = 0; i < wires.length; i++) defineProperty(wires[i].owner, wires[i].name, wires[i].wire);
}`;

test.each([
  [
    "has globals of its own",
    "class Map {}; class Set {}; const Request = {}, URL = '', JSON = 0; var performance = 1, event = 2, parent = 3",
  ],
  ["gives arrays and objects a toJSON", "Array.prototype.toJSON = Object.prototype.toJSON = () => 'text'"],
  [
    "adds to Object.prototype",
    "for (const name of ['get', 'has', 'value', 'watch', 'adopted', 'isLeaving', 'drawer', 'signal']) Object.prototype[name] = function () { faults += name }",
  ],
  [
    "freezes every prototype",
    "for (const name of Object.getOwnPropertyNames(window)) if (/^[A-Z]/.test(name)) Object.freeze(window[name]?.prototype)",
  ],
  ["replaces every built-in", TRIPWIRES],
])("a page that %s works, and its work is followed", async (_what, meddling) => {
  await web.show(pageWith(meddling));
  const reply = await web.act(type("Name", "Ann"), click("Save"));
  expect(web.reports, reply.text).toEqual(["saved"]);
  expect(verdicts(reply), reply.text).toEqual(["matched", "changed"]);
  expect(reply.text).toContain('"Saved"');
  expect(reply.text).not.toContain("page error");
  expect(verdicts(await web.act(click("Dead")))).toEqual(["no_change"]);
});

test("drawing on a canvas whose prototype is frozen is an effect", async () => {
  await web.show(`<canvas id="board"></canvas><button onclick="board.getContext('2d').fillRect(0, 0, 99, 99)">Draw</button>
    <script>Object.freeze(CanvasRenderingContext2D.prototype)</script>`);
  expect(verdicts(await web.act(click("Draw")))).toEqual(["changed"]);
});

test("the page's own exceptions reach it as they are, and those in our code do not", async () => {
  await web.show(`<button id="go">Go</button><script>go.onclick = async () => {
    const own = new Error("own");
    const thrownBy = (work) => { try { work() } catch (error) { return error } };
    /** The browser reads it once. A second reading is ours. */
    const once = (text) => ({ toString() { this.toString = () => { throw own }; return text } });
    const late = new Promise((done) => (onerror = (...args) => done(args[4])));
    setTimeout(() => { throw own });
    report({
      argument: thrownBy(() => localStorage.setItem("a", { toString() { throw own } })) === own,
      native: thrownBy(() => new XMLHttpRequest().send()).name,
      receiver: thrownBy(() => Element.prototype.attachShadow.call({})).name,
      timer: (await late) === own,
      fetched: await (await fetch(once("/echo?say=fine"))).text(),
      beacon: navigator.sendBeacon(once("/echo")),
    });
  }</script>`);
  await web.act(click("Go"));
  await eventually(() => expect(web.reports).toHaveLength(1));
  expect(web.reports).toEqual([
    { argument: true, native: "InvalidStateError", receiver: "TypeError", timer: true, fetched: "fine", beacon: true },
  ]);
});

test("the page's last regular expression stays its last", async () => {
  await web.show(`<button onclick="/(\\d+)/.test('order 42'); fetch('/echo?a=1'); report(RegExp.$1)">Go</button>`);
  await web.act(click("Go"));
  expect(web.reports).toEqual(["42"]);
});

test("a script's result does not pass through the page's JSON", async () => {
  await web.show(`<script>Array.prototype.toJSON = () => "text"; const JSON = null, origin = document</script>`);
  const script = `return uiv.evaluate("return { list: [1, [2]], at: new Date(0) }")`;
  expect((await web.call("run_macro", { script })).text).toContain('{"list":[1,[2]],"at":"1970-01-01T00:00:00.000Z"}');
});
