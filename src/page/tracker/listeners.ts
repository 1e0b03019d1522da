import { announce, ask } from "../bridge.ts";
import { LISTENER_KINDS } from "../listener-types.ts";
import { wrapMethod, wrapSetter } from "./wrap.ts";

/** Tells the agent what only the page's own world can see: listeners, and closed shadow roots. */
export function shareHiddenStructure(): void {
  wrapMethod(EventTarget.prototype, "addEventListener", (proceed, [type], target) => {
    const result = proceed();
    const kind = LISTENER_KINDS.get(type as string);
    if (kind) announce(kind, target ?? window);
    return result;
  });

  for (const owner of [HTMLElement.prototype, SVGElement.prototype, Document.prototype, window]) {
    for (const [type, kind] of LISTENER_KINDS) {
      wrapSetter<EventTarget>(owner, `on${type}`, (target, handler) => {
        if (handler) announce(kind, target);
      });
    }
  }

  wrapMethod(Element.prototype, "attachShadow", (proceed) => {
    const root = proceed() as ShadowRoot;
    announce("shadowRoot", root);
    return root;
  });

  const parsers: [object, string][] = [
    [Element.prototype, "setHTMLUnsafe"],
    [ShadowRoot.prototype, "setHTMLUnsafe"],
    [Document, "parseHTMLUnsafe"],
    [Document.prototype, "write"],
  ];
  for (const [owner, method] of parsers) {
    wrapMethod(owner, method, (proceed, [markup]) => {
      if (typeof markup !== "string" || /shadowrootmode/i.test(markup)) ask("shadowMarkup");
      return proceed();
    });
  }
}
