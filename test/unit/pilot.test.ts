import { expect, test } from "vitest";
import { jsonIn } from "../../src/models/json.ts";
import { withoutClocks } from "../../src/pilot/clocks.ts";
import { inventionsIn } from "../../src/pilot/extract/grounding.ts";
import { hasGoneStale } from "../../src/pilot/memory/shelf-life.ts";

const NOW = new Date(2031, 4, 2, 14, 30, 5);

test.each([
  [["14:30:05"], ["(clock)"]],
  [
    ["It is 2:29 PM", "Train at 15:10"],
    ["It is (clock)", "Train at 15:10"],
  ],
  [["Ends in 00:12:31"], ["Ends in (clock)"]],
  [
    ["Ann 01:02:03", "Bob 01:04:05"],
    ["Ann 01:02:03", "Bob 01:04:05"],
  ],
  [
    ["A, 3 min ago", "B, 9 min ago"],
    ["A, 3 min ago", "B, 9 min ago"],
  ],
  [["$14.30 on 2031-05-02"], ["$14.30 on 2031-05-02"]],
])("the clocks in %j", (lines, masked) => {
  expect(withoutClocks(lines, NOW)).toEqual(masked);
});

test.each([
  [{ name: "Add", context: "Kettle $10" }, "Buy the cheapest", false],
  [{ name: "Samstag, 3. Mai" }, "Buche für morgen", true],
  [{ name: "Next month" }, "Book for tomorrow", true],
  [{ name: "Day", option: "2" }, "2 seats for tomorrow", true],
  [{ name: "Day", option: "14 March" }, "Book 14 March", false],
  [{ name: "Book", context: "09:30 to Bern" }, "Book the next train", true],
  [{ name: "Book", context: "09:30 to Bern" }, "Book the 09:30 train", false],
])("%j for the goal %j is stale a day later: %s", (step, goal, isStale) => {
  expect(hasGoneStale({ ...step, operation: "CLICK", screen: "", day: "Friday" }, goal, "Saturday")).toBe(isStale);
});

test.each([
  ["CHF 1'299.50", 1299.5, true],
  ["1 299,50 €", 1299.5, true],
  ["1.2k stars", 1200, true],
  ["15% off", 0.15, true],
  ["$49 a month", 490, false],
  ["$49.99", 49, false],
  ["Ask us", 0, false],
  ["3 May 2031", "2031-05-03", true],
  ["Ask us", "2031-05-03", false],
  ["Call (555) 010-0100", "5550100100", true],
  ["Write to ann@example.com", "bob@example.com", false],
  ["Ask us", "N/A", false],
  ["To be announced. 5 speakers, 11 rooms", "2031-11-05", false],
  ["20 €", "JPY", false],
  ["20 €", "EUR", true],
  ["For info visit acme.com", "info@acme.com", false],
  ["16GB", "GB", true],
  ["$.99", 0.99, true],
])("%j gives %j: %s", (text, value, isGiven) => {
  expect(inventionsIn({ value }, text, {}, true).length === 0).toBe(isGiven);
});

test("no piece of broken JSON passes for the whole", () => {
  expect(jsonIn('{"plans": [{"name": "Pro"}, {"name": "Ba')).toBeUndefined();
});
