/** Who is connected and at work, and the button that stops it. */

import type { Work } from "../../src/core/extension.ts";
import type { LineState } from "../messages.ts";
import { byId } from "./dom.ts";
import { on, state, tell } from "./hub.ts";

/** A double click on STOP must not switch agents on again. */
const REST_MS = 800;

export function adviceFor(line: LineState, port: number): string {
  return {
    connected: "",
    dialing: "Connecting…",
    unpaired: "This copy is not paired. In a terminal, run “handeye pair”, and paste the code into Settings.",
    no_hub: `Handeye is not running on port ${port}. An agent starts it by itself. To use this panel alone, run “handeye start” in a terminal. Its HANDEYE_PORT must be this port.`,
    stranger: `Another program uses port ${port}. Set HANDEYE_PORT to a free one in Handeye's .env, and run “handeye setup”.`,
    mismatch: `The program on port ${port} has another secret. Run “handeye pair”, and paste the code into Settings.`,
    outdated: "Handeye and this extension are of different versions. Run “handeye setup”, and reload the extension.",
  }[line];
}

export function showStrip(): void {
  const running = new Map<string, Work>();
  let last: Work | undefined;
  let stoppedAt = Number.NEGATIVE_INFINITY;

  const draw = (): void => {
    const { line, label, port, isOn } = state;
    const doing = [...running.values()].map(({ client, tool }) => `${client} is running ${tool}`).join(", ");
    const idle = line !== "connected" ? "Not connected" : last ? `Idle. Last in control: ${last.client}` : "Idle";
    byId("label").textContent = label ?? "Handeye";
    byId("doing").textContent = isOn ? doing || idle : "Agents are stopped";
    byId("dot").className = !isOn ? "off" : label ? "on" : "";
    Object.assign(byId("stop"), { textContent: isOn ? "STOP" : "Switch on", className: isOn ? "" : "off" });
    Object.assign(byId("notice"), { textContent: adviceFor(line, port), hidden: line === "connected" });
  };
  on("state", () => {
    if (state.line !== "connected") running.clear();
    draw();
  });
  on("work", ({ work }) => {
    last = work;
    if (work.state === "running") running.set(work.id, work);
    else running.delete(work.id);
    draw();
  });
  byId("stop").onclick = ({ timeStamp }) => {
    if (state.isOn) stoppedAt = timeStamp;
    if (state.isOn || timeStamp - stoppedAt > REST_MS) tell({ type: "switch", isOn: !state.isOn });
  };
}
