/** What a debugger would do for us, and what the browser denies to input that a script makes. */

import { announce, answer, ask } from "../../../src/page/bridge.ts";
import { nodes, prototypeOf } from "../../../src/page/builtins/dom.ts";
import {
  arrays,
  bare,
  contained,
  defineProperty,
  each,
  get,
  getPrototypeOf,
  inherits,
  isArray,
  keys,
  map,
  newTable,
  nothing,
  strings,
  takeGetters,
  takeMethods,
  toJson,
  toText,
} from "../../../src/page/builtins/language.ts";
import { absoluteUrl } from "../../../src/page/builtins/urls.ts";
import { listenOnWindow, wrapMethod } from "../../../src/page/tracker/wrap.ts";
import "../questions.ts";
import { keepTimersRunning } from "../timers.ts";

const MOST_PARTS = 20;

const ELEMENT = prototypeOf("HTMLElement");
const LINK = prototypeOf("HTMLAnchorElement");
const INPUT = prototypeOf("HTMLInputElement");
const ERROR_EVENT = prototypeOf("ErrorEvent");
const REJECTION_EVENT = prototypeOf("PromiseRejectionEvent");
const PLAIN_OBJECT = getPrototypeOf({});
const { console } = globalThis;
const { userActivation } = globalThis.navigator;
const elements = takeMethods(ELEMENT, "getAttribute", "hasAttribute");
const links = takeGetters(LINK, "href", "target");
const inputs = takeGetters(INPUT, "type");
const activations = takeGetters(userActivation, "isActive");
const errors = takeGetters(ERROR_EVENT, "error", "filename", "lineno", "message");
const rejections = takeGetters(REJECTION_EVENT, "reason");

const textOf = (argument: unknown): string => (argument === undefined ? "" : toText(argument));

const alarms = newTable<() => void>();
let lastAlarm = 0;
keepTimersRunning(window, (ms, ring) => {
  if (ask("sleep", { id: ++lastAlarm, ms })) alarms[lastAlarm] = ring;
});
answer("woken", (id) => {
  const ring = alarms[id];
  delete alarms[id];
  ring?.();
});

each(["alert", "confirm", "prompt"], (type) =>
  wrapMethod(window, type, (proceed, args) => {
    const reply = ask("dialog", { type, message: textOf(args[0]), defaultPrompt: textOf(args[1]) });
    if (!reply) return proceed();
    return type === "alert" ? undefined : type === "confirm" ? reply.accept : reply.accept ? reply.promptText : null;
  }),
);

const openAside = contained((url: unknown) => {
  const given = textOf(url);
  const address = given && absoluteUrl(given);
  if (address && address !== "about:blank") ask("blockedWindow", address);
});

/** Without it a page would take the window for blocked, and go there itself as well. It may also say where only later. */
function standInWindow(): object {
  const place = { assign: openAside, replace: openAside };
  const standIn = { closed: false, close: nothing, focus: nothing, blur: nothing, postMessage: nothing };
  defineProperty(place, "href", bare({ set: openAside }));
  defineProperty(standIn, "location", bare({ get: () => place, set: openAside }));
  return standIn;
}

wrapMethod(window, "open", (proceed, args) => {
  const opened = proceed();
  if (opened || !ask("isAgentsDoing")) return opened;
  openAside(args[0]);
  const features = textOf(args[2]);
  return strings.includes(features, "noopener") || strings.includes(features, "noreferrer") ? null : standInWindow();
});

/** The click on a link that is in no document would reach no listener of ours. */
wrapMethod(ELEMENT, "click", (proceed, _args, link) => {
  const isLoose = inherits(link, LINK) && !nodes.isConnected(link) && !elements.hasAttribute(link, "download");
  return isLoose && links.target(link) === "_blank" && ask("isAgentsDoing") ? openAside(links.href(link)) : proceed();
});

wrapMethod(prototypeOf("HTMLFormElement"), "submit", (proceed, _args, form) =>
  ask("holdsForm", elements.getAttribute(form, "target") ?? "") ? undefined : proceed(),
);

/** The click on an input that is in no document would reach no listener of ours. */
each(["click", "showPicker"], (method) =>
  wrapMethod(method === "click" ? ELEMENT : INPUT, method, (proceed, _args, input) => {
    const isFileInput = inherits(input, INPUT) && inputs.type(input) === "file";
    if (isFileInput) announce("chooser", input);
    return isFileInput && method === "showPicker" && !activations.isActive(userActivation) ? undefined : proceed();
  }),
);

each(["focus", "blur"], (method) =>
  wrapMethod(ELEMENT, method, (proceed) => {
    proceed();
    ask("focusMoved");
  }),
);

function listed<Part>(parts: Part[], showPart: (part: Part) => string): string {
  const shown: string[] = [];
  for (let i = 0; i < parts.length && i < MOST_PARTS; i++) shown[i] = showPart(parts[i] as Part);
  return arrays.join(shown, ", ");
}

/** As a console shows it, one level deep. */
function show(value: unknown): string {
  const inside = (part: unknown): string => (typeof part === "string" ? toJson(part) : toText(part));
  try {
    if (isArray(value)) return `[${listed(value, inside)}]`;
    if (typeof value !== "object" || !value || getPrototypeOf(value) !== PLAIN_OBJECT) return toText(value);
    return `{${listed(keys(value), (name) => `${name}: ${inside(get(value, name))}`)}}`;
  } catch {
    return typeof value;
  }
}

each(["log", "debug", "info", "warn", "error"], (level) =>
  wrapMethod(console, level, (proceed, args) => {
    ask("logged", { level: level === "warn" ? "warning" : level, texts: map(args, show) });
    return proceed();
  }),
);
listenOnWindow(["error", "unhandledrejection"], (event) => {
  if (inherits(event, REJECTION_EVENT))
    ask("logged", { level: "Uncaught (in promise)", texts: [show(rejections.reason(event))] });
  else if (inherits(event, ERROR_EVENT))
    ask("logged", {
      level: "Uncaught",
      texts: [show(errors.error(event) ?? errors.message(event))],
      url: errors.filename(event),
      line: errors.lineno(event),
    });
});
