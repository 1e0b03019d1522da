/** What a web page offers to a script, beyond what the tools need of it. */

import type { ClipboardContent } from "./clipboard.ts";
import type { Download } from "./download.ts";
import type { Point, Rect } from "./geometry.ts";
import type { UiNode } from "./node.ts";
import type { Progress } from "./progress.ts";

/** A plain text is sought as a part, in any case, unless it is exact. */
export type TextPattern = { text: string; isExact?: boolean } | { source: string; flags: string };

export type Selector =
  | { by: "css" | "xpath" | "id" | "name" | "key"; value: string }
  | { by: "link" | "text" | "label" | "placeholder" | "title" | "alt" | "testId"; pattern: TextPattern }
  | { by: "role"; role: string; pattern?: TextPattern };

export interface Query {
  selector: Selector;
  includesHidden?: boolean;
  /** Each must fit the element's text or value. */
  holds?: TextPattern[];
  limit: number;
  /** Leave out `details`. */
  isBrief?: boolean;
}

export interface ElementDetails {
  tag: string;
  text: string;
  textContent: string;
  /** Never that of a password. */
  value: string;
  attributes: Record<string, string>;
  isVisible: boolean;
  /** Of its own text, counted from its corner. A block is often far wider than that. */
  textBox?: Rect;
  /** Where it links to, or what it shows. */
  address?: string;
  options?: { label: string; value: string }[];
}

export interface Located {
  node: UiNode;
  /** In the tab's viewport. */
  box: Rect;
  isInFrame?: boolean;
  details?: ElementDetails;
}

export interface Viewport {
  /** Its place in the document. */
  area: Rect;
  /** As in a `Picture`. */
  view: string;
  document: string;
  /** Its corner on the desktop, in the page's pixels. */
  corner: Point;
  pixelRatio: number;
}

export interface Banner {
  text: string;
  seconds: number;
  isAtBottom: boolean;
  colour: string;
}

export type WindowChange =
  | { do: "resize"; width: number; height: number }
  | { do: "move"; x: number; y: number }
  | { do: "focus" | "minimize" | "read" };

export interface Scripting {
  /** Searches every frame and shadow root. */
  locate(query: Query, progress: Progress): Promise<Located[]>;
  /** Runs an expression in the page's own world, and gives its value as JSON would. */
  evaluate(expression: string, progress: Progress): Promise<unknown>;
  /** The document's origin, and that of its address. */
  origins(progress: Progress): Promise<[string, string]>;
  /** Starts the download of an address that the page may save. */
  saveLink(url: string, progress: Progress): Promise<void>;
  viewport(progress: Progress): Promise<Viewport>;
  showBanner(banner: Banner, progress: Progress): Promise<void>;
  /** Gives the window as it is afterwards. */
  changeWindow(change: WindowChange, progress: Progress): Promise<Rect & { state: string }>;
  forgetDownloads(): void;
  /** The first download that has begun since `forgetDownloads`, once it has ended. */
  firstDownload(progress: Progress): Promise<Download | undefined>;
}

/** What a desktop has that belongs to no window. */
export interface Devices {
  readClipboard(progress: Progress): Promise<ClipboardContent>;
  writeClipboard(text: string, progress: Progress): Promise<void>;
  /** Lets go of every key and button that we hold. */
  release(progress: Progress): Promise<void>;
}
