/** What is wrong with a view, from the browser's own records. */

import type { Logs } from "../../core/logs.ts";
import { quote, showUrl } from "../../core/text.ts";
import type { ViewProblem } from "../../core/views.ts";
import type { Violation } from "../../page/agent/view.ts";
import { VIEW_ORIGIN } from "../../page/view-origins.ts";

const MOST_OF_A_KIND = 5;
const LISTS: Record<string, string> = {
  "connect-src": "connectDomains",
  "frame-src": "frameDomains",
  "base-uri": "baseUriDomains",
};

export function blockedLoad({ directive, address }: Violation): ViewProblem {
  const url = /^(http|ws)s?:/.test(address) ? URL.parse(address) : null;
  const advice =
    url && url.origin !== VIEW_ORIGIN
      ? `declare ${url.origin} in the resource's _meta.ui.csp.${LISTS[directive] ?? "resourceDomains"}`
      : "the specification's policy does not allow that";
  return {
    name: "csp_blocked",
    detail: `${directive} blocked ${url ? showUrl(address) : quote(address, 60)}; ${advice}`,
  };
}

export function problemsIn(logs: Logs, violations: Violation[]): ViewProblem[] {
  const errors = logs.console().entries.filter(({ level, text }) => level === "error" && text.startsWith("Uncaught"));
  const failures = logs
    .requests()
    .entries.filter(({ status = 0, failure }) => status >= 400 || (failure && !/csp|abort|cancel/i.test(failure)));
  const kinds: ViewProblem[][] = [
    errors.map(({ text, source }) => ({
      name: "uncaught_error",
      detail: `${quote(text.split("\n")[0] as string, 300)}${source ? ` at ${showUrl(source.replace(`${VIEW_ORIGIN}/:`, "line:")).replace(/^line:/, "line ")}` : ""}`,
    })),
    violations.map(blockedLoad),
    failures.map(({ url, status, failure }) => ({
      name: "load_failed",
      detail: url.startsWith(VIEW_ORIGIN)
        ? `${showUrl(url.slice(VIEW_ORIGIN.length))} is a relative address, and a view has only its own HTML; bundle it`
        : `${showUrl(url)}: ${failure ?? `HTTP ${status}`}`,
    })),
  ];
  return kinds.flatMap((problems) =>
    [...new Map(problems.map((each) => [each.detail, each])).values()].slice(0, MOST_OF_A_KIND),
  );
}
