import { messageOf } from "../../src/core/errors.ts";
import { pairingOfCode } from "../../src/core/extension.ts";
import { byId, onSubmit, say } from "./dom.ts";
import { call, on, state, tell } from "./hub.ts";
import { adviceFor } from "./strip.ts";

const toggle = byId<HTMLInputElement>("switch");
const port = byId<HTMLInputElement>("port");
const code = byId<HTMLInputElement>("code");
const result = byId("test-result");
const report = byId("report");

async function testConnection(): Promise<void> {
  if (state.line !== "connected") {
    tell({ type: "dial" });
    return say(result, adviceFor(state.line, state.port), "bad");
  }
  const started = performance.now();
  await call("status").then(
    ({ version }) =>
      say(result, `Handeye ${version} answered in ${Math.ceil(performance.now() - started)} ms.`, "good"),
    (error) => say(result, messageOf(error), "bad"),
  );
}

function pair(): void {
  const pairing = pairingOfCode(code.value);
  say(result, pairing ? "" : "That is no pairing code. Run “handeye pair”, and paste all of it.", "bad");
  if (!pairing) return;
  tell({ type: "pair", ...pairing });
  code.value = "";
}

async function selftest(): Promise<void> {
  say(report, "Running…");
  const facts = `Extension ${chrome.runtime.getManifest().version} in ${navigator.userAgent}`;
  say(report, `${await call("selftest").catch(messageOf)}\n${facts}`);
  Object.assign(byId("copy"), { disabled: false, textContent: "Copy report" });
}

export function showSettings(): void {
  on("state", () => {
    toggle.checked = state.isOn;
    if (state.line !== "connected" && result.className === "good") say(result, "");
    port.defaultValue = String(state.port);
    if (document.activeElement !== port) port.value = port.defaultValue;
    const names = state.labels.map((label) => (label === state.label ? `${label} (this one)` : label));
    byId("browsers").textContent = names.length > 0 ? `Connected: ${names.join(", ")}` : "";
  });
  toggle.onchange = () => tell({ type: "switch", isOn: toggle.checked });
  onSubmit("port-form", () => tell({ type: "pair", port: port.valueAsNumber }));
  onSubmit("pair-form", pair);
  byId("test").onclick = testConnection;
  byId("selftest").onclick = selftest;
  byId("copy").onclick = async () => {
    await navigator.clipboard.writeText(report.textContent ?? "");
    byId("copy").textContent = "Copied";
  };
}
