import { currentWatch, enter, stepMark } from "./marks.ts";
import { precede, wrapMethod } from "./wrap.ts";

/** Marks the task in which a WebMCP tool is called. The browser's own event for that comes after the tool has run. */
export function followTools(): void {
  const { ModelContext } = globalThis as { ModelContext?: { prototype: object } };
  const onCall = (): void => {
    if (currentWatch()?.loading === false) enter(stepMark());
  };
  wrapMethod(ModelContext?.prototype, "registerTool", (proceed, args) => {
    const [tool] = args;
    if (typeof tool !== "object" || !tool) return proceed();
    const read = (_empty: object, key: PropertyKey): unknown => {
      const value = [Reflect.get(tool, key)];
      if (key === "execute") precede(value, onCall);
      return value[0];
    };
    args[0] = new Proxy({}, { get: read });
    return proceed();
  });
}
