import { strings } from "./builtins/language.ts";

function before(text: string, mark: string): string {
  const at = strings.indexOf(text, mark);
  return at < 0 ? text : strings.slice(text, 0, at);
}

/** What the tracker and the hub both call a request. The query is left out: it may hold what was typed. */
export function requestName(method: string, url: string): string {
  return `${method} ${before(before(url, "#"), "?")}`;
}
