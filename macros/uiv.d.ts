/**
 * A macro is JavaScript that calls uiv.*. Each call waits until it is done, so no await is needed.
 *
 *   uiv.goto("https://shop.example/login");
 *   uiv.page.fill('textbox "Email"', uiv.args.email);
 *   uiv.page.fill("css=#password", "{{SHOP_PASSWORD}}");
 *   uiv.page.click('button "Sign in"');
 *   uiv.result({ total: uiv.$(".total").text, file: uiv.download("link=Report") });
 *
 * - A locator is css=, id=, name=, link=, xpath= or ref=N; a bare one is CSS. The snapshot's own words work too, also in
 *   windows, and outlast a new layout: 'button "Delete" in "Alice"'. All reach into frames and shadow roots.
 * - Finders and actions wait 10 s for their element, then throw. So wait for an element, not with uiv.sleep.
 * - Every action is verified. failed and no_match throw; no_change is returned, and logged as a warning.
 * - {{NAME}} types a secret that the user has stored, if it stands in the script or its arguments.
 * - There is no document, fetch or require. uiv.evaluate runs code in the page.
 */
declare const uiv: Uiv;

// # finders

/** A copy, taken when it was found. Before any input, Handeye checks that it is still there. */
interface Match {
  /** Its middle: in the viewport's CSS pixels for "browser", in the screen's pixels for "desktop". */
  readonly x: number;
  readonly y: number;
  readonly rect: { left: number; top: number; width: number; height: number };
  readonly scope: "browser" | "desktop" | "image";
  readonly text: string;
  readonly visible: boolean;
  /** Of an image, up to 1. */
  readonly score?: number;
}

interface ElementMatch extends Match {
  /** Empty for a password. */
  readonly value: string;
  readonly tag: string;
  /** Always false: x and y count from the tab's corner, also in a frame. */
  readonly frameLocal: boolean;
  readonly inFrame: boolean;
  readonly attributes: Record<string, string>;
  getAttribute(name: string): string | null;
  innerText(): string;
  textContent(): string;
  inputValue(): string;
  isVisible(): boolean;
  isEnabled(): boolean;
  isChecked(): boolean;
  scrollIntoViewIfNeeded(): Verdict;
}

interface Waiting {
  /** In seconds. */
  timeout?: number;
  /** With false, a finder still waits, then gives null or []. For something optional, add a short timeout. */
  required?: boolean;
}

interface Finding extends Waiting {
  includeHidden?: boolean;
  /** Waits until its text or value holds this; with true, until there is any. */
  hasText?: true | string | RegExp;
  textMatches?: string | RegExp;
}

/** Text is sought as a part, in any case, unless exact. With all, the result is an array. */
type GetBy<More = object> = <All extends boolean = false>(
  text: string | RegExp,
  options?: Finding & More & { exact?: boolean; all?: All },
) => All extends true ? ElementMatch[] : ElementMatch;

interface Uiv {
  /** The first that is visible. The snapshot's words must fit one element, by its whole name and a whole cell. */
  $(locator: string, options?: Finding): ElementMatch;
  $$(locator: string, options?: Finding): ElementMatch[];
  findElement: Uiv["$"];
  findElements: Uiv["$$"];
  /** Takes an ARIA role in place of the text. */
  getByRole: GetBy<{ name?: string | RegExp }>;
  getByText: GetBy;
  getByLabel: GetBy;
  getByPlaceholder: GetBy;
  getByTitle: GetBy;
  getByAltText: GetBy;
  getByTestId: GetBy;
}

// # page

/** A locator or a match. */
type Target = string | Match;

interface Verdict {
  verdict: "matched" | "changed" | "no_change";
  detail?: string;
  /** Of a call step. */
  result?: unknown;
}

interface DeclaredAction {
  name: string;
  description: string;
  schema: object;
  readOnly: boolean;
  disabled: boolean;
  needsConfirmation: boolean;
}

/** A step of the act tool. */
interface Step {
  do: string;
  on?: Target | number;
  to?: Target | number;
  text?: string;
  values?: string[];
  x?: number;
  y?: number;
  args?: object;
  confirm?: boolean;
  expect?: string;
}

interface Uiv {
  /** Opens a tab if there is none. An HTTP error throws. */
  goto(url: string): Verdict;
  open: Uiv["goto"];
  page: {
    /** Real input, hit-tested. An invalid form throws. A confirm dialog must be answered: click 'button "OK"'. */
    click(target: Target, options?: Clicking): Verdict;
    /** Replaces the value, and reads it back. Dates are ISO. Keys such as ${KEY_ENTER} may follow. */
    fill(target: Target, text: string | number): Verdict;
    type: Uiv["page"]["fill"];
    /** By label, "value=v" or "index=n". */
    selectOption(target: Target, option: string | string[]): Verdict;
    select: Uiv["page"]["selectOption"];
    check(target: Target): Verdict;
    uncheck(target: Target): Verdict;
    setChecked(target: Target, checked: boolean): Verdict;
    scrollIntoViewIfNeeded(target: Target): Verdict;
  };
  /**
   * Runs in the page, and gives JSON data. A string must return. A function sees only its argument.
   * An agent's script cannot use it while a field holds a password, nor type a secret into a page where it has run.
   */
  evaluate<Value, Argument>(code: string | ((argument: Argument) => Value), argument?: Argument): Awaited<Value>;
  eval: Uiv["evaluate"];
  /** As the act tool, on the current target. It has upload, drag, scroll, back and reload too. */
  act(steps: Step[] | Step): Verdict[];
  /** Calls a declared action of the current app or page, and gives its result. It waits while the app asks its user. */
  call<Result>(action: string, args?: object, options?: { confirm?: boolean }): Result;
  actions(): DeclaredAction[];
  /** As the snapshot tool. Its numbers work in act and as ref=N. */
  snapshot(options?: SnapshotOptions): string;
  /** As the wait tool. */
  waitFor(condition: { text?: string; gone?: string; url?: string; until?: "idle" | "download" } & Waiting): void;
}

interface SnapshotOptions {
  find?: string;
  within?: string | number;
  full?: boolean;
  page?: number;
  boxes?: boolean;
  channel?: "cdp" | "tree" | "ocr";
}

// # input

interface Clicking {
  button?: "left" | "right" | "middle";
  clickCount?: 1 | 2;
  /** Which pixels x and y are. */
  scope?: "browser" | "desktop";
}

/** down and up may leave out the place. */
interface Pointing {
  (target?: Target, options?: Clicking): Verdict;
  (x: number, y: number, options?: Clicking): Verdict;
}

interface Watching extends Waiting {
  stillMs?: number;
}

/** What is down when the macro ends is let go. */
interface Uiv {
  /** Input to the tab. Each call waits for the navigation that it causes. */
  browser: {
    click: Pointing;
    move: Pointing;
    down: Pointing;
    up: Pointing;
    hover: Uiv["browser"]["move"];
    /** At the caret. The script may write keys into it, as in "${KEY_CTRL+KEY_A}x${KEY_ENTER}". */
    type(text: string, options?: { nav?: boolean }): Verdict;
    /** Such as "Enter" or "Control+S". It stays down for delay milliseconds. */
    press(keys: string, options?: { delay?: number; nav?: boolean }): Verdict;
    run: Uiv["app"]["run"];
    mouse: {
      click: Uiv["browser"]["click"];
      move: Uiv["browser"]["move"];
      down: Uiv["browser"]["down"];
      up: Uiv["browser"]["up"];
      wheel(dx: number, dy: number): Verdict;
    };
    keyboard: {
      type: Uiv["browser"]["type"];
      press: Uiv["browser"]["press"];
      down(key: string): Verdict;
      up(key: string): Verdict;
    };
  };
  /**
   * The real mouse and keyboard, in the window of uiv.use or uiv.launch. With none, they go to the whole screen, which
   * needs HANDEYE_DESKTOP=full. A match in a visible browser is taken to its place on the screen.
   */
  desktop: {
    click: Pointing;
    move: Pointing;
    down: Pointing;
    up: Pointing;
    type: Uiv["browser"]["type"];
    press: Uiv["browser"]["press"];
    mouse: {
      click: Uiv["desktop"]["click"];
      move: Uiv["desktop"]["move"];
      down: Uiv["desktop"]["down"];
      up: Uiv["desktop"]["up"];
      wheel: Uiv["browser"]["mouse"]["wheel"];
    };
    keyboard: {
      type: Uiv["browser"]["type"];
      press: Uiv["browser"]["press"];
      down: Uiv["browser"]["keyboard"]["down"];
      up: Uiv["browser"]["keyboard"]["up"];
      /** Pastes it, for remote desktops: clicks focus, fills the clipboard, waits settle (1000 ms), presses chord. Types where the clipboard holds more than text. */
      insertText(text: string, options?: { chord?: string; settle?: number; focus?: Target }): Verdict;
    };
    /** Until no pixel has changed for stillMs (800). The timeout is 15 s. */
    waitStill(area?: Area, options?: Watching): { waitedMs: number; timedOut?: true };
    waitChange(area?: Area, options?: Watching): { waitedMs: number; timedOut?: true };
  };
}

// # sight

type Area = Match | { x: number; y: number; width: number; height: number };

interface Looking extends Waiting {
  /** Default: that of area, or of the current target. */
  scope?: "browser" | "desktop";
  area?: Area;
}

interface ImageOptions extends Looking {
  /** From 0.1 to 1. Default: 0.8. */
  minScore?: number;
  /** The image has a green anchor and a pink target. Default: whether its name ends in _relative.png. */
  relative?: boolean;
}

/** engine and language are taken and not used: the OCR is the one that setup installs. */
interface Reading extends Looking {
  /** A stored picture, in place of the screen. */
  image?: string;
  engine?: string;
  language?: string;
}

interface Uiv {
  /** The best match on screen. The PNG lies beside the macro or in the store; macros save_image makes one. */
  findImage(file: string, options?: ImageOptions): Match;
  /** In reading order, up to 50. */
  findImages(file: string, options?: ImageOptions): Match[];
  /** The largest patch of a colour such as "#ff8800". */
  findColor(color: string, options?: Looking): Match;
  findColors(color: string, options?: Looking): Match[];
  /** Such as "#ff8800". */
  pixel(x: number, y: number, options?: Looking): string;
  pixels(area: Area, options?: Looking): { width: number; height: number; colors: string[] };
  ocr: {
    /** Whole words, in any case. ? is any one character, and * any number. */
    findText(text: string, options?: Reading): Match;
    findTexts(text: string, options?: Reading): Match[];
    read(options?: Reading): string;
  };
  offset(match: Match, dx: number, dy: number): Match;
  lastCapture(): { id: number; ageMs: number } | null;
  /** Each saves a PNG, and gives its name. */
  shot: {
    viewport(name?: string): string;
    page(name?: string): string;
    desktop(name?: string): string;
    element(target: Target, name?: string): string;
    /** An image for findImage. */
    area(area: Area, name: string, size?: { width: number; height: number }): string;
  };
}

// # targets

interface Tab {
  index: number;
  id: string;
  title: string;
  url: string;
  active: boolean;
  current: boolean;
}

/** An index from 1, an entry of the list, or a part of the URL or title. */
type WhichTab = number | Tab | { url: string } | { title: string } | { newest: true };

interface WindowRect {
  x: number;
  y: number;
  width: number;
  height: number;
  state: string;
}

interface Uiv {
  /** Makes a window or tab current, by a part of its title. */
  use(title: string): { id: string; kind: string; title: string };
  /** Starts an installed application, and makes its window current. */
  launch(app: string): { id: string; kind: string; title: string };
  /** A tab that a page opens is not turned to by itself. */
  tabs: {
    /** With all, also the user's own in an attached browser. */
    list(options?: { all?: boolean }): Tab[];
    open(url: string): Tab;
    select(tab: WhichTab): Tab;
    /** Gives the tab that is current afterwards. */
    close(tab?: WhichTab): Tab | null;
  };
  /** The browser's window. */
  window: {
    /** Sets the size of the viewport. */
    resize(width: number, height: number): WindowRect;
    move(x: number, y: number): WindowRect;
    rect(): WindowRect;
    focus(): WindowRect;
    minimize(): WindowRect;
  };
}

// # data

type Cell = string | number | boolean | null;

interface Shelf {
  store?: "csv" | "screenshots" | "vision";
}

/**
 * A bare name is a file in data/ of Handeye's home, or one that exists beside the macro or in the working folder, or one
 * that this run has downloaded. write replaces one outside data/ only after reading it.
 * A path such as "./out.csv" must lie in HANDEYE_ROOTS. To write over it unread, as a daily run does, give replace.
 */
interface Uiv {
  csv: {
    /** Every row that is not empty, the header too. The delimiter is found by itself. */
    read(file: string, options?: { delimiter?: string }): string[][];
    /** What was read and not changed stays as it was. A new cell that would run as a formula gets an apostrophe, which read takes off. */
    write(file: string, rows: Cell[][], options?: { delimiter?: string; replace?: boolean }): void;
    append(file: string, rows: Cell[] | Cell[][], options?: { delimiter?: string }): void;
    exists(file: string): boolean;
    list(): string[];
  };
  text: {
    read(file: string): string;
    write(file: string, text: string, options?: { replace?: boolean }): void;
  };
  files: {
    list(options?: Shelf): string[];
    exists(name: string, options?: Shelf): boolean;
    /** Its whole path, for a file dialog. */
    path(name: string, options?: Shelf): string;
    remove(name: string, options?: Shelf): void;
    /** "log" is this run's log. */
    exportToDownloads(name: string, options?: Shelf): string;
  };
  exportToDownloads: Uiv["files"]["exportToDownloads"];
  /** Saves a URL, a link or an image, or what a button or a function sets off. Gives the name; no file is overwritten. */
  download(what: Target | (() => void), options?: { as?: string; timeout?: number; wait?: boolean }): string;
  /** An agent's script reads and pastes only what it has copied or written itself. */
  clipboard: {
    read(): string;
    write(text: string): void;
  };
}

// # run

/** The comment "// @include name" puts another macro's code in its place. */
interface Uiv {
  /** From run_macro's args, or from key=value in the shell. */
  readonly args: Record<string, string>;
  /** The options that a calling macro has given beside timeoutMs. */
  readonly context: Record<string, unknown>;
  /** False while an included file runs. */
  readonly main: boolean;
  /** JSON data up to 1 MB, for the caller. return does the same. */
  result(value: unknown): void;
  app: {
    /** Runs another macro on the same targets, and gives its result. */
    run<Result>(name: string, args?: unknown, options?: { timeoutMs?: number; [more: string]: unknown }): Result;
  };
  log(value: unknown, color?: string): void;
  /** Shows its words, without markup, on the page until that is left. "" hides it. */
  banner(text: string, options?: { seconds?: number; position?: "top" | "bottom"; tone?: "green" | "red" }): void;
  /** Milliseconds, or such as "2s" or "1m". */
  sleep(time: number | string): void;
  /** Ends the macro as a success, and cannot be caught. To fail, throw an Error. */
  exit(reason?: string): never;
  /** Special are !TIMEOUT_WAIT, !TIMEOUT_PAGELOAD, !TIMEOUT_DOWNLOAD (seconds), !OS, !BROWSER and !CLIPBOARD. */
  getVar<Value>(name: string, fallback?: Value): Value;
  setVar(name: string, value: unknown): void;
}

// # ai

/** These need the user's models, and send them what they are given. */
interface Uiv {
  ai: {
    /** The text model; with images, the vision model. With json, the answer is parsed. */
    ask<Answer = string>(prompt: string, options?: { images?: string[]; json?: boolean }): Answer;
    /** The vision model points at it in a screenshot. It does not wait. */
    find(what: string, options?: { scope?: "browser" | "desktop" }): Match;
    /** As the browse tool, on the current target. Throws unless it ends done. */
    computerUse(goal: string): string;
  };
}
