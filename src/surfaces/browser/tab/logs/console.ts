import type { Protocol } from "devtools-protocol";
import { BoundedLog, type ConsoleEntry } from "../../../../core/logs.ts";
import { shorten } from "../../../../core/text.ts";
import type { Session } from "../../cdp/connection.ts";
import { releaseLogged } from "../handles.ts";

type Level = ConsoleEntry["level"];

const TEXT_LIMIT = 2000;
const STACK_LINES = 4;
const LEVELS: Record<string, Level> = {
  verbose: "debug",
  debug: "debug",
  info: "info",
  warning: "warning",
  error: "error",
  assert: "error",
};

function showPreview({ subtype, description, properties, overflow }: Protocol.Runtime.ObjectPreview): string {
  const isList = subtype === "array" || subtype === "typedarray";
  if (subtype && !isList) return description ?? subtype;
  const parts = properties.map(({ name, type, value, valuePreview }) => {
    const shown = valuePreview ? showPreview(valuePreview) : type === "string" ? JSON.stringify(value) : value || type;
    return isList ? shown : `${name}: ${shown}`;
  });
  const inside = [...parts, ...(overflow ? ["…"] : [])].join(", ");
  return isList ? `[${inside}]` : `{${inside}}`;
}

function showValue(object: Protocol.Runtime.RemoteObject): string {
  const { subtype, description, preview } = object;
  if (subtype === "error" && description) return description.split("\n", STACK_LINES).join("\n");
  return preview ? showPreview(preview) : (description ?? String(object.value));
}

/** Applies `%s` and its like, as the browser's own console does. */
function showArguments(args: Protocol.Runtime.RemoteObject[]): string {
  const [first = "", ...rest] = args.map(showValue);
  const fill = (specifier: string): string => {
    const value = rest.shift();
    return value === undefined ? specifier : specifier === "%c" ? "" : value;
  };
  const head = args[0]?.type === "string" ? first.replace(/%[sdifoOc]/g, fill) : first;
  return [head, ...rest].join(" ");
}

function sourceOf(place: { url?: string; lineNumber?: number } | undefined): string | undefined {
  if (!place?.url) return undefined;
  return place.lineNumber === undefined ? place.url : `${place.url}:${place.lineNumber + 1}`;
}

/** What the pages of a tab and the browser have written to its console. */
export class ConsoleLog extends BoundedLog<ConsoleEntry> {
  constructor(
    private readonly currentPage: () => string,
    private readonly onUncaught: (text: string, source: string | undefined) => void,
  ) {
    super();
  }

  follow(session: Session): Promise<unknown> {
    releaseLogged(session);
    session.on("Runtime.consoleAPICalled", ({ type, args, stackTrace }) => {
      if (type === "endGroup" || type === "clear") return;
      this.write(LEVELS[type] ?? "log", showArguments(args), sourceOf(stackTrace?.callFrames[0]));
    });
    session.on("Runtime.exceptionThrown", ({ exceptionDetails: details }) => {
      const thrown = details.exception ? showValue(details.exception) : "";
      const text =
        `${/^Uncaught( \(in promise\))?/.exec(thrown ? details.text : "")?.[0] ?? details.text} ${thrown}`.trim();
      const source = sourceOf(details.stackTrace?.callFrames.find(({ url }) => url) ?? details);
      this.write("error", text, source);
      this.onUncaught(shorten(text, TEXT_LIMIT), source);
    });
    session.on("Log.entryAdded", ({ entry }) => this.write(LEVELS[entry.level] ?? "log", entry.text, sourceOf(entry)));
    return session.send("Log.enable");
  }

  protected override isPrecious({ level }: ConsoleEntry): boolean {
    return level === "error";
  }

  private write(level: Level, whole: string, source: string | undefined): void {
    const entry = {
      level,
      text: shorten(whole, TEXT_LIMIT),
      source: source && shorten(source, TEXT_LIMIT),
      page: this.currentPage(),
    };
    const last = this.entries.at(-1);
    const isRepeat = last && (["level", "text", "source", "page"] as const).every((key) => last[key] === entry[key]);
    if (isRepeat) last.count++;
    else this.add({ ...entry, count: 1 });
  }
}
