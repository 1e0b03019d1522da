import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, test } from "vitest";
import type { Chord } from "../../src/core/keys.ts";
import { leavesWindow } from "../../src/engine/desktop-policy.ts";
import { findApplication, installedApplications } from "../../src/surfaces/desktop/applications.ts";
import { placeTree } from "../../src/surfaces/desktop/helper/placing.ts";
import type { NativeWindow, TreeNode } from "../../src/surfaces/desktop/helper/platform.ts";

type Box = [x: number, y: number, width: number, height: number];

const box = ([x, y, width, height]: Box) => ({ x, y, width, height });
const node = (role: string, bounds: Box, children: TreeNode[] = []): TreeNode => ({
  key: role,
  role,
  name: "",
  states: [],
  bounds: box(bounds),
  children,
});

test.each<[string, Box, Box, Box, Box]>([
  ["true screen places stay", [300, 200, 400, 300], [310, 220, 40, 20], [300, 200, 400, 300], [310, 220, 40, 20]],
  ["places from the corner move", [0, 0, 400, 300], [10, 20, 40, 20], [300, 200, 400, 300], [310, 220, 40, 20]],
  ["logical pixels at 175% grow", [100, 100, 400, 200], [120, 140, 40, 20], [175, 175, 700, 350], [210, 245, 70, 35]],
  ["a monitor on the left", [0, 0, 400, 300], [10, 20, 40, 20], [-1500, -90, 400, 300], [-1490, -70, 40, 20]],
  ["a second monitor at 200%", [2000, 50, 400, 300], [2010, 70, 40, 20], [2080, 100, 800, 600], [2100, 140, 80, 40]],
])("bounds become physical pixels of the screen: %s", (_case, said, control, real, expected) => {
  const root = node("window", said, [node("button", control)]);
  const window: NativeWindow = { id: "1", title: "Notes", app: "notes", kind: "main", bounds: box(real) };
  expect(placeTree(root, window).children[0]?.bounds).toEqual(box(expected));
});

test.each<[NodeJS.Platform, Chord["modifiers"], string, boolean]>([
  ["linux", ["Control", "Alt"], "t", true],
  ["win32", ["Meta"], "r", true],
  ["darwin", ["Meta"], " ", true],
  ["darwin", ["Meta"], "s", false],
  ["linux", ["Alt"], "f", false],
])("on %s, %j with %j leaves the window: %s", (platform, modifiers, key, leaves) =>
  expect(leavesWindow({ modifiers, key }, platform)).toBe(leaves),
);

test("an application is found by name, translation or kind, and its command has no placeholders", () => {
  const data = mkdtempSync(path.join(tmpdir(), "handeye-test-"));
  mkdirSync(path.join(data, "applications"));
  const entry = (name: string, lines: string) =>
    writeFileSync(path.join(data, "applications", `${name}.desktop`), `[Desktop Entry]\nType=Application\n${lines}`);
  entry("quill", 'Name=Quill\nName[de]=Feder\nGenericName=Text Editor\nExec=cat "my notes" %U');
  entry("gone", "Name=Gone\nExec=no-such-program");
  entry("pager", "Name=Pager\nExec=cat\nTerminal=true");
  const installed = installedApplications("linux", {
    PATH: process.env.PATH,
    XDG_DATA_HOME: data,
    XDG_DATA_DIRS: data,
  });
  rmSync(data, { recursive: true });
  for (const name of ["quill", "Feder", "text editor"])
    expect(findApplication(name, installed).command).toEqual(["cat", "my notes"]);
  expect(() => findApplication("Gone", installed)).toThrow("No installed application");
  expect(() => findApplication("Pager", installed)).toThrow("runs in a terminal");
});
