/** What a view is told of its surroundings. */

import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";
import type { JsonObject } from "../../core/json.ts";
import { VERSION } from "../../core/version.ts";
import { LARGEST_VIEW, type ViewRequest } from "../../core/views.ts";

/** That of a chat's column. */
export const USUAL_WIDTH = 768;

export const PALETTES = {
  light: {
    background: ["#ffffff", "#f5f5f5", "#e8e8e8"],
    text: ["#1a1a1a", "#595959", "#767676"],
    border: ["#c8c8c8", "#dedede", "#ececec"],
  },
  dark: {
    background: ["#1a1a1a", "#292929", "#383838"],
    text: ["#f2f2f2", "#bdbdbd", "#969696"],
    border: ["#5a5a5a", "#434343", "#333333"],
  },
};
const RANKS = ["primary", "secondary", "tertiary"];
const NO_INSETS = { top: 0, right: 0, bottom: 0, left: 0 };

/** The call whose result a view shows. */
export interface ToolCall {
  tool: Tool;
  args: JsonObject;
  result: CallToolResult;
}

export function hostContext({ theme, width, height }: ViewRequest, { tool }: ToolCall): McpUiHostContext {
  const { locale, timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  const colours = Object.entries(PALETTES[theme]).flatMap(([part, shades]) =>
    shades.map((shade, rank) => [`--color-${part}-${RANKS[rank]}`, shade]),
  );
  const fonts = { "--font-sans": "system-ui, sans-serif", "--font-mono": "ui-monospace, monospace" };
  return {
    ...{ theme, locale, timeZone, toolInfo: { tool }, userAgent: `handeye/${VERSION}`, platform: "desktop" },
    ...{ displayMode: "inline", availableDisplayModes: ["inline"], safeAreaInsets: NO_INSETS },
    deviceCapabilities: { hover: true, touch: false },
    styles: { variables: { ...Object.fromEntries(colours), ...fonts } },
    containerDimensions: {
      ...(width ? { width } : { maxWidth: USUAL_WIDTH }),
      ...(height ? { height } : { maxHeight: LARGEST_VIEW }),
    },
  };
}

export function openAiGlobals(request: ViewRequest, call: ToolCall): JsonObject {
  const { theme, locale, displayMode, deviceCapabilities } = hostContext(request, call);
  return {
    ...{ theme, locale, displayMode, maxHeight: request.height ?? LARGEST_VIEW, view: { mode: displayMode } },
    ...{ toolInput: call.args, toolOutput: call.result.structuredContent ?? null, widgetState: null },
    toolResponseMetadata: call.result._meta ?? null,
    safeArea: { insets: NO_INSETS },
    userAgent: { device: { type: "desktop" }, capabilities: deviceCapabilities },
  };
}
