import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { createUser } from "../support/handeye.ts";
import { listen } from "../support/mcp-server.ts";
import { panelOf } from "../support/panel.ts";
import { startSite } from "../support/site.ts";
import { pair, startUsersBrowser } from "../support/users-browser.ts";

const KEY = "chat-key-for-tests";
const MARKUP = "<img src=x onerror=\"document.title='hacked'\">";

/** An OpenAI-compatible service that streams. A turn is a list of deltas, and of promises to wait for between them. */
async function startModel() {
  const model = { turns: [], bodies: [] };
  const service = await listen(async (request, response) => {
    const body = JSON.parse(await text(request));
    if (request.headers.authorization !== `Bearer ${KEY}` || !body.stream) return response.writeHead(401).end("{}");
    model.bodies.push(body);
    const send = (delta, finish_reason = null) =>
      response.write(
        `data: ${JSON.stringify({ id: "c1", object: "chat.completion.chunk", model: body.model, choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
      );
    response.writeHead(200, { "content-type": "text/event-stream" });
    const turn = model.turns.shift();
    for (const part of [{ role: "assistant" }, ...turn]) part instanceof Promise ? await part : send(part);
    send({}, turn.some((part) => part.tool_calls) ? "tool_calls" : "stop");
    return response.end("data: [DONE]\n\n");
  });
  return Object.assign(model, service);
}

function calling(name, args) {
  const json = JSON.stringify(args);
  return [
    {
      tool_calls: [{ index: 0, id: `call-${name}`, type: "function", function: { name, arguments: json.slice(0, 5) } }],
    },
    { tool_calls: [{ index: 0, function: { arguments: json.slice(5) } }] },
  ];
}

describe.each(["chrome", "firefox"])("the panel in %s", (family) => {
  let user;
  let site;
  let model;
  let browser;
  let panel;
  let shop;
  const macroFile = (name) => path.join(user.home, "macros", `${name}.js`);

  beforeAll(async () => {
    [site, model] = [await startSite(), await startModel()];
    shop = site.page(`<title>${MARKUP}</title><button onclick="report('bought')">Buy</button>`);
    user = createUser();
    await pair(user);
    const env = `TEXT_MODEL=small\nTEXT_MODEL_API_KEY=${KEY}\nTEXT_MODEL_BASE_URL=${model.origin}/v1\n`;
    writeFileSync(path.join(user.home, ".env"), env, { flag: "a" });
    await user.cli(["start"]);
    browser = await startUsersBrowser(user, family, { isSteered: true });
    panel = await panelOf(browser);
    await panel.shows("#label", `${family}#1`);
  });
  beforeEach(() => site.forget());
  afterAll(async () => {
    await browser.stop();
    await user.dispose();
    site.close();
    model.close();
  });

  test("a chat turn streams, uses the tools of MCP in this browser, and shows markup as text", async () => {
    let finish;
    const rest = new Promise((resolve) => {
      finish = resolve;
    });
    model.turns.push(calling("open", { url: shop }), calling("act", { steps: [{ do: "click", on: "Buy" }] }));
    model.turns.push([{ content: `Bought ${MARKUP}` }, rest, { content: " for you." }]);
    await panel.press("Chat");
    await panel.shows("#chat-model", "Model: small");
    await panel.fill("#chat-text", "Buy it");
    await panel.press("Send");
    await panel.shows("#chat-entries", /Buy it\s+open \{"url"[\s\S]*act \{"steps"[\s\S]*Bought <img.*>$/);
    finish();
    await panel.shows("#chat-entries", "> for you.");
    expect(site.reports).toEqual(["bought"]);
    expect(await panel.page.evaluate(() => [document.title, document.images.length])).toEqual(["Handeye", 0]);

    const [first, , last] = model.bodies;
    expect(last.messages.at(-1)).toMatchObject({
      role: "tool",
      content: expect.stringContaining("1. click [1]: changed"),
    });
    expect(last.messages.at(-3).content).toContain(`in ${family}#1`);
    const { tools } = await (await user.mcp()).client.listTools();
    expect(first.tools.map((tool) => tool.function)).toEqual(
      tools.map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema })),
    );
    const { encode } = await import("gpt-tokenizer");
    expect(encode(JSON.stringify([first.messages[0], first.tools])).length).toBeLessThan(5000);
    const kept = await panel.page.evaluate(async () => [await chrome.storage.local.get(), { ...localStorage }]);
    expect(JSON.stringify(kept)).not.toContain(KEY);
  });

  test("STOP ends a reply that is still coming", async () => {
    model.turns.push([{ content: "Thinking" }, new Promise(() => {})]);
    await panel.fill("#chat-text", "Go on");
    await panel.press("Send");
    await panel.shows("#chat-entries", "Thinking");
    await panel.press("STOP");
    await panel.shows("#chat-entries", "stopped by the user");
    await panel.press("Settings");
    await panel.page.$eval("#switch", (toggle) => toggle.click());
    await panel.shows("#doing", "Idle");
  });

  test("a macro is written and run, with its log and pictures", async () => {
    await panel.press("Macros");
    await panel.fill("#macro-name", "Buy");
    const script = `uiv.goto(${JSON.stringify(shop)});\nuiv.page.click("button");\nuiv.log("count " + uiv.args.count);`;
    await panel.fill("#macro-script", script);
    await panel.fill("#macro-args", '{"count": 2}');
    await panel.press("Run");
    await panel.shows("#macro-status", "It has run.");
    expect(await panel.text("#macro-log")).toMatch(/changed[\s\S]*count 2/);
    expect(
      await panel.page.$eval("#macro-pictures img", (image) => image.decode().then(() => image.naturalWidth)),
    ).toBeGreaterThan(500);
    expect([site.reports, readFileSync(macroFile("Buy"), "utf8")]).toEqual([["bought"], script]);
  });

  test("neither an agent's save nor a change on disk replaces what the user is editing", async () => {
    const agent = await user.mcp();
    const save = (script) => agent.call("macros", { do: "save", name: "Draft", script });
    const { text: saved } = await save("// first");
    const name = JSON.parse(/".*?"/.exec(saved)[0]);
    await panel.press("Activity");
    await panel.press("Macros");
    await expect.poll(() => panel.page.$eval("#macro-list", (list) => list.textContent)).toContain(name);
    await panel.fill("#macro-list", name);
    await expect.poll(() => panel.page.$eval("#macro-script", ({ value }) => value)).toBe("// first");
    await panel.fill("#macro-script", "// mine");
    await expect.poll(async () => (await save("// first")).text).toContain("The user is editing");

    writeFileSync(macroFile(name), "// from an editor");
    await panel.press("Save");
    await panel.shows("#macro-status", "Another script has been saved");
    expect(readFileSync(macroFile(name), "utf8")).toBe("// from an editor");
    await panel.press("Save over it");
    await panel.shows("#macro-status", "Saved.");
    expect(readFileSync(macroFile(name), "utf8")).toBe("// mine");
  });

  test("the self-test runs in this browser", async () => {
    await panel.press("Settings");
    await panel.press("Run self-test");
    await panel.shows("#report", /frames: ok[\s\S]*SELFTEST: .*\nExtension [\d.]+ in /);
    expect(await panel.text("#report")).toContain(`arrives as ${family === "firefox" ? "synthetic" : "trusted"} input`);
    // Firefox has no real click to give here, and writes to the clipboard only after one.
    if (family === "firefox") return;
    await panel.page.click("#copy");
    await panel.shows("#copy", /^Copied$/);
    await panel.press("Chat");
    await panel.page.focus("#chat textarea");
    await panel.page.keyboard.press("v", { commands: ["Paste"] });
    expect(await panel.page.$eval("#chat textarea", (field) => field.value)).toMatch(/SELFTEST: .*\nExtension /);
  });
});
