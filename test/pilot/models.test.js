import { describe, expect, test } from "vitest";
import { following } from "../support/models.ts";
import { statusOf, stepsOf, usePilot } from "../support/pilot.ts";

const pilot = usePilot();

const PAGE = `<button onclick="this.outerHTML = second.innerHTML">Next</button>
  <template id=second><button onclick="report('sent'); this.outerHTML = 'Sent'">Send</button></template>`;
const sending = following(
  [
    ["CLICK", "Next"],
    ["CLICK", "Send"],
  ],
  "Sent",
);
const NONE = { TYPESAFE_API_KEY: "", TEXT_MODEL: "", TEXT_MODEL_API_KEY: "", TEXT_MODEL_BASE_URL: "" };

/** The first step goes well. From the second call on, `trouble` may answer. */
function troubled(name, trouble, more) {
  const { models } = pilot;
  models.intercept = (request) =>
    models.requests.length > 1 ? trouble(models.requests.length - 1, request) : undefined;
  return pilot.browse("Send it", PAGE, sending, { agent: pilot[name], ...more });
}

function expectHalt(reply, message) {
  expect(reply.text).toMatch(message);
  expect([statusOf(reply), stepsOf(reply), pilot.reports]).toEqual(["blocked", ['click button "Next": changed'], []]);
  expect(reply.text).toContain("reason: model_error");
}

describe.each([
  ["jev", "TYPESAFE_API_KEY", (message) => ({ detail: message })],
  ["chat", "TEXT_MODEL_API_KEY", (message) => ({ error: { message } })],
])("%s", (name, variable, refusal) => {
  test("a wrong key is named, not tried again, and not shown", async () => {
    const reply = await troubled(name, (_, { headers }) => [401, refusal(`Bad key ${headers.authorization}`)]);
    expectHalt(reply, new RegExp(`HTTP 401.*Check ${variable}`));
    expect([pilot.models.requests.length, reply.text.includes("key-for-tests")]).toEqual([2, false]);
  });

  test("429 is tried again after its Retry-After", async () => {
    const reply = await troubled(name, (count) =>
      count === 1 ? [429, refusal("Slow down"), { "retry-after": "2" }] : undefined,
    );
    const [, refused, again] = pilot.models.requests;
    expect([statusOf(reply), again.at - refused.at >= 1990]).toEqual(["done", true]);
  });

  test("a Retry-After past the run's time ends it at once", async () => {
    expectHalt(await troubled(name, () => [429, refusal("Slow down"), { "retry-after": "600" }]), /pause of 600 s/);
    expect(pilot.models.requests).toHaveLength(2);
  });

  test("5xx is tried twice more", async () => {
    expectHalt(await troubled(name, () => [529, refusal("Overloaded")]), /HTTP 529: "Overloaded". Try again later/);
    expect(pilot.models.requests).toHaveLength(4);
  });

  test("a request that stays too large is given up", async () => {
    expectHalt(await troubled(name, () => [413, refusal("Too big")]), /too large/);
  });

  test("a hung model ends with the run's time", async () => {
    const reply = await troubled(name, () => new Promise(() => {}), { timeout_ms: 2000 });
    expect(reply.text).toMatch(/^status: timeout.*while the model had not answered[\s\S]*1\. click/);
  });

  test("a reply that is none of this service's is named", async () => {
    expectHalt(await troubled(name, () => [200, "<html>"]), /cannot be used|gave no text/);
  });
});

describe("an answer of Jev's is not acted on", () => {
  const choice = (key, probabilities) => ({ type: "choice", choice: key, confidence: 1, probabilities });
  const clicking = (questions) =>
    choice(
      "CLICK",
      Object.fromEntries(Object.keys(questions.operation.criteria).map((key) => [key, +(key === "CLICK")])),
    );
  test.each([
    [choice("7", { 7: 1 }), '"7" was not offered'],
    [choice("1", { 1: 0.5 }), "its probabilities do not fit"],
    [choice("1", { 1: 1, 2: 0 }), "its probabilities do not fit"],
    [{ type: "refusal" }, "missing or malformed"],
  ])("if it is %j", async (target, problem) => {
    const answer = (_, { body }) => [200, { answers: { operation: clicking(body.questions), click_target: target } }];
    expectHalt(await troubled("jev", answer), problem);
  });
});

test("Jev is asked once a step in the usual keys, and needs no text model until there is typing", async () => {
  const agent = await pilot.user.mcp({ name: "jev alone", env: { ...NONE, ...pilot.models.jevAloneEnv } });
  const page = `<input aria-label=City><select aria-label=Size><option>S<option>L</select>${PAGE}<p style="height: 2000px">`;
  expect(statusOf(await pilot.browse("Send it", page, sending, { agent }))).toBe("done");
  const [{ body }, ...rest] = pilot.models.requests;
  expect([body.model, rest.length]).toEqual(["jev-latest", 2]);
  const keys = Object.entries(body.questions).map(([id, { criteria = {} }]) => [id, Object.keys(criteria).join(" ")]);
  expect(Object.fromEntries(keys)).toEqual({
    operation: "TYPE_TEXT CLICK SELECT SCROLL_DOWN WAIT DONE BLOCKED",
    type_text_target: "1",
    click_target: "1 3",
    select_target: "2:1 2:2",
    goal_met: "",
  });
  const typing = await pilot.browse("Enter Oslo", page, following([["TYPE_TEXT", "City", "Oslo"]], "never"), { agent });
  expect(typing.text).toMatch(/needs typing.*TEXT_MODEL_API_KEY/);
});

describe("an OpenAI-compatible model", () => {
  test("works with no key, and with JSON mode alone", async () => {
    const agent = await pilot.user.mcp({ name: "local", env: { TYPESAFE_API_KEY: "", TEXT_MODEL_API_KEY: "" } });
    pilot.models.isKeyless = true;
    pilot.models.intercept = ({ body }) =>
      body.response_format.type === "json_schema"
        ? [400, { error: { message: "response_format json_schema is unavailable" } }]
        : undefined;
    expect(statusOf(await pilot.browse("Send it", PAGE, sending, { agent }))).toBe("done");
    expect(pilot.models.requests.map(({ headers }) => headers.authorization)).toEqual(Array(4).fill(undefined));
  });

  test.each([
    [{ operation: "CLICK", target: "#send" }, /"CLICK #send" is not on offer/],
    [{ operation: "GOTO", text: "https://example.com" }, /"GOTO" is not on offer/],
  ])("that answers %j is told once, and not obeyed", async (answer, message) => {
    pilot.models.isConstrained = false;
    const mind = (view) => (view.recent_actions.length === 0 ? sending(view) : answer);
    expectHalt(await pilot.browse("Send it", PAGE, mind, { agent: pilot.chat }), message);
    expect(pilot.models.requests[2].body.messages.at(-1).content).toMatch(message);
  });
});

test("with no model, each tool says what to set and opens nothing", async () => {
  const agent = await pilot.user.mcp({ name: "none", env: NONE });
  const task = { goal: "Send it", url: pilot.site.page(PAGE) };
  for (const [tool, args] of [
    ["browse", task],
    ["browse_many", { tasks: [task] }],
    ["extract", { ...task, schema: "[0]" }],
  ])
    expect((await agent.call(tool, args)).text).toMatch(/^error: .*TEXT_MODEL_API_KEY.*snapshot and act need no key/);
  expect(pilot.site.requests).toEqual([]);
});

test("selftest checks each model", async () => {
  pilot.models.mind = following([["CLICK", "Basket"]], "never");
  expect((await pilot.call("selftest")).text).toMatch(
    /jev: ok \("jev-latest" decides a step in \d+ ms\)\ntext model: ok/,
  );
  const agent = await pilot.user.mcp({ name: "wrong", env: { TYPESAFE_API_KEY: "expired-key" } });
  expect((await agent.call("selftest")).text).toMatch(
    /jev: PROBLEM .*Check TYPESAFE_API_KEY.*\ntext model: ok.*\nSELFTEST: PROBLEMS/,
  );
});
