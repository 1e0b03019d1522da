import type { ClipboardGuard, OwnCopy } from "./clipboard.ts";
import type { DeclaredAction } from "./declared.ts";
import type { Download } from "./download.ts";
import type { Point, Rect } from "./geometry.ts";
import type { JsonObject } from "./json.ts";
import type { Chord } from "./keys.ts";
import type { Logs } from "./logs.ts";
import type { More, UiNode } from "./node.ts";
import type { Progress } from "./progress.ts";
import type { Devices, Scripting } from "./scripting.ts";
import type { Settings } from "./settings.ts";
import type { Direction } from "./step.ts";
import type { Rendering, ViewRequest } from "./views.ts";

export type TargetKind = "tab" | "window" | "app" | "view";

export interface Identity {
  kind: TargetKind;
  title: string;
  url?: string;
  /** The application that a window belongs to. */
  app?: string;
  /** The label of the user's own browser, for a tab that is reached through the extension. */
  browser?: string;
  /** Input to it can run any command, as in a terminal or on the whole screen. */
  isShell?: boolean;
}

export const CHANNELS = ["cdp", "tree", "ocr"] as const;

export type Channel = (typeof CHANNELS)[number];

export interface Scope {
  /** `screen` is what is visible now; `all` is the whole document or window. */
  extent: "screen" | "all";
  /** Only this element and what it holds. */
  within?: string;
  /** Leave out what does not hold this text; see `findText` and `keepOnly`. */
  find?: string;
  /** With `find`: keep every control of a row or item that holds the text. */
  keepsRecords?: boolean;
  /** Also give the text of what is folded away, such as a closed section or list. */
  unfolds?: boolean;
  bounds?: boolean;
  layers?: boolean;
  /** Give all options of a pick-list that can be chosen, and not just the first few. */
  everyOption?: boolean;
  /** Give each link's address as its value. */
  addresses?: boolean;
  /** Leave what is blind unread. */
  skipsPixels?: boolean;
  /** Read it in this way and no other. */
  channel?: Channel;
}

export interface Observation extends Identity {
  /** Changes when the content is replaced as a whole, as by a navigation. */
  document: string;
  /** This is a dialog that hides the document, which will be back as it was. */
  isOverlay?: boolean;
  /** How it was read, where there is more than one way. */
  channel?: string;
  /** Only its pixels tell of it. */
  isBlind?: boolean;
  /** The omission that a limit of size has caused. What was not found may lie past it. */
  cut?: string;
  nodes: UiNode[];
  /** All that it declares now, whatever the scope. */
  actions?: DeclaredAction[];
  more?: More;
  /** With `find`: how often the text occurs. */
  matches?: number;
  /** What was left out, and why. */
  omissions: string[];
}

/** An element by its key, perhaps only some `words` of it, or a point in the surface's own coordinates. */
export type Place = { key: string; words?: string } | { point: Point; view: string };

/** Gives a text with its secrets filled in, for a field of that origin. Throws where one of them may not go. */
export type Unlock = (origin: string | undefined) => string;

export type MouseButton = "left" | "right" | "middle";

export type Action =
  | { do: "click" | "double_click" | "right_click" | "hover"; at: Place }
  | { do: "drag"; at: Place; to: Place }
  /** With `unlock`, `text` names secrets. The surface fills them in, and treats the field as a password's. */
  | { do: "type"; key?: string; text: string; unlock?: Unlock }
  | { do: "press"; key?: string; chord: Chord }
  | { do: "select"; key: string; options: string[] }
  | { do: "scroll"; at?: Place; direction: Direction }
  /** These three act where the pointer or the focus is. What goes down stays so until it is let go. */
  | { do: "button"; button: MouseButton; isDown: boolean; drops?: false }
  | { do: "key"; name: string; isDown: boolean }
  | { do: "wheel"; by: Point }
  | { do: "scroll_to"; key: string }
  | { do: "upload"; key: string; files: string[] }
  | { do: "call"; action: DeclaredAction; args: JsonObject }
  | { do: "goto"; url: string }
  | { do: "back" | "forward" | "reload" };

export type EffectKind =
  | "content"
  | "state"
  /** The browser has held a form back. */
  | "invalid"
  | "pixels"
  | "navigation"
  | "request"
  | "dialog"
  | "tab"
  /** The application has opened another window of its own. */
  | "window"
  | "download"
  | "closed"
  | "scroll"
  | "focus";

export interface Effect {
  kind: EffectKind;
  /** For an effect that no snapshot shows, such as `POST "/save"`. */
  detail?: string;
  download?: Promise<Download>;
}

/** What a field holds after an action, beside what it should hold. */
export interface Reading {
  wanted: string[];
  actual: string[];
  /** For a password, which stays in the surface: both lists are empty, and this is the comparison. */
  concealed?: { same: boolean; isReformatted: boolean; length: number; typedLength: number };
  /** The text went in at the caret, so the field may hold more. */
  partial?: boolean;
  /** The field gives away only the lines that it draws. */
  mayBeExcerpt?: boolean;
}

/** A declared action has been carried out. */
export interface Answer {
  result?: unknown;
}

/** An answer that had not come when the step ended. It fails as `perform` does. */
export interface LateAnswer {
  answer: Promise<Answer>;
  reason: string;
  /** Only waiting will bring it. Otherwise the call has had an effect, and the next move is the caller's. */
  isPending: boolean;
}

/** The evidence from an action that was delivered. */
export interface Receipt {
  channel: string;
  effects: Effect[];
  reading?: Reading;
  /** The element that was acted on, as it is afterwards. */
  node?: UiNode;
  answer?: Answer;
  later?: LateAnswer;
  /** It arrived, but at the wrong end, such as an HTTP error page. */
  mishap?: string;
  /** The application has not answered since the input, so nothing could be observed. */
  isUnanswered?: boolean;
  /** What the action has put on the clipboard. */
  copied?: OwnCopy;
  /** What became of the text of an earlier step, whose field this one has left. */
  spoilt?: string;
  /** What the caller should know of the way that the input took. */
  caveat?: string;
  /** What the caller should know if no effect was found. */
  doubts?: string[];
  /** Work that the action set off and that had not ended at the cap. */
  pending: string[];
}

export interface CaptureRequest {
  /** An element, a region in the surface's coordinates, the whole document, or what is visible. */
  area: { key: string } | { region: Rect; view: string; keepsSize?: boolean } | "all" | "screen";
  maxSide: number;
  maxBytes: number;
}

export interface Picture {
  base64: string;
  mimeType: "image/png" | "image/jpeg";
  width: number;
  height: number;
  /** What it shows, in the surface's coordinates. */
  area: Rect;
  /** The part that was on screen. The bounds of nodes count from its corner. */
  screen: Rect;
  /** What was asked for is larger than one picture can be. */
  isCut: boolean;
  /** Names the state of the view; a point of this picture is refused once that has moved on. */
  view: string;
}

/** A picture as rows of RGBA bytes. */
export interface Raster {
  width: number;
  height: number;
  data: Uint8Array;
}

/** What is on screen, at its own resolution, for a program to read. */
export interface Frame extends Pick<Picture, "area" | "screen" | "view"> {
  /** The same for as long as the pixels are. */
  stamp: string;
  /** Of the image, in its own pixels. */
  width: number;
  /** A PNG in base64, or the pixels themselves. Left out when the caller has this stamp already. */
  image?: string | Raster;
}

/**
 * One thing that can be seen and acted on. A surface gathers evidence and never judges it.
 * `perform` throws `DeliveryUnknown` when input may have arrived, and `ActionFailed` when a call has; any other error
 * means that it did not.
 */
export interface Surface {
  describe(): Identity;
  /** Why it can no longer be used, once that is so. */
  readonly ended: string | undefined;
  /** Where it has ended for us alone: the handle of the candidate by which it can be taken up again. */
  readonly returnsAs?: string;
  observe(scope: Scope, progress: Progress): Promise<Observation>;
  /** Brings an element into view and reads it afresh. Gives nothing when it is gone. */
  reveal(key: string, progress: Progress): Promise<UiNode | undefined>;
  perform(action: Action, progress: Progress, guard?: ClipboardGuard): Promise<Receipt>;
  /** Events since the last call that the user should hear of, such as an alert. */
  takeNotes(): string[];
  /** Gives a note where it is only let go of. With `isLeaving`, nobody has asked for it: its client has gone. */
  close(progress: Progress, isLeaving?: boolean): Promise<string | undefined>;
  /** With `mayBeAsSeen`, those of the last look will do, if the target itself refuses what no longer fits. */
  actions?(progress: Progress, mayBeAsSeen?: boolean): Promise<DeclaredAction[]>;
  capture?(request: CaptureRequest, progress: Progress): Promise<Picture>;
  frame?(knownStamp: string | undefined, progress: Progress): Promise<Frame>;
  /** Asks for the keyboard's focus, and notes it if that is denied. */
  bringForward?(progress: Progress): Promise<void>;
  /** Returns when something may have changed since the last observation, or at the deadline. */
  nextChange?(progress: Progress): Promise<void>;
  /** Returns once it has been quiet for a while; at the deadline, with the work that is still going on. */
  idle?(progress: Progress): Promise<string[]>;
  /** The last step's download, or else one whose end no reply has told yet, once it has ended. Each is given once. */
  nextDownload?(progress: Progress): Promise<Download | undefined>;
  readonly logs?: Logs;
  readonly scripting?: Scripting;
}

/** What a surface needs from the client that uses it. */
export interface Owner {
  settings: Settings;
  /** Throws for a URL that this client may not load. */
  checkUrl(url: string): void;
  /** For text that is saved, and so passes no reply. */
  redact(text: string): string;
  /** Takes on a surface that one of its own opened, and gives its id. */
  welcome(surface: Surface): string;
  /** The id under which a candidate is listed. */
  idOf(candidate: Candidate): string;
  /** Whether this client may see it, and so its title. */
  isAllowed(candidate: Candidate): boolean;
  onEnded(): void;
}

export const NOT_RUNNING = "not running";

/** What an app that declares its actions says of itself. */
export interface AppFacts {
  /** Its own, where it gives one. */
  version?: string;
  bridgeVersion?: number;
  isReachable: boolean;
  /** Why it cannot be used now. */
  problem?: string;
  actionCount?: number;
}

/** The facts by which a window is looked up among the applications that the user has allowed. */
export interface Guarded {
  identity: Identity;
  /** The names of its application, the one to show first. Unset for a window of Handeye's own. */
  appNames?(): string[];
}

/** A surface that exists already and that a client may take. */
export interface Candidate extends Guarded {
  /** The same for the same surface, from one listing to the next. */
  handle: string;
  /** It does not answer, as a tab that its browser has put to sleep. */
  isAsleep?: boolean;
  app?: AppFacts;
  /** We have just started it. It is still only let go when its client leaves, since it may hold unsaved work. */
  isOurs?: boolean;
  bind(owner: Owner, progress: Progress): Promise<Surface>;
  /** Lets go of the bound surface and leaves it open. */
  release(): Promise<void>;
}

export interface ChannelState {
  name: string;
  ready: boolean;
  /** It is switched off or not set up, which is no fault. */
  isAbsent?: boolean;
  /** Its state, or the fix. */
  detail: string;
}

export const EXTENSION_REQUESTS = ["panel", "window", "reload"] as const;

export type ExtensionRequest = (typeof EXTENSION_REQUESTS)[number];

/** The source of one kind of surface. */
export interface Provider {
  readonly kind: TargetKind;
  /** Whether this client's new surfaces are to come from it. Unset means that they are. */
  serves?(settings: Settings): boolean;
  /** Gives the label of the user's browser that has this name. */
  chooseBrowser?(name: string, settings: Settings, progress: Progress): Promise<string>;
  /** Gives what came of it, in a line. */
  askExtension?(request: ExtensionRequest, settings: Settings, progress: Progress): Promise<string>;
  /** Makes a new, empty surface. */
  create?(owner: Owner, progress: Progress): Promise<Surface>;
  /** Calls a tool, and gives its view once that is ready. */
  render?(request: ViewRequest, owner: Owner, progress: Progress): Promise<Rendering & { surface: Surface }>;
  /** Starts an installed application by its name, once `consent` has passed it, and gives its window. */
  launch?(
    name: string,
    settings: Settings,
    progress: Progress,
    consent: (app: Guarded) => Promise<void>,
  ): Promise<Candidate>;
  /** Shows a page in a window of its own, to be tested on. */
  showSample?(
    html: string,
    settings: Settings,
    progress: Progress,
  ): Promise<{ candidate: Candidate; end(): Promise<void> }>;
  /** Gives nothing where this client has none. */
  devices?(settings: Settings): Devices | undefined;
  candidates(settings: Settings, progress: Progress): Promise<Candidate[]>;
  channels(settings: Settings, progress: Progress): Promise<ChannelState[]>;
  dispose(): Promise<void>;
}
