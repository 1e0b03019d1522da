import type { Rect } from "./geometry.ts";
import type { Item } from "./item.ts";

export type State =
  | "checked"
  | "mixed"
  | "pressed"
  | "selected"
  | "expanded"
  | "disabled"
  | "readonly"
  | "focused"
  | "required"
  | "invalid"
  | "busy";

/** Screens of content that lie outside the visible part. */
export type More = Partial<Record<"above" | "below" | "left" | "right", number>>;

/** A banner, dialog or other box that stays in place as the page scrolls. */
export interface Layer {
  id: string;
  /** It lies over the middle of the screen. */
  isCentral: boolean;
}

/** One element of a user interface, on any platform. */
export interface UiNode {
  /** An ARIA role, `clickable` for a control with none, or `text`. */
  role: string;
  name: string;
  /** The surface's own handle. It stays the same while the element lives and is never reused. */
  key?: string;
  /** Tells a line with no number from the others, so that a delta can show it as changed. */
  slot?: string;
  /** It can be acted on, so it gets a number. */
  actionable?: boolean;
  /** It takes typed text. */
  editable?: boolean;
  /** A button that stays pressed. */
  toggles?: boolean;
  /** A button that opens a list of choices. */
  opensList?: boolean;
  /** A list in which several options can be chosen. */
  takesSeveral?: boolean;
  /** It is a field for something private, whether or not it is filled. */
  takes?: "password" | "files";
  value?: string;
  /** It holds a password, which the surface keeps to itself. */
  concealed?: boolean;
  /** That password is drawn as plain text, so a picture would show it. */
  isLegible?: boolean;
  states?: State[];
  /** The closest text, for a control that has no name. */
  near?: string;
  /** Why the value is invalid, in the interface's own words. */
  problem?: string;
  /** The choices of a native pick-list: the first few, and how many there are. */
  options?: { labels: string[]; total: number };
  /** Neighbouring cells of a row that hold only text. They stand in place of a name. */
  cells?: string[];
  item?: Item;
  /** Where a link with no name leads. Never shown, but it is all that the link means. */
  destination?: string;
  /** What it shows is only pixels, so its text has to be read from them. It comes with its bounds. */
  isBlind?: boolean;
  /** `reveal` could not bring it into view. The action `scroll_to` may. */
  isOutOfView?: boolean;
  /** What it floats in above the page. Given where the scope asks for it. */
  layer?: Layer;
  more?: More;
  bounds?: Rect;
  children?: UiNode[];
}

export const CHECKABLE_ROLES: ReadonlySet<string> = new Set([
  "checkbox",
  "radio",
  "switch",
  "menuitemcheckbox",
  "menuitemradio",
]);

export function hasState(node: UiNode, state: State): boolean {
  return node.states?.includes(state) ?? false;
}

/** Every node of a forest, in reading order. */
export function flatten<Node extends { children?: Node[] }>(nodes: Node[], into: Node[] = []): Node[] {
  for (const node of nodes) {
    into.push(node);
    if (node.children) flatten(node.children, into);
  }
  return into;
}
