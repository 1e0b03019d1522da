export type Json = Record<string, unknown>;

/** Changes a config file's text in place, so that its comments and layout stay. */
export interface Editor {
  /** Throws, with the place of the fault, for a text that is not valid. */
  parse(text: string): Json;
  set(text: string, keys: string[], value: unknown): string;
  remove(text: string, keys: string[]): string;
}

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(content: unknown, keys: string[]): unknown {
  return keys.reduce((value, key) => (isObject(value) ? value[key] : undefined), content);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
