// Reads one window with cua-driver, in this process, for each line of input, and prints the time.
import { createInterface } from "node:readline";
import { CuaDriver, GetWindowStateInput, ListWindowsInput } from "@trycua/cua-driver";

const driver = CuaDriver.create(undefined);
for await (const line of createInterface({ input: process.stdin })) {
  const pid = Number(line);
  const { windows } = await driver.listWindows(ListWindowsInput.new({ pid, onScreenOnly: true }));
  const request = GetWindowStateInput.new({ pid, windowId: windows[0].windowId, includeScreenshot: false });
  const start = performance.now();
  const { elementCount, degradedReason } = await driver.getWindowState(request);
  if (!elementCount) throw new Error(`cua-driver found no elements: ${degradedReason}`);
  console.log(JSON.stringify({ ms: performance.now() - start }));
}
