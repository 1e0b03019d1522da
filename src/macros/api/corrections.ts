/** What to write in place of a name that does not exist. */

import { quote } from "../../core/text.ts";

const RIGHT_CALLS: [RegExp, string][] = [
  [/^match\./, "a match is only a copy; use uiv.page.click(match) or uiv.page.fill(match, text)"],
  [/^run$/, "classic table commands are left out; use the uiv.* call for it, or uiv.act([{do: ...}])"],
  [/^require\w*Version$/, "Handeye has no version guard; remove the line"],
  [
    /(^|\.)(findText|findTexts|textSearch)$/,
    "use uiv.ocr.findText or uiv.ocr.findTexts for pixels, or uiv.getByText for a page's text",
  ],
  [/^imageSearch$/, "use uiv.findImages"],
  [
    /(^|\.)(elementSearch|querySelector(All)?|locator|waitForSelector|waitForElement\w*|find)$/,
    "use uiv.$ or uiv.$$, which wait",
  ],
  [/(^|\.)(refresh|reload)$/, 'use uiv.act([{do: "reload"}])'],
  [/(^|\.)(back|goBack|forward|goForward)$/, 'use uiv.act([{do: "back"}]) or uiv.act([{do: "forward"}])'],
  [/(^|\.)(runMacro|include)$/, "use uiv.app.run(name, args), or the comment // @include name"],
  [/^text\.exists$/, "use uiv.files.exists(name) or uiv.csv.exists(name)"],
  [
    /(^|\.)(executeScript|exec|evaluate|url|title)$/,
    "use uiv.evaluate(code), as in uiv.evaluate('return location.href')",
  ],
  [/^(click|move|hover)$/, "use uiv.page.click, uiv.browser.click or uiv.desktop.click, and their move"],
  [
    /^(type|fill|press|sendKeys)$/,
    "use uiv.page.fill(locator, text), uiv.browser.type(text) or uiv.browser.press(key)",
  ],
  [/(^|\.)(dblclick|doubleClick)$/, "use uiv.browser.click(target, {clickCount: 2})"],
  [/(^|\.)(wait|pause|delay|waitForTimeout)$/, "use uiv.waitFor({text}) or uiv.sleep(ms)"],
  [/(^|\.)(screenshot|captureScreenshot)$/, "use uiv.shot.viewport(name)"],
  [/(^|\.)(navigate|visit)$/, "use uiv.goto(url)"],
  [
    /(^|\.)(upload|setInputFiles|drag\w*|scroll\w*)$/,
    'use uiv.act, as in uiv.act([{do: "upload", on: "Photo", text: "me.png"}])',
  ],
];

export function correctionFor(name: string, known: string[]): string {
  const last = (call: string): string => call.split(".").at(-1)?.toLowerCase() as string;
  const group = name.slice(0, name.lastIndexOf(".") + 1);
  const alike = known.filter((call) => last(call) === last(name));
  const near = alike.length > 0 ? alike : group ? known.filter((call) => call.startsWith(group)) : [];
  const advice =
    RIGHT_CALLS.find(([pattern]) => pattern.test(name))?.[1] ??
    (near.length > 0
      ? `there ${near.length > 1 ? "are" : "is"} ${near.map((call) => `uiv.${call}`).join(", ")}`
      : "macros with guide lists the calls");
  return `${/^[\w$.]{1,80}$/.test(name) ? `${name.startsWith("match.") ? "" : "uiv."}${name}` : quote(name, 80)} does not exist; ${advice}`;
}

const MISSING_GLOBALS: [RegExp, string][] = [
  [
    /^(document|window|location|localStorage|sessionStorage|navigator|alert|\$)$/,
    "a script runs outside the page; use uiv.$ or uiv.evaluate(code)",
  ],
  [
    /^(fetch|XMLHttpRequest|WebSocket|URL|URLSearchParams|Intl)$/,
    "the sandbox has none; use uiv.download(url), or the page's own in uiv.evaluate",
  ],
  [
    /^(require|process|Buffer|module|__dirname|Deno|Bun)$/,
    "the sandbox is not Node; use uiv.args, uiv.text, uiv.csv or // @include",
  ],
  [/^(page|browser|desktop)$/, "it is a part of uiv, as in uiv.page.click"],
  [/^setInterval$/, "use a loop with uiv.sleep"],
];

/** For the message of an error that the script has met by itself. */
export function adviceFor(message: string): string | undefined {
  if (/^'?await'? is not defined/.test(message)) return "leave await out, since no call needs it";
  if (message === "out of memory") return "a script may take 128 MB";
  const [, name] = /^'?([\w$]+)'? is not defined$/.exec(message) ?? [];
  return name && MISSING_GLOBALS.find(([pattern]) => pattern.test(name))?.[1];
}
