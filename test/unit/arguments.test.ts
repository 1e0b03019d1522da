import { expect, test } from "vitest";
import type { UiNode } from "../../src/core/node.ts";
import { agreesWith } from "../../src/engine/description.ts";
import { nearMissInEnvironment, nearMissInFile } from "../../src/hub/near-misses.ts";
import { act } from "../../src/tools/act.ts";
import { parseArguments } from "../../src/tools/schema.ts";
import { wait } from "../../src/tools/wait.ts";

const BLANKS = { on: "", text: "", values: [], to: "", args: "", confirm: false, expect: "", x: false };

test.each([
  [{ do: "click", on: "Save" }, {}],
  [{ do: "type", on: "Name" }, { text: "" }],
  [{ do: "select", on: "Size", text: "Large" }, {}],
  [{ do: "select", on: "Size", values: ["Large"] }, {}],
  [{ do: "upload", on: "Photo", text: "me.png" }, {}],
  [{ do: "scroll", x: 0, y: 0, text: "down" }, {}],
])("blank arguments beside %j are dropped, unless they are real values", (step, kept) => {
  const parsed = parseArguments(act, { steps: [{ ...BLANKS, ...step }], look: "", target: "" });
  expect(parsed).toEqual({ steps: [{ ...step, ...kept }] });
});

test("a list can still be cleared, a zero is kept, and a required argument may not be blank", () => {
  const steps = [
    { do: "select", on: "Tags", values: [] },
    { do: "select", on: "Size", text: "" },
  ];
  expect(parseArguments(act, { steps })).toEqual({ steps });
  expect(parseArguments(wait, { until: "", run: "", timeout_ms: 0 })).toEqual({ timeout_ms: 0 });
  expect(() => parseArguments(act, { steps: [] })).toThrow("Wrong arguments for act: steps");
});

const DELETE: UiNode = { role: "button", name: "Delete order", item: { texts: ["Ann", "Delete order"], anchors: [] } };

test.each<[UiNode, string, boolean]>([
  [DELETE, 'button "Delete order" focused', true],
  [DELETE, '"delete"', true],
  [DELETE, "Delete order", true],
  [DELETE, "button", true],
  [DELETE, "the delete order button", true],
  [DELETE, 'button "Delete or…"', true],
  [DELETE, 'button "Delete order" in "Ann"', true],
  [DELETE, 'button "Delete order" in "Bob"', false],
  [DELETE, 'button "Keep"', false],
  [DELETE, "button Keep", false],
  [DELETE, "keep", false],
  [DELETE, 'checkbox "Delete order"', false],
  [{ role: "searchbox", name: "Find" }, 'textbox "Find" = "old"', true],
  [{ role: "textbox", name: "" }, 'textbox = "old" focused', true],
  [{ role: "checkbox", name: "", near: "Terms" }, 'checkbox near "Terms" checked', true],
  [{ role: "checkbox", name: "", near: "Terms" }, 'checkbox near "News"', false],
  [{ role: "row", name: "", cells: ["Ann", "12"] }, 'row "Ann" "12"', true],
])("%j agrees with %s: %s", (node, label, agrees) => {
  expect(agreesWith(node, label, (text) => text)).toBe(agrees);
});

const SETTINGS = ["HANDEYE_ALLOW_HOSTS", "HANDEYE_DESKTOP", "HANDEYE_PORT", "TEXT_MODEL", "TEXT_MODEL_BASE_URL"];

test.each([
  ["TEXT_MODEL_BASEURL", "TEXT_MODEL_BASE_URL"],
  ["TXT_MODEL_BASE_URL", "TEXT_MODEL_BASE_URL"],
  ["text_model", "TEXT_MODEL"],
  ["HANDEYE_TEXT_MODEL", undefined],
  ["TEXT_MODEL_URL", undefined],
  ["OPENAI_BASE_URL", "TEXT_MODEL_BASE_URL"],
  ["ALLOW_HOSTS", "HANDEYE_ALLOW_HOSTS"],
  ["ALLOWED_HOSTS", "HANDEYE_ALLOW_HOSTS"],
  ["DESKTOP", "HANDEYE_DESKTOP"],
])("%s in .env is a near miss of %s", (name, meant) => {
  expect(nearMissInFile(["TEXT_MODEL", name], SETTINGS)).toEqual({ name, meant });
});

test("other programs' variables are no near misses", () => {
  expect(nearMissInFile(["PORT", "DISPLAY", "OPENAI_API_KEY", "NOTE"], SETTINGS)).toBeUndefined();
  const foreign = ["ALLOWED_HOSTS", "TEXT_MODEL_ID", "VISION_ENDPOINT", "HANDEYE_DESKTOP_BACKEND"];
  expect(nearMissInEnvironment(foreign, SETTINGS, SETTINGS)).toBeUndefined();
});

test("a misspelt setting in the environment counts while the right one is unset", () => {
  expect(nearMissInEnvironment(["HANDEYE_ALLOWED_HOSTS"], SETTINGS, SETTINGS)?.meant).toBe("HANDEYE_ALLOW_HOSTS");
  expect(nearMissInEnvironment(["HANDEYE_ALLOWED_HOSTS"], SETTINGS, [])).toBeUndefined();
});
