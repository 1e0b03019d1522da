import { nodes, prototypeOf } from "./dom.ts";
import { construct, takeGetters } from "./language.ts";

/** A page that ran before us may keep its server's address in `var URL`, which leaves the class its older name. */
const NativeUrl = prototypeOf("URL") ? globalThis.URL : globalThis.webkitURL;
const urls = takeGetters(NativeUrl.prototype, "href");

/** The address in full, as this document reads it. Gives nothing for text that is none. */
export function absoluteUrl(address: string): string | undefined {
  try {
    return urls.href(construct(NativeUrl, [address, nodes.baseURI(document)]));
  } catch {
    return undefined;
  }
}
