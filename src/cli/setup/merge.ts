import { isDeepStrictEqual } from "node:util";
import type { ClientConfig, Launch } from "./clients.ts";
import { type Editor, isObject, type Json, valueAt } from "./editor.ts";
import { jsonEditor } from "./json-editor.ts";
import { tomlEditor } from "./toml-editor.ts";

const NAME = "handeye";
const ADDRESS_FIELDS = ["url", "serverUrl", "httpUrl"];

const editorFor = ({ file }: ClientConfig): Editor => (file.endsWith(".toml") ? tomlEditor : jsonEditor);

/** A file's content without our entry, and without the maps that held only that. */
function others(content: Json, [key, ...rest]: string[]): Json {
  const { [key as string]: inner, ...copy } = content;
  if (rest.length === 0 || inner === undefined) return copy;
  const remainder = others(inner as Json, rest);
  return Object.keys(remainder).length > 0 ? { ...copy, [key as string]: remainder } : copy;
}

/** Makes an edit, and refuses it unless all that is not ours reads back as before. */
function checkedEdit(config: ClientConfig, text: string, edit: (keys: string[], content: Json) => string): string {
  const editor = editorFor(config);
  const content = editor.parse(text);
  const keys = [...config.serversAt(content), NAME];
  keys.forEach((key, depth) => {
    const value = valueAt(content, keys.slice(0, depth + 1));
    if (value !== undefined && !isObject(value)) throw new Error(`its "${key}" is not a map`);
  });
  const edited = edit(keys, content);
  if (!isDeepStrictEqual(others(editor.parse(edited), keys), others(content, keys)))
    throw new Error("editing it would change other settings");
  return edited;
}

/** Adds our entry or brings it up to date. Fields that the user added to it stay. */
export function register(config: ClientConfig, text: string, launch: Launch): string {
  const editor = editorFor(config);
  return checkedEdit(config, text, (keys, content) => {
    if (ADDRESS_FIELDS.some((field) => valueAt(content, [...keys, field]) !== undefined))
      throw new Error(`its "${NAME}" entry is for HTTP, and only you can choose to remove that`);
    const entry = config.entry(launch);
    const variables = Object.entries(launch.env);
    if (valueAt(content, keys) === undefined)
      return editor.set(text, keys, { ...entry, ...(variables.length > 0 && { [config.envField]: launch.env }) });

    const fields: [string[], unknown][] = [
      ...Object.entries(entry).map(([field, value]): [string[], unknown] => [[...keys, field], value]),
      ...variables.map(([name, value]): [string[], unknown] => [[...keys, config.envField, name], value]),
    ];
    return fields.reduce(
      (edited, [field, value]) =>
        isDeepStrictEqual(valueAt(content, field), value) ? edited : editor.set(edited, field, value),
      text,
    );
  });
}

export function unregister(config: ClientConfig, text: string): string {
  return checkedEdit(config, text, (keys) => editorFor(config).remove(text, keys));
}
