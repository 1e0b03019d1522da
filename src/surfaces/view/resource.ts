/** A view's HTML, and the policy that it is to run under. */

import type { Tool } from "@modelcontextprotocol/client";
import type { McpUiResourceCsp, McpUiResourcePermissions } from "@modelcontextprotocol/ext-apps/app-bridge";
import { Cancelled, messageOf, unlessCancelled } from "../../core/errors.ts";
import { isRecord, type JsonObject, showName } from "../../core/json.ts";
import type { Progress } from "../../core/progress.ts";
import { quote } from "../../core/text.ts";
import { ServerFailure } from "../../core/views.ts";
import type { ServerConnection } from "../../servers/connection.ts";
import { viewOf } from "../../servers/view-meta.ts";

const MCP_APP = "text/html;profile=mcp-app";
const OPENAI_APP = "text/html+skybridge";
/** One source, and nothing that could end it or be a keyword. */
const SOURCE = /^[\w*[][\w*.:/[\]%~@+=-]*$/;
const LISTS = {
  connectDomains: "connect_domains",
  resourceDomains: "resource_domains",
  frameDomains: "frame_domains",
  baseUriDomains: "base_uri_domains",
} as const;

export interface ViewResource {
  html: Buffer;
  isOpenAi: boolean;
  csp?: McpUiResourceCsp;
  permissions?: McpUiResourcePermissions;
  notes: string[];
}

export function requireView(tool: Tool, tools: Tool[]): NonNullable<ReturnType<typeof viewOf>> {
  const view = viewOf(tool);
  if (view) return view;
  const others = tools
    .filter(viewOf)
    .slice(0, 10)
    .map(({ name }) => showName(name));
  throw new ServerFailure(
    "no_view",
    `The tool ${showName(tool.name)} has no view, so it was not called: its _meta has no ui.resourceUri. ${others.length > 0 ? `These have one: ${others.join(", ")}.` : "No tool of this server has one."}`,
  );
}

function policyIn(meta: JsonObject): Pick<ViewResource, "csp" | "permissions" | "notes"> {
  const ui = isRecord(meta.ui) ? meta.ui : {};
  const declared = [ui.csp, meta["openai/widgetCSP"]].find(isRecord);
  const notes: string[] = [];
  const isSource = (entry: unknown): boolean => {
    if (typeof entry === "string" && SOURCE.test(entry)) return true;
    if (notes.length < 3)
      notes.push(`its CSP declares ${quote(String(entry), 80)}, which is no origin and is left out`);
    return false;
  };
  const lists = Object.entries(LISTS).map(([name, alias]) => [
    name,
    [declared?.[name] ?? declared?.[alias] ?? []].flat().filter(isSource),
  ]);
  return {
    csp: declared && Object.fromEntries(lists),
    permissions: isRecord(ui.permissions) ? ui.permissions : undefined,
    notes,
  };
}

export async function readView(
  connection: ServerConnection,
  { uri, isOpenAi }: ReturnType<typeof requireView>,
  progress: Progress,
): Promise<ViewResource> {
  const lacking = (cause: string): ServerFailure =>
    new ServerFailure("no_view", `The view ${quote(uri, 200)} cannot be used, so the tool was not called: ${cause}`);
  const { contents } = await connection
    .ask(progress, (client, options) => client.readResource({ uri }, options))
    .catch((error) => {
      throw error instanceof ServerFailure || error instanceof Cancelled ? error : lacking(messageOf(error));
    });
  const content = contents.find(({ mimeType }) => mimeType?.startsWith("text/html"));
  if (!content) throw lacking(`its type is ${quote(contents[0]?.mimeType ?? "not given", 60)}. Give it ${MCP_APP}.`);

  const type = content.mimeType?.replace(/[\s"]/g, "").toLowerCase() as string;
  // The listing may say what the content does not.
  const listing = content._meta?.ui
    ? undefined
    : await connection
        .ask(progress, (client, options) => client.listResources(undefined, options))
        .catch(unlessCancelled);
  const policy = policyIn({ ...listing?.resources.find((each) => each.uri === uri)?._meta, ...content._meta });
  const isKnown = type.startsWith(OPENAI_APP) || type.includes("profile=mcp-app");
  if (!isKnown) policy.notes.push(`its type is ${quote(type, 60)}, and other hosts take only ${MCP_APP}`);
  return {
    ...policy,
    html: "text" in content ? Buffer.from(content.text) : Buffer.from(content.blob, "base64"),
    isOpenAi: isOpenAi || type.startsWith(OPENAI_APP),
  };
}

/** As the specification has it. */
export function cspOf({ csp }: ViewResource): string {
  const { connectDomains = [], resourceDomains = [], frameDomains = [], baseUriDomains = [] } = csp ?? {};
  const own = ["'self'", ...resourceDomains];
  const directives = {
    "default-src": [],
    "object-src": [],
    "script-src": [...own, "'unsafe-inline'", "'report-sample'"],
    "style-src": [...own, "'unsafe-inline'"],
    "img-src": [...own, "data:"],
    "media-src": [...own, "data:"],
    "font-src": csp ? own : [],
    // The view's own origin serves nothing, and a socket to it would reach this machine.
    "connect-src": connectDomains,
    "frame-src": frameDomains,
    "base-uri": baseUriDomains.length > 0 ? baseUriDomains : ["'self'"],
  };
  return Object.entries(directives)
    .map(([name, sources]) => `${name} ${sources.join(" ") || "'none'"}`)
    .join("; ");
}
