// Writes the declarations of the library and of the SDK into dist/types.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";
import ts from "typescript";

/** MCP clients are told that these are strings, and the hub takes more. */
const WIDER = { args: "object", schema: "object", on: "number", to: "number", within: "number" };

function widened({ properties, items, ...schema }, name) {
  if (schema.type === "string" && WIDER[name]) return { ...schema, tsType: `string | ${WIDER[name]}` };
  const fields = Object.entries(properties ?? {}).map(([key, field]) => [key, widened(field, key)]);
  return {
    ...schema,
    ...(properties && { properties: Object.fromEntries(fields) }),
    ...(items && { items: widened(items) }),
  };
}

export async function buildTypes(tools) {
  for (const folder of ["hub", "sdk"]) mkdirSync(`dist/types/${folder}`, { recursive: true });
  for (const name of ["index", "hub/options", "sdk/app", "sdk/declaration"]) {
    const { outputText } = ts.transpileDeclaration(readFileSync(`src/${name}.ts`, "utf8"), {});
    writeFileSync(`dist/types/${name}.d.ts`, outputText);
  }
  const properties = Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => [name, { ...widened(inputSchema), description }]),
  );
  const options = { bannerComment: "", additionalProperties: false, ignoreMinAndMaxItems: true, format: false };
  const schema = { type: "object", properties, required: Object.keys(properties) };
  writeFileSync("dist/types/tool-arguments.d.ts", await compile(schema, "ToolArguments", options));
}
