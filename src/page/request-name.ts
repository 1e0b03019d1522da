/** What the tracker and the hub both call a request. The query is left out: it may hold what was typed. */
export function requestName(method: string, url: string): string {
  return `${method} ${url.replace(/[?#].*/s, "")}`;
}
