/** What a platform has to offer. All coordinates are physical pixels of the whole desktop (points on macOS), and may be negative. */

import type { ClipboardContent } from "../../../core/clipboard.ts";
import type { Point, Rect } from "../../../core/geometry.ts";
import type { Chord } from "../../../core/keys.ts";
import type { State } from "../../../core/node.ts";
import type { Progress } from "../../../core/progress.ts";
import type { MouseButton, Raster, Scope } from "../../../core/surface.ts";

export interface NativeWindow {
  id: string;
  pid?: number;
  title: string;
  /** The application's own short name. */
  app: string;
  /** Of its content, without the window manager's frame. */
  bounds: Rect;
  /** A popup is a menu or the list of a combo box. */
  kind: "main" | "dialog" | "popup";
  owner?: string;
  isModal?: boolean;
  /** A popup that takes the keyboard while it is open. */
  isMenu?: boolean;
  /** It is minimised, or on another workspace. */
  isHidden?: boolean;
}

export type ClipboardFacts = Omit<ClipboardContent, "text">;

export type { MouseButton };
export type WheelDirection = "up" | "down" | "left" | "right";

/** A method that the platform cannot offer throws a `HandeyeError` which says so, before it does anything. */
export interface WindowSystem {
  readonly name: string;
  /** From the bottom to the top. */
  windows(progress: Progress): Promise<NativeWindow[]>;
  screen(): Promise<Rect>;
  focusedWindow(progress: Progress): Promise<string | undefined>;
  windowAt(point: Point): Promise<string | undefined>;
  /** Only asks: the system may refuse. */
  activate(window: NativeWindow): Promise<void>;
  /** Asks, as the close button does. */
  close(window: NativeWindow): Promise<void>;
  /** The window's own content, also where it is covered. With no window, the screen. */
  capture(window: NativeWindow | undefined): Promise<Raster>;
  move(point: Point): Promise<void>;
  button(button: MouseButton, isDown: boolean): Promise<void>;
  /** Where two clicks in a row do not make one. */
  doubleClick?(): Promise<void>;
  wheel(direction: WheelDirection, notches: number): Promise<void>;
  /** Presses and releases in one go. */
  press(chord: Chord, receiver: NativeWindow | undefined): Promise<void>;
  /** Holds a key down, or lets it go. */
  hold?(key: string, isDown: boolean): Promise<void>;
  /** `text` is a few printable characters. */
  type(text: string, receiver: NativeWindow | undefined): Promise<void>;
  /** Clicks by a message to the control at a point. Says whether that is of a class known to honour one. */
  postClick?(window: NativeWindow, point: Point): Promise<boolean>;
  /** Whether the application has worked off its input by the deadline. Gives nothing if it does not tell. */
  answers?(window: NativeWindow, progress: Progress): Promise<boolean | undefined>;
  /** Calls back with a window's id when it is painted, and with none when windows come or go. */
  onChange?(listener: (painted?: string) => void): void;
  clipboard(): Promise<ClipboardFacts>;
  /** Lets go of every key and button that we hold. */
  releaseInput(): Promise<void>;
}

/** An accessible object. Its role is an ARIA name, or one of `text`, `container`, `pane`, `canvas` and `terminal`. */
export interface TreeNode {
  key: string;
  role: string;
  name: string;
  value?: string;
  states: State[];
  /** Unset where it is scrolled away and does not say where to. */
  bounds?: Rect;
  /** Its bounds, and all within it, are in physical pixels although its window's are not: so with Chromium's pages. */
  isPhysical?: boolean;
  /** Of a table whose children are its cells. */
  columns?: number;
  isEditable?: boolean;
  isOneLine?: boolean;
  /** Its actions do something else than a click does. */
  needsPointer?: boolean;
  /** Where the caret and the selection are, in the field that has the focus. It is only compared. */
  selection?: string;
  /** Its value is then as long as the password, and says nothing else. */
  isPassword?: boolean;
  /** Some of its content was not read. */
  isCut?: boolean;
  children: TreeNode[];
}

/** Each action says whether it was delivered, and throws `DeliveryUnknown` where that is not certain. */
export interface Tree {
  readonly name: string;
  /** One root for each of the windows that has a tree. Nothing but their application is asked. */
  read(windows: NativeWindow[], extent: Scope["extent"], progress: Progress): Promise<(TreeNode | undefined)[]>;
  press(node: TreeNode, progress: Progress): Promise<boolean>;
  setText(node: TreeNode, text: string, progress: Progress): Promise<boolean>;
  focus(node: TreeNode, progress: Progress): Promise<boolean>;
  /** Replaces the selection, or inserts at the caret. */
  insertText?(node: TreeNode, text: string, progress: Progress): Promise<boolean>;
  scrollTo?(node: TreeNode, progress: Progress): Promise<boolean>;
  /** `toggled` is the key of a node whose check mark has changed. */
  onChange?(listener: (pid: number | undefined, toggled?: string) => void): void;
}

export interface Platform {
  system: WindowSystem;
  /** Throws where there is no accessibility service, with the fix. */
  tree(): Promise<Tree>;
}

/** The most objects that one reading visits. */
export const MOST_NODES = 5000;
/** The longest that one reading goes on putting questions. */
export const WALK_MS = 2500;
/** An application that takes longer than this over one question is taken to hang. */
export const ANSWER_MS = 3000;
export const NOT_ANSWERING =
  "the application does not answer: it is busy, or it hangs; wait for it, or take a screenshot";
