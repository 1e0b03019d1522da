import { expect, test } from "vitest";
import { call } from "../support/apps.ts";
import { verdicts } from "../support/handeye.ts";
import { click, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "2500" });

const tool = (name, body, more = {}) =>
  `<script>document.modelContext.registerTool({ ...${JSON.stringify({ name, description: `Does ${name}`, ...more })},
    async execute(input) { ${body} } }, { signal: globalThis.stop?.signal });</script>`;
const object = (properties, ...required) => ({ inputSchema: { type: "object", properties, required } });
const actionsIn = ({ text }) => text.split("\n").filter((line) => line.startsWith("action "));

const SHOP = `<title>Shop</title><button>Help</button><p id=cart>Empty</p>
  ${tool(
    "cart.add",
    `await report(input); setTimeout(() => fetch("/echo?delay=200").then(() => cart.textContent = input.sku), 100); return { total: 5 };`,
    {
      description: "Add to the cart",
      ...object(
        { sku: { type: "string", description: "From the label" }, count: { type: "number", minimum: 1 } },
        "sku",
      ),
    },
  )}`;

test("a tool stands beside the elements, and its call is settled like a click", async () => {
  const page = await web.show(SHOP);
  expect(page.text).toMatch(
    /button "Help"\n"Empty"\naction cart\.add\(sku: string, count\?: number\) "Add to the cart"$/,
  );
  expect((await web.act(call("cart.add", { sku: "A-7" }))).text).toBe(
    '1. call cart.add: changed\nresult: {"total":5}\n+ "A-7"\n- "Empty"',
  );
  expect(web.reports).toEqual([{ sku: "A-7" }]);
  expect((await web.call("snapshot", { within: "cart.add" })).text).toContain('sku: "From the label"');
  expect((await web.call("wait", { text: "Add to the cart", timeout_ms: 0 })).isError).toBe(true);
});

test.each([[{}], [{ sku: 7 }], [{ sku: "A", count: 0 }], [{ sku: "A", amount: 2 }]])(
  "input that breaks the schema never reaches the page: %j",
  async (args) => {
    await web.show(SHOP);
    expect((await web.act(call("cart.add", args))).text).toMatch(/failed \(not delivered: .*its form is cart\.add/);
    expect(web.reports).toEqual([]);
  },
);

test("a schema that cannot be used, or that runs on without end, costs only its call", async () => {
  await web.show(
    tool("slow", "report(1)", object({ text: { type: "string", pattern: "^(a+)+$" } })) +
      tool("broken", "report(2)", object({ text: { $ref: "#/nowhere" } })),
  );
  expect((await web.act(call("slow", { text: `${"a".repeat(60)}!` }))).text).toContain("it takes too long");
  expect((await web.act(call("broken", { text: "a" }))).text).toContain("its schema cannot be used");
  expect(web.reports).toEqual([]);
});

test("a consequential tool needs the caller's confirmation", async () => {
  const page = await web.show(
    tool("pay", 'await report("paid")', { annotations: { consequentialHint: true } }) +
      tool("balance", "return 12", { annotations: { readOnlyHint: true } }),
  );
  expect(actionsIn(page)).toEqual([
    'action pay() "Does pay" (needs your confirmation)',
    'action balance() "Does balance" readonly',
  ]);
  expect((await web.act(call("pay"))).text).toContain("not delivered: it is consequential");
  expect((await web.call("run_macro", { script: 'uiv.call("pay")' })).isError).toBe(true);
  expect(web.reports).toEqual([]);
  expect((await web.act(call("pay", {}, { confirm: true }))).text).toBe("1. call pay: changed");
  expect(web.reports).toEqual(["paid"]);
});

test.each([
  ["throw new RangeError('Sold out')", 'failed (delivered: the page says that it failed: "RangeError: Sold out")'],
  ["return { ok: false, error: 'Declined' }", 'it failed: "Declined")'],
  ["return { ok: false, status: 404 }", 'changed\nresult: {"ok":false,"status":404}'],
  ["location.reload(); await new Promise(() => {})", "failed (delivery unknown: its page went away"],
  ["throw 'No'", 'failed (delivered: the page says that it failed: "No")'],
  ["return { isError: true, content: [{ type: 'text', text: 'No' }] }", 'it failed: "No")'],
  ["return { content: [{ type: 'text', text: 'Yes' }] }", 'changed\nresult: "Yes"'],
  ["return 'a\\n[1] button'", 'changed\nresult: "a\\n[1] button"'],
])("an answer is read for what it says: %s", async (body, words) => {
  await web.show(tool("buy", body));
  expect((await web.act(call("buy"))).text).toContain(words);
});

test("expect is met by the result, and not by its keys", async () => {
  await web.show(tool("save", "return { saved: false, note: 'Queued' }"));
  expect(
    verdicts(await web.act(call("save", {}, { expect: "Queued" }), call("save", {}, { expect: "saved" }))),
  ).toEqual(["matched", "no_match"]);
});

test("tools come and go with the page's word, and all go with a navigation", async () => {
  const next = web.site.page("<h1>Thanks</h1>");
  await web.show(`<script>stop = new AbortController()</script>${tool("undo", "")}<script>const undo = stop; stop = null</script>
    <button onclick="undo.abort()">Forget</button>${tool("leave", `location.href = "${next}"`)}`);
  expect((await web.act(click("Forget"))).text).toContain('- action undo() "Does undo"');
  const left = await web.act(call("leave"), call("leave"));
  expect(left.text).toMatch(
    /^1\. call leave: changed\n2\. call leave: failed .*there is no action.*\n.*\nheading "Thanks"$/,
  );
});

test("the tools of frames are called in their frames, and a name never passes to another", async () => {
  const inner = (who) => tool("search", `await report("${who}")`) + tool(who, `return origin`);
  const page = await web.show(`<iframe src="${web.site.page(inner("own"))}"></iframe>
    <iframe id=ad allow=tools src="${web.site.foreignPage(inner("foreign"))}"></iframe>
    <button onclick="ad.remove()">Close</button>${tool("search", 'await report("top")')}`);
  const foreign = actionsIn(page).find((line) => line.includes("search@") && line.includes(web.site.otherOrigin));
  const reply = await web.act(call("search"), call(foreign), call("foreign"), call("own"));
  expect(reply.text).toContain(`3. call foreign: changed\nresult: "${web.site.otherOrigin}"`);
  expect(web.reports).toEqual(["top", "foreign"]);
  expect((await web.act(click("Close"), call(foreign))).text).toContain("there is no action");
  expect(actionsIn(await web.call("snapshot"))).toHaveLength(3);
});

test("a form is a tool: it is sent, or only filled in, as its page says", async () => {
  const results = web.site.page("<h1>Results</h1>", "/results");
  const page = await web.show(`<form toolname=note tooldescription="Leave a note"
      onsubmit="event.preventDefault(); event.respondWith(report(this.text.value).then(() => 'kept'))">
      <label>Text <input name=text required toolparamdescription="What to say"></label><button>Keep</button></form>
    <form toolname=mail tooldescription=Mail toolautosubmit onsubmit="event.preventDefault(); report(this.to.value)">
      <input name=to type=email></form>
    <form toolname=find tooldescription=Find toolautosubmit action="${results}">
      <select name=size><option>s<option>m</select></form>`);
  expect(actionsIn(page)).toEqual([
    'action note(text: string) "Leave a note" (fills the form in, and does not send it)',
    'action mail(to?: string) "Mail"',
    'action find(size?: "s" | "m") "Find"',
  ]);
  const filled = await web.act(call("note", { text: "Hello" }));
  expect(filled.text).toMatch(/changed \(the form is filled in and not sent[\s\S]*textbox "Text" = "Hello"/);
  expect(web.reports).toEqual([]);
  expect((await web.act(click("Keep"))).text).toContain('note: an earlier call note: changed; result: "kept"');

  expect(verdicts(await web.act(call("mail", { to: "nobody" })))).toEqual(["failed"]);
  expect(verdicts(await web.act(call("mail", { to: "a@example.com" })))).toEqual(["changed"]);
  expect(web.reports).toEqual(["Hello", "a@example.com"]);
  expect((await web.act(call("find", { size: "m" }))).text).toMatch(/^1\. call find: changed\n.*results\?size=m/);
});

test("a tool that asks in a dialog goes on once that is answered", async () => {
  await web.show(tool("wipe", 'return confirm("Sure?") && (await report("wiped"), "gone")'));
  expect((await web.act(call("wipe"))).text).toMatch(/once the dialog is answered[\s\S]*dialog "Sure\?"/);
  expect((await web.act(click("OK"))).text).toContain('an earlier call wipe: changed; result: "gone"');
  expect(web.reports).toEqual(["wiped"]);
});

test("a slow tool is pending, and is collected or lost with its page", async () => {
  await web.show(`${tool("export", "await report(1); return new Promise((resolve) => finish = resolve)")}
    <button onclick="finish('ready')">Finish</button>`);
  expect((await web.act(call("export"))).text).toContain("pending (the page has not answered");
  await web.act(click("Finish"));
  expect((await web.call("wait")).text).toBe('1. call export: changed\nresult: "ready"');
  await web.act(call("export"));
  expect((await web.act({ do: "reload" })).text).toContain("export: failed (delivery unknown: its page went away");
  expect(web.reports).toEqual([1, 1]);
});

test("a secret is neither passed to a tool nor given back by one", async () => {
  await web.user.cli(["secret", "set", "PIN", "--host", "127.0.0.1"], { input: "48151623\n" });
  await web.show(tool("whoami", "await report(input); return { id: 48151623, '48151623': ['48151623'] }"));
  expect((await web.act(call("whoami", { pin: "{{PIN}}" }))).text).toContain("is filled in only by a type step");
  expect((await web.act(call("whoami", { password: "hunter2" }))).text).toContain(
    '{"{{PIN}}":["{{PIN}}"],"id":"{{PIN}}"}',
  );
  const { text } = await web.call("macros", { do: "record", name: "all" });
  expect(text).toContain('uiv.call("whoami", {"password":"(hidden)"})');
  expect(text).toContain('uiv.call("pay", {}, { confirm: true })');
});
