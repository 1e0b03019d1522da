/** Each tool's arguments, by its name. The build writes the published declaration from the tools' schemas. */
export type ToolArguments = Record<string, object>;
