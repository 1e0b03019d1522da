import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { following } from "../support/models.ts";
import { usePilot } from "../support/pilot.ts";

const pilot = usePilot();

const PRICING = "<h1>Pricing</h1><table><tr><td>Basic<td>Free<tr><td>Pro<td>1.299,50 €</table>";
const PLANS = {
  plans: [
    { name: "Basic", price: 0 },
    { name: "Pro", price: 1299.5 },
  ],
};
const EXAMPLE = { plans: [{ name: "string", price: 0 }] };
const JSON_TEXT = JSON.stringify(PLANS);

/** `answers` are the model's, in turn, or a function of its input. */
function extract(schema, page, answers, more) {
  pilot.models.reader = Array.isArray(answers) ? () => answers.shift() : answers;
  return pilot.call("extract", { schema, url: pilot.site.page(page), ...more });
}

test.each([
  ["an example", EXAMPLE],
  ["an example as text", JSON.stringify(EXAMPLE)],
  [
    "a JSON Schema",
    {
      type: "object",
      properties: { plans: { type: "array", items: { $ref: "#/$defs/plan" } } },
      $defs: { plan: { required: ["price"] } },
    },
  ],
  [
    "one of draft 2020",
    { $schema: "https://json-schema.org/draft/2020-12/schema", type: "object", required: ["plans"] },
  ],
])("%s gives JSON alone, and is enforced", async (_, schema) => {
  const reply = await extract(schema, PRICING, [schema.$schema ? "{}" : '{"plans": [{"name": "Pro"}]}', JSON_TEXT]);
  expect([JSON.parse(reply.text), reply.isError]).toEqual([PLANS, false]);
  expect(pilot.models.requests[1].body.messages.at(-1).content).toContain("must have required property");
});

test("fields that are named like a schema's are still an example", async () => {
  const answer = { type: "Pro", title: "Pricing" };
  expect(
    JSON.parse((await extract({ type: "string", title: "string" }, PRICING, [JSON.stringify(answer)])).text),
  ).toEqual(answer);
});

test.each([
  `Here you go [1]:\n${JSON_TEXT}\nAnything {else}?`,
  `\`\`\`json\n${JSON_TEXT}\n\`\`\``,
  `<think>{"plans":[]}</think>${JSON_TEXT}`,
])("the JSON is found in %j", async (answer) => {
  expect([JSON.parse((await extract(EXAMPLE, PRICING, [answer])).text), pilot.models.requests.length]).toEqual([
    PLANS,
    1,
  ]);
});

test.each([
  ["is invalid", '{"plans": [{"name": "Pro", "price": "a lot"}]}', /"\/plans\/0\/price" must be number/],
  ["has a made-up number", '{"plans": [{"name": "Pro", "price": 49}]}', /is 49, which the page does not say/],
  [
    "has a made-up name",
    '{"plans": [{"name": "Enterprise", "price": 0}]}',
    /"Enterprise", which the page does not say/,
  ],
  ["breaks off", JSON_TEXT.slice(0, -20), /holds no valid JSON/],
])("an answer that twice %s is an error", async (_, answer, message) => {
  const { text, isError } = await extract(EXAMPLE, PRICING, () => answer);
  expect([text, isError, pilot.models.requests.length]).toEqual([expect.stringMatching(message), true, 2]);
});

test("what the page lacks is an error", async () => {
  const { text } = await extract({ phone: "string" }, PRICING, ['{"not_found": "a phone number"}']);
  expect(text).toMatch(/^error: The page does not give.*a phone number/);
});

test.each([["name, price"], ['{"type": "object", "properties": {"a": {"type": "text"}}}']])(
  "the schema %s is refused first",
  async (schema) => {
    const { status, stderr } = await pilot.user.cli(["extract", schema, "--url", pilot.site.page(PRICING)]);
    expect([status, stderr, pilot.site.requests]).toEqual([2, expect.stringMatching(/^error: schema is no/), []]);
  },
);

test("a goal is pursued first, and one that fails gives no data", async () => {
  const page = `<a href="${pilot.site.page(PRICING)}">Plans</a>`;
  pilot.models.mind = following([["CLICK", "Plans"]], "Basic");
  expect(JSON.parse((await extract(EXAMPLE, page, [JSON_TEXT], { goal: "Open the plans" })).text)).toEqual(PLANS);
  expect((await extract(EXAMPLE, "<p>Closed", [JSON_TEXT], { goal: "Open the plans" })).text).toMatch(
    /^error: .*\nstatus: blocked/,
  );
});

test("a consent wall is answered first; an error page or a challenge is not read", async () => {
  const wall = `<dialog id=wall><p>We use cookies.</p><button onclick="wall.close()">Reject all</button></dialog><script>wall.showModal()</script>`;
  expect(JSON.parse((await extract(EXAMPLE, PRICING + wall, [JSON_TEXT])).text)).toEqual(PLANS);
  expect((await pilot.call("extract", { schema: EXAMPLE, url: `${pilot.site.origin}/lost` })).text).toMatch(
    /^error: .*404/,
  );
  expect((await extract(EXAMPLE, "<label><input type=checkbox> I am human</label>", [])).text).toContain(
    "challenge: true",
  );
  expect(pilot.models.requests).toHaveLength(1);
});

describe("a long page", () => {
  const parts = Array.from({ length: 1500 }, (_, i) => ({ name: `Spare part ${i}`, price: 1000 + i }));
  const page = `<p>Seller: Acme</p>${parts.map(({ name, price }) => `<h3>${name}</h3><p>$${price}`).join("")}<p>Phone: 555 0100`;
  const SHAPE = { seller: "string", phone: "string", parts: [{ name: "string", price: 0 }] };
  /** Also gives the records at the seams, as a careless model would. */
  const careless = ({ page: { before = "", text, after = "" } }) => {
    const all = [before, text, after].join("\n");
    const found = [...all.matchAll(/# (Spare part \d+)\n\$(\d+)/g)].map(([, name, price]) => ({ name, price: +price }));
    const field = (name) => new RegExp(`${name}: (.*)`).exec(text)?.[1] ?? null;
    return JSON.stringify({ seller: field("Seller"), phone: field("Phone"), parts: found });
  };
  const saved = ({ text }) =>
    JSON.parse(readFileSync(JSON.parse(/saved whole to (".*")/.exec(text)?.[1] ?? text), "utf8"));

  test("is read in parts, with no record lost or doubled", async () => {
    expect(saved(await extract(SHAPE, page, careless))).toEqual({ seller: "Acme", phone: "555 0100", parts });
    expect(pilot.models.requests.length).toBeGreaterThan(2);
  });

  test("is read in smaller ones where the model cannot take or finish them", async () => {
    pilot.models.mostTokens = 4000;
    const reader = (input) =>
      input.page.text.length > 4000 ? { content: '{"parts": [', finish_reason: "length" } : careless(input);
    expect(saved(await extract(SHAPE, page, reader)).parts).toEqual(parts);
  });

  test("keeps records that are alike, and joins an inner list", async () => {
    const fares = ({ page: part }) => part.text.match(/2\.90/g).map(Number);
    const rides = `<h1>Rides</h1>${"<p>From the station to the harbour and back again, 2.90".repeat(600)}`;
    const reader = (input) =>
      JSON.stringify([{ name: (input.page.heading ?? input.page.text).slice(2, 7), fares: fares(input) }]);
    const { text } = await extract([{ name: "string", fares: [0] }], rides, reader);
    expect(JSON.parse(text)).toEqual([{ name: "Rides", fares: Array(600).fill(2.9) }]);
  });

  test("that holds only some of its rows gives no list", async () => {
    const grid = "<table aria-rowcount=500><tr><td>Pro<td>5</table>";
    expect((await extract(["string"], grid, ['["Pro"]'])).text).toMatch(/^error: A list might be incomplete/);
  });

  test("gives nothing if one part fails, or none has a field", async () => {
    const failing = (input) => (input.page.text.includes("part 700\n") ? "Sorry" : careless(input));
    expect((await extract(SHAPE, page, failing)).text).toMatch(/^error: .*holds no valid JSON/);
    expect((await extract({ ...SHAPE, fax: "string" }, page, careless)).text).toMatch(
      /^error: .*required property 'fax'/,
    );
  });

  test("whose parts disagree has the model choose", async () => {
    const reader = ({ page: part, conflicts }) =>
      JSON.stringify(
        conflicts ? { "/dearest": conflicts[0].values.length } : { dearest: +part.text.match(/(?<=\$)\d+/g).at(-1) },
      );
    expect(JSON.parse((await extract({ dearest: 0 }, page, reader)).text)).toEqual({ dearest: 2499 });
  });
});
