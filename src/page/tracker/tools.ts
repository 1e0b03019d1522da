import { prototypeOf } from "../builtins/dom.ts";
import { get, proxyOf } from "../builtins/language.ts";
import { currentWatch, enter, stepMark } from "./marks.ts";
import { precede, wrapMethod } from "./wrap.ts";

/** Marks the task in which a WebMCP tool is called. The browser's own event for that comes after the tool has run. */
export function followTools(): void {
  const onCall = (): void => {
    if (currentWatch()?.loading === false) enter(stepMark());
  };
  wrapMethod(prototypeOf("ModelContext"), "registerTool", (proceed, args) => {
    const tool = args[0];
    if (typeof tool !== "object" || !tool) return proceed();
    const read = (_empty: object, key: PropertyKey): unknown => {
      const value = [get(tool, key)];
      if (key === "execute") precede(value, onCall);
      return value[0];
    };
    args[0] = proxyOf({}, { get: read });
    return proceed();
  });
}
