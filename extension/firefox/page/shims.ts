/** What a debugger would do for us, and what the browser denies to input that a script makes. */

import { announce, answer, ask } from "../../../src/page/bridge.ts";
import { listenOnWindow, wrapMethod } from "../../../src/page/tracker/wrap.ts";
import "../questions.ts";
import { keepTimersRunning } from "../timers.ts";

const MOST_PARTS = 20;

const alarms = new Map<number, () => void>();
let lastAlarm = 0;
keepTimersRunning(window, (ms, ring) => {
  if (ask("sleep", { id: ++lastAlarm, ms })) alarms.set(lastAlarm, ring);
});
answer("woken", (id) => {
  const ring = alarms.get(id);
  alarms.delete(id);
  ring?.();
});

for (const type of ["alert", "confirm", "prompt"])
  wrapMethod(window, type, (proceed, [message = "", given = ""]) => {
    const reply = ask("dialog", { type, message: String(message), defaultPrompt: String(given) });
    if (!reply) return proceed();
    return type === "alert" ? undefined : type === "confirm" ? reply.accept : reply.accept ? reply.promptText : null;
  });

function openAside(url: unknown): void {
  const address = String(url) && URL.parse(String(url), document.baseURI)?.href;
  if (address && address !== "about:blank") ask("blockedWindow", address);
}

/** Without it a page would take the window for blocked, and go there itself as well. It may also say where only later. */
function standInWindow(): object {
  const nothing = (): void => {};
  const place = Object.defineProperty({ assign: openAside, replace: openAside }, "href", { set: openAside });
  const standIn = { closed: false, close: nothing, focus: nothing, blur: nothing, postMessage: nothing };
  return Object.defineProperty(standIn, "location", { get: () => place, set: openAside });
}

wrapMethod(window, "open", (proceed, [url = "", , features = ""]) => {
  const opened = proceed();
  if (opened || !ask("isAgentsDoing")) return opened;
  openAside(url);
  return /noopener|noreferrer/.test(String(features)) ? null : standInWindow();
});

/** The click on a link that is in no document would reach no listener of ours. */
wrapMethod<HTMLElement>(HTMLElement.prototype, "click", (proceed, _args, link) => {
  const isLoose = link instanceof HTMLAnchorElement && !link.isConnected && !link.hasAttribute("download");
  return isLoose && link.target === "_blank" && ask("isAgentsDoing") ? openAside(link.href) : proceed();
});

wrapMethod<HTMLFormElement>(HTMLFormElement.prototype, "submit", (proceed, _args, form) =>
  ask("holdsForm", form.getAttribute("target") ?? "") ? undefined : proceed(),
);

/** The click on an input that is in no document would reach no listener of ours. */
for (const method of ["click", "showPicker"])
  wrapMethod<HTMLElement>(
    method === "click" ? HTMLElement.prototype : HTMLInputElement.prototype,
    method,
    (proceed, _args, input) => {
      const isFileInput = input instanceof HTMLInputElement && input.type === "file";
      if (isFileInput) announce("chooser", input);
      return isFileInput && method === "showPicker" && !navigator.userActivation.isActive ? undefined : proceed();
    },
  );

for (const method of ["focus", "blur"])
  wrapMethod(HTMLElement.prototype, method, (proceed) => {
    proceed();
    ask("focusMoved");
  });

/** As a console shows it, one level deep. */
function show(value: unknown): string {
  const inside = (part: unknown): string => (typeof part === "string" ? JSON.stringify(part) : String(part));
  try {
    if (Array.isArray(value)) return `[${value.slice(0, MOST_PARTS).map(inside).join(", ")}]`;
    if ((value as object | null)?.constructor !== Object) return String(value);
    const parts = Object.entries(value as object).slice(0, MOST_PARTS);
    return `{${parts.map(([name, part]) => `${name}: ${inside(part)}`).join(", ")}}`;
  } catch {
    return typeof value;
  }
}

for (const level of ["log", "debug", "info", "warn", "error"])
  wrapMethod(console, level, (proceed, args) => {
    ask("logged", { level: level === "warn" ? "warning" : level, texts: args.map((each) => show(each)) });
    return proceed();
  });
listenOnWindow(["error", "unhandledrejection"], (event) => {
  if (event instanceof PromiseRejectionEvent)
    ask("logged", { level: "Uncaught (in promise)", texts: [show(event.reason)] });
  else if (event instanceof ErrorEvent)
    ask("logged", {
      level: "Uncaught",
      texts: [show(event.error ?? event.message)],
      url: event.filename,
      line: event.lineno,
    });
});
