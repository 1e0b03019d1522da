import type { ShellScreenshot } from "./views.ts";

/** One client's settings. They apply to that client's targets. */
export interface Settings {
  home: string;
  /** The client's working folder, which relative paths start from. */
  cwd: string;
  /** A macro's file that the user has named in the shell, wherever it lies. */
  namedMacro?: string;
  /** Set when the user has asked for a view's picture in the shell. */
  screenshot?: ShellScreenshot;
  /** A path that was typed in the shell may be written over, as by any command. */
  mayReplace?: boolean;
  /** Unset means: hidden only where there is no display. */
  headless?: boolean;
  browserPath?: string;
  cdpUrls: string[];
  /** The user's own browser in which new tabs open: a label, or a family. Unset means Handeye's own. */
  browser?: string;
  /** The one that extensions dial. */
  port?: number;
  timeoutMs: number;
  /** Unset means the default roots. */
  roots?: string[];
  /** Host patterns. Unset means every host. */
  allowHosts?: string[];
  desktop: "off" | "ask" | "windows" | "full";
  /** A folder with the user's own PP-OCR weights. */
  ocrModels?: string;
  /** The discovery file that the user has named for OpenWork. */
  openWorkFile?: string;
  /** Where apps on the SDK announce themselves. */
  appFolders: string[];
  vision: Partial<ModelSettings>;
  text: Partial<ModelSettings>;
  jev: Partial<ModelSettings>;
  /** The client's environment, for the programs that are started on its behalf. */
  env: Record<string, string | undefined>;
}

/** A model, and the service that runs it. */
export interface ModelSettings {
  model: string;
  apiKey?: string;
  baseUrl: string;
}

/** What a program needs to reach a Linux desktop. MCP clients do not pass these on. */
export const SESSION_VARIABLES = [
  ..."DISPLAY XAUTHORITY WAYLAND_DISPLAY SWAYSOCK DBUS_SESSION_BUS_ADDRESS".split(" "),
  ..."XDG_RUNTIME_DIR XDG_CONFIG_HOME XDG_DATA_DIRS XDG_DATA_HOME XDG_CURRENT_DESKTOP XDG_SESSION_TYPE LANG".split(" "),
];
