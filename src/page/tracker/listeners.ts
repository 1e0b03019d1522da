import { announce, ask, type Discovery } from "../bridge.ts";
import { prototypeOf } from "../builtins/dom.ts";
import { each, keys, strings } from "../builtins/language.ts";
import { LISTENER_KINDS } from "../listener-types.ts";
import { wrapMethod, wrapSetter } from "./wrap.ts";

const { Document } = globalThis;

/** Tells the agent what only the page's own world can see: listeners, and closed shadow roots. */
export function shareHiddenStructure(): void {
  wrapMethod(prototypeOf("EventTarget"), "addEventListener", (proceed, args, target) => {
    const result = proceed();
    const kind = typeof args[0] === "string" && LISTENER_KINDS[args[0]];
    if (kind) announce(kind, target ?? window);
    return result;
  });

  each([prototypeOf("HTMLElement"), prototypeOf("SVGElement"), prototypeOf("Document"), window], (owner) => {
    each(keys(LISTENER_KINDS), (type) => {
      wrapSetter<EventTarget>(owner, `on${type}`, (target, handler) => {
        if (handler) announce(LISTENER_KINDS[type] as Discovery, target);
      });
    });
  });

  wrapMethod(prototypeOf("Element"), "attachShadow", (proceed) => {
    const root = proceed() as ShadowRoot;
    announce("shadowRoot", root);
    return root;
  });

  const onMarkup = (proceed: () => unknown, args: unknown[]): unknown => {
    const markup = args[0];
    if (typeof markup !== "string" || strings.includes(strings.toLowerCase(markup), "shadowrootmode"))
      ask("shadowMarkup");
    return proceed();
  };
  wrapMethod(prototypeOf("Element"), "setHTMLUnsafe", onMarkup);
  wrapMethod(prototypeOf("ShadowRoot"), "setHTMLUnsafe", onMarkup);
  wrapMethod(Document, "parseHTMLUnsafe", onMarkup);
  wrapMethod(prototypeOf("Document"), "write", onMarkup);
}
