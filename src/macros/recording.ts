/** Writes what a client has done as a script. */

import path from "node:path";
import type { Point } from "../core/geometry.ts";
import type { JsonObject } from "../core/json.ts";
import type { Redactor } from "../core/redaction.ts";
import { type Step, valuesOf } from "../core/step.ts";
import { HIDDEN, isCredentialName, quote, toJsonLine, withoutPasswordParameters } from "../core/text.ts";
import { isPixelKey } from "../engine/pixel-layer.ts";
import type { Aimed, TraceEntry } from "../engine/trace.ts";
import { descriptionOf } from "./naming.ts";

const OPTIONAL_WAIT_S = 2;

/** Single quotes spare a description its backslashes. */
const literal = (text: string): string =>
  text.includes('"')
    ? `'${quote(text)
        .slice(1, -1)
        .replace(/\\(.)|'/g, (all, char) => (char === '"' ? char : char ? all : "\\'"))}'`
    : quote(text);

class Recording {
  readonly lines: string[] = [];
  readonly notes = new Set<string>();
  /** The variable that holds each tab, and where its line stands. */
  private readonly tabs = new Map<string, { name: string; at: number }>();
  /** The same for each downloaded file, by its path. */
  private readonly downloads = new Map<string, { name: string; at: number }>();
  private readonly named = new Set<string>();
  /** The fields that have had one. */
  private readonly passwords: string[] = [];
  private targetId?: string;

  constructor(private readonly redactor: Redactor) {}

  add(entry: TraceEntry): void {
    const { step, launched, awaited, targetId } = entry;
    const isNewTab = entry.identity.kind === "tab" && !this.tabs.has(targetId);
    if (launched !== undefined) this.lines.push(`uiv.launch(${this.text(launched)});`);
    else if (isNewTab) this.openTab(entry);
    else if (targetId !== this.targetId) this.turnTo(entry);
    // After a new window a script must say where it goes on, also if that is the old one.
    this.targetId = entry.hasOpenedWindow ? undefined : targetId;
    if (awaited) this.lines.push(`uiv.waitFor(${this.object(awaited)});`);
    if (step && !(isNewTab && step.do === "goto")) this.addStep(entry, step);
    if (entry.downloaded)
      this.downloads.set(entry.downloaded, { name: `file${this.downloads.size + 1}`, at: this.lines.length - 1 });
    if (step?.expect && step.do !== "call") this.lines.push(`uiv.waitFor(${this.object({ text: step.expect })});`);
  }

  private text(text: string): string {
    return literal(this.redactor.inText(text));
  }

  /** Next time the download gets another name, and its recorded path would open the old file. */
  private fileOrText(text: string): string {
    const [, download] = [...this.downloads].find(([file]) => file === text || path.basename(file) === text) ?? [];
    if (!download) return this.text(text);
    const { name, at } = download;
    if (!this.named.has(name)) this.lines[at] = `const ${name} = uiv.download(() => { ${this.lines[at]} });`;
    this.named.add(name);
    return this.downloads.has(text) ? `uiv.files.path(${name})` : name;
  }

  private object(fields: Record<string, unknown>, code: Record<string, string | undefined> = {}): string {
    const shown = Object.entries(fields).flatMap(([name, value]) => {
      const written =
        code[name] ??
        (value === undefined
          ? undefined
          : typeof value === "string"
            ? this.text(value)
            : this.redactor.inLines(toJsonLine(value)));
      return written === undefined ? [] : `${name}: ${written}`;
    });
    return `{ ${shown.join(", ")} }`;
  }

  private address(url: string): string {
    const shown = withoutPasswordParameters(url);
    if (shown !== url)
      this.notes.add(`an address held a password or token, which ${HIDDEN} stands for; take it from uiv.args`);
    return this.text(shown);
  }

  private openTab({ targetId, identity, step }: TraceEntry): void {
    const url = this.address(step?.do === "goto" ? (step.text as string) : (identity.url ?? ""));
    const isPopup = this.tabs.size > 0 && step?.do !== "goto";
    this.lines.push(
      isPopup ? "uiv.tabs.select({ newest: true });" : `uiv.${this.tabs.size > 0 ? "tabs.open" : "goto"}(${url});`,
    );
    this.tabs.set(targetId, { name: `tab${this.tabs.size + 1}`, at: this.lines.length - 1 });
  }

  private turnTo({ targetId, identity }: TraceEntry): void {
    const tab = this.tabs.get(targetId);
    if (!tab) {
      this.lines.push(`uiv.use(${this.text(`${identity.kind} ${quote(identity.title)}`)});`);
      return;
    }
    if (!this.named.has(targetId))
      this.lines[tab.at] += `\nconst ${tab.name} = uiv.tabs.list().find((tab) => tab.current);`;
    this.named.add(targetId);
    this.lines.push(`uiv.tabs.select(${tab.name});`);
  }

  /** Code for a locator, or for the finder of what is known only by its pixels. */
  private element(aimed: Aimed, said: string | undefined): { code: string; isMatch: boolean } {
    const description = this.text(descriptionOf(aimed, said));
    if (aimed.isAmbiguous) this.notes.add(`${description} fits several, so it will fail; put a selector in its place`);
    if (!isPixelKey(aimed.key)) return { code: description, isMatch: false };
    const finder = aimed.role === "text" ? "ocr.findText" : aimed.name.startsWith("#") ? "findColor" : "findImage";
    return { code: `uiv.${finder}(${this.text(aimed.name)})`, isMatch: true };
  }

  private point({ x, y }: Point): string {
    this.notes.add(
      "a step goes by coordinates, which a new layout breaks; use uiv.findImage or uiv.ocr.findText there",
    );
    return `${Math.round(x)}, ${Math.round(y)}`;
  }

  private typed({ text }: Step, field = ""): string {
    // A key counts only where the script spells it out, and this was typed as text.
    if (text !== undefined) return this.fileOrText(text).replace(/\$\{(?=KEY_)/g, "$\\u007b");
    if (!this.passwords.includes(field)) this.passwords.push(field);
    const name = `PASSWORD${this.passwords.indexOf(field) > 0 ? `_${this.passwords.indexOf(field) + 1}` : ""}`;
    this.notes.add(
      `a password was typed, which {{${name}}} stands for; the user stores it with: handeye secret set ${name} --host HOST`,
    );
    return this.text(`{{${name}}}`);
  }

  private arguments(args: JsonObject): string {
    const hide = (key: string, value: unknown): unknown => {
      if (!isCredentialName(key) || typeof value !== "string") return value;
      this.notes.add(`an action was given a password or token, which ${HIDDEN} stands for; take it from uiv.args`);
      return HIDDEN;
    };
    return toJsonLine(this.redactor.inJson(JSON.parse(JSON.stringify(args, hide))));
  }

  private addStep(entry: TraceEntry, step: Step): void {
    const on = entry.on && this.element(entry.on, step.on);
    if (entry.isIdle && entry.isOptional) return;
    if (!entry.isOptional || !on) {
      // What showed no effect may still have had one, such as setting a flag.
      const remark = entry.isIdle ? " // showed no effect" : "";
      this.lines.push(...this.callsFor(entry, step, on).map((call) => `${call};${remark}`));
      return;
    }
    const [call] = this.callsFor(entry, step, on);
    this.lines.push(`if (uiv.$(${on.code}, { required: false, timeout: ${OPTIONAL_WAIT_S} })) ${call};`);
  }

  private callsFor(
    { identity, to, points = [], action }: TraceEntry,
    step: Step,
    on?: { code: string; isMatch: boolean },
  ): string[] {
    const device = identity.kind === "window" ? "uiv.desktop" : "uiv.browser";
    const place = on?.code ?? (points[0] && this.point(points[0]));
    switch (step.do) {
      case "goto":
        return [`uiv.goto(${this.address(step.text as string)})`];
      case "call": {
        const args = this.arguments(action?.args ?? {});
        // Its `expect` may have been met by the result, which no screen shows.
        const fields = { do: "call", on: action?.name, args, confirm: step.confirm, expect: step.expect };
        if (step.expect) return [`uiv.act(${this.object(fields, { args })})`];
        const rest = step.confirm ? [args, "{ confirm: true }"] : args === "{}" ? [] : [args];
        return [`uiv.call(${[this.text(action?.name ?? ""), ...rest].join(", ")})`];
      }
      case "click":
        return [`${on && !on.isMatch ? "uiv.page" : device}.click(${place})`];
      case "double_click":
        return [`${device}.click(${place}, { clickCount: 2 })`];
      case "right_click":
        return [`${device}.click(${place}, { button: "right" })`];
      case "hover":
        return [`${device}.move(${place})`];
      case "check":
      case "uncheck":
        return [`uiv.page.${step.do}(${place})`];
      case "type":
        return [on ? `uiv.page.fill(${place}, ${this.typed(step, on.code)})` : `${device}.type(${this.typed(step)})`];
      case "select": {
        const options = valuesOf(step).map((option) =>
          this.text(/^(label|value|index)=/.test(option) ? `label=${option}` : option),
        );
        return [`uiv.page.selectOption(${place}, ${options.length === 1 ? options[0] : `[${options.join(", ")}]`})`];
      }
    }
    if (step.do === "upload") {
      const values = `[${valuesOf(step)
        .map((file) => this.fileOrText(file))
        .join(", ")}]`;
      return [`uiv.act(${this.object({ do: step.do, on: undefined, values }, { on: `uiv.$(${on?.code})`, values })})`];
    }
    if (step.do === "press" && !on) return [`${device}.press(${this.text(step.text as string)})`];
    const end = to && this.element(to, step.to);
    if (step.do === "drag" && points.length > 0)
      return [`${device}.down(${place})`, `${device}.up(${end?.code ?? this.point(points.at(-1) as Point)})`];
    const asMatch = (named?: { code: string; isMatch: boolean }): string | undefined =>
      named && (named.isMatch ? named.code : `uiv.$(${named.code})`);
    const fields = { do: step.do, on: undefined, to: undefined, text: step.text, values: step.values };
    return [`uiv.act(${this.object(fields, { on: asMatch(on), to: asMatch(end) })})`];
  }
}

export function scriptOf(entries: TraceEntry[], redactor: Redactor): { script: string; notes: string[] } {
  const recording = new Recording(redactor);
  for (const entry of entries) recording.add(entry);
  if (new Set(entries.map(({ identity }) => identity.kind)).size > 1)
    recording.notes.add(
      `text is recorded as it was given; to carry a value across anew, read it, as in uiv.$('textbox "Total"').value`,
    );
  return { script: `${recording.lines.join("\n")}\n`, notes: [...recording.notes] };
}
