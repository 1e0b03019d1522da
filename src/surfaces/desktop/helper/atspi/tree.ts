/** Our client for AT-SPI, the accessibility service of Linux desktops. */

import { DeliveryUnknown, HandeyeError, messageOf } from "../../../../core/errors.ts";
import type { Rect } from "../../../../core/geometry.ts";
import type { Progress } from "../../../../core/progress.ts";
import { placeTree, takeMatch } from "../placing.ts";
import { type NativeWindow, type Tree, type TreeNode, WALK_MS } from "../platform.ts";
import { programOf } from "../processes.ts";
import { answered, Bus, orElse, REGISTRY, type Ref, Refused, rootOf } from "./bus.ts";
import { HeldConnections } from "./held-connections.ts";
import { isSet } from "./vocabulary.ts";
import { extentsOf, keyOf, refOf, Walk } from "./walk.ts";

interface App {
  name: string;
  /** Straight to the application where it offers that, which halves the cost of a question. */
  bus: Bus;
  address: string;
  toolkit: string;
  /** Its cache is small enough to be fetched whole. */
  usesCache: boolean;
  held: HeldConnections;
}

interface Top {
  key: string;
  ref: Ref;
  title: string;
  bits: number[];
  bounds?: Rect;
}

const LARGEST_CACHE = 3000;
/** Other applications are asked only for their windows' names, and one that hangs is not waited for. */
const BYSTANDER_MS = 400;
const CLICK_ACTIONS = [
  "click",
  "press",
  "toggle",
  "jump",
  "showmenu",
  "check",
  "uncheck",
  "select",
  "open",
  "activate",
];
const SCROLL_ANYWHERE = 6;

async function findAddress(hint: string): Promise<string> {
  const { AT_SPI_BUS_ADDRESS: own, DBUS_SESSION_BUS_ADDRESS: session } = process.env;
  if (own || hint || !session) return own || hint;
  const bus = await Bus.open(session);
  return bus.call<string>(["org.a11y.Bus", "/org/a11y/bus"], "org.a11y.Bus.GetAddress").finally(() => bus.close());
}

export class Atspi implements Tree {
  readonly name = "AT-SPI";
  private readonly pids = new Map<string, Promise<number | undefined>>();
  private readonly apps = new Map<string, Promise<App>>();
  /** The object that holds each one which was read. */
  private parents = new Map<string, string>();

  private constructor(private readonly bus: Bus) {}

  /** `hint` is the address that the display knows, if any. */
  static async open(hint: string): Promise<Atspi> {
    try {
      const address = await findAddress(hint);
      if (!address) throw new Error("its address is unknown");
      const bus = await Bus.open(address);
      // Until somebody listens, GTK 3 keeps no cache and sends no events.
      for (const kind of ["object:", "window:"])
        await bus.call([REGISTRY[0], "/org/a11y/atspi/registry"], "Registry.RegisterEvent", "sass", kind, [], "");
      return new Atspi(bus);
    } catch (error) {
      throw new HandeyeError(
        `the accessibility bus cannot be reached (${messageOf(error)}). Install at-spi2-core, and run handeye setup again from the desktop`,
      );
    }
  }

  get isOpen(): boolean {
    return this.bus.isOpen;
  }

  onChange(listener: (pid: number | undefined, toggled?: string) => void): void {
    this.bus.onSignal(({ sender, path = "", member, body }) => {
      if (!sender?.startsWith(":")) return;
      const toggled = member === "StateChanged" && body?.[0] === "checked" ? keyOf([sender, path]) : undefined;
      void this.pidOf(sender).then((pid) => listener(pid, toggled));
    });
  }

  /** For a window system that does not list its windows. Their places are unknown. */
  async windows(progress: Progress): Promise<(NativeWindow & { isActive: boolean })[]> {
    const describe = async (name: string): Promise<(NativeWindow & { isActive: boolean })[]> => {
      const [pid, app, tops] = await Promise.all([
        this.pidOf(name),
        this.bus.get<string>(rootOf(name), "Accessible.Name"),
        this.topsOf(name, this.bus),
      ]);
      return tops.map(({ ref, title, bits, bounds }, i) => ({
        id: keyOf(ref),
        pid,
        app,
        title,
        bounds: { width: 0, height: 0, ...bounds, x: 0, y: 0 },
        kind: !title ? "popup" : i > 0 && isSet(bits, "modal") ? "dialog" : "main",
        isModal: isSet(bits, "modal"),
        isActive: isSet(bits, "active"),
      }));
    };
    const names = await this.appNames(progress);
    const known = (name: string): Promise<(NativeWindow & { isActive: boolean })[]> =>
      this.apps.has(name)
        ? answered(orElse(describe(name), []), progress)
        : orElse(progress.allow(BYSTANDER_MS).race(describe(name), ""), []);
    return (await Promise.all(names.map(known))).flat();
  }

  async read(windows: NativeWindow[], extent: "screen" | "all", progress: Progress): Promise<(TreeNode | undefined)[]> {
    const apps = await this.appsOf(windows[0] as NativeWindow, progress);
    const begin = async (app: App): Promise<[Walk, Top[]]> => {
      const walk = new Walk(app.bus, extent, app.toolkit, progress);
      const [tops, size] = await Promise.all([
        this.topsOf(app.name, app.bus),
        app.usesCache ? walk.loadCache(app.name) : 0,
      ]);
      if (size > LARGEST_CACHE) app.usesCache = false;
      return [walk, tops];
    };
    const readApp = async ([walk, tops]: [Walk, Top[]]): Promise<(TreeNode | undefined)[]> => {
      const roots: (TreeNode | undefined)[] = [];
      // In turn, since a menu may hang both under its menu bar and under a window of its own.
      for (const window of windows) {
        const top = takeMatch(tops, window);
        const root = top && (await walk.read(top.ref));
        roots.push(root && placeTree(root, window));
      }
      return roots;
    };
    const beginnings = apps.map(begin);
    const reading = Promise.all(beginnings.map((beginning) => orElse(beginning.then(readApp), [])));
    // An application that hangs shows it at once. One with a large tree needs the time of a whole walk.
    await answered(Promise.allSettled(beginnings), progress);
    const readings = await answered(reading, progress, WALK_MS);
    const roots = windows.map((_, i) => readings.map((reading) => reading[i]).find(Boolean));
    this.rememberParents(roots);
    return roots;
  }

  async press(node: TreeNode, progress: Progress): Promise<boolean> {
    const ref = refOf(node.key);
    const parent = this.parents.get(node.key);
    const { bus, toolkit, address } = await this.appNamed(ref[0]);
    // With no connection of its own, as in a Flatpak, a dialog would deadlock GTK 3. See `HeldConnections`.
    if (!address && toolkit === "gtk3") return false;
    const count = await answered(orElse(bus.get<number>(ref, "Action.NActions"), 0), progress);
    const names = await answered(
      Promise.all(
        Array.from({ length: Math.min(count, 8) }, (_, i) =>
          orElse(bus.call<string>(ref, "Action.GetName", "i", i), ""),
        ),
      ),
      progress,
    );
    // To activate a row is to open it, which a click does not.
    const isEntry = ["cell", "option", "treeitem", "row"].includes(node.role);
    const index = CLICK_ACTIONS.filter((action) => !isEntry || action === "click" || action === "select")
      .map((action) => names.findIndex((name) => name.toLowerCase() === action))
      .find((found) => found >= 0);
    if (index !== undefined) return this.act(ref, progress, "Action.DoAction", "i", index);
    if (node.role !== "tab" || !parent) return false;
    return this.act(
      refOf(parent),
      progress,
      "Selection.SelectChild",
      "i",
      await answered(bus.call(ref, "Accessible.GetIndexInParent"), progress),
    );
  }

  async setText(node: TreeNode, text: string, progress: Progress): Promise<boolean> {
    const ref = refOf(node.key);
    // The text of a spin button is not its value until the focus leaves it.
    const isNumber =
      node.role === "slider" || (node.role === "spinbutton" && /^\s*[-+]?(\d+(\.\d+)?|\.\d+)\s*$/.test(text));
    if (!isNumber) {
      const isWritten = await this.act(ref, progress, "EditableText.SetTextContents", "s", text);
      const { bus } = await this.appNamed(ref[0]);
      const moveCaret = async (): Promise<unknown> =>
        bus.call(ref, "Text.SetCaretOffset", "i", await bus.get(ref, "Text.CharacterCount"));
      if (isWritten) await orElse(answered(moveCaret(), progress), undefined);
      return isWritten;
    }
    return this.act(
      ref,
      progress,
      "org.freedesktop.DBus.Properties.Set",
      "ssv",
      "org.a11y.atspi.Value",
      "CurrentValue",
      ["d", Number(text)],
    );
  }

  async insertText(node: TreeNode, text: string, progress: Progress): Promise<boolean> {
    const ref = refOf(node.key);
    const { bus } = await this.appNamed(ref[0]);
    const asking = [bus.get<number>(ref, "Text.CaretOffset"), bus.call<number>(ref, "Text.GetNSelections")];
    const [caret = -1, selections] = await answered(orElse(Promise.all(asking), []), progress);
    // Deleting a selection and inserting are two steps, and keys do both in one. Toolkits differ on the length's unit.
    if (caret < 0 || selections !== 0) return false;
    const { toolkit } = await this.appNamed(ref[0]);
    const isInserted = await this.act(
      ref,
      progress,
      "EditableText.InsertText",
      "isi",
      caret,
      text,
      toolkit === "qt" ? text.length : Buffer.byteLength(text),
    );
    if (isInserted)
      await answered(
        orElse(bus.call(ref, "Text.SetCaretOffset", "i", caret + (toolkit === "qt" ? text : [...text]).length), 0),
        progress,
      );
    return isInserted;
  }

  focus(node: TreeNode, progress: Progress): Promise<boolean> {
    return this.act(refOf(node.key), progress, "Component.GrabFocus");
  }

  scrollTo(node: TreeNode, progress: Progress): Promise<boolean> {
    return this.act(refOf(node.key), progress, "Component.ScrollTo", "u", SCROLL_ANYWHERE);
  }

  /**
   * An action may open a dialog that runs until it is closed, and the connection that asked for it is stuck until
   * then. So each action has a connection of its own, where the application offers that.
   */
  private async act(
    ref: Ref,
    progress: Progress,
    method: string,
    signature?: string,
    ...body: unknown[]
  ): Promise<boolean> {
    const app = await this.appNamed(ref[0]);
    const { address, held } = app;
    // Every other method is answered only once it has run.
    const isAnsweredFirst = method === "Action.DoAction";
    const tops = address && isAnsweredFirst ? await answered(orElse(this.topsOf(app.name, app.bus), []), progress) : [];
    const windows = tops.map(({ key }) => key);
    if (windows.length > 0) held.releaseFinished(windows);
    let mayBeRunning = isAnsweredFirst;
    const bus = address ? await orElse(Bus.open(address, true), undefined) : this.bus;
    if (!bus) return false;
    try {
      return (await answered(bus.call(ref, method, signature, ...body), progress)) !== false;
    } catch (error) {
      if (error instanceof Refused && /Unknown|NotSupported|InvalidArgs|Failed/.test(error.name)) return false;
      // An application that quits on this action never answers it.
      if (error instanceof Refused) return true;
      mayBeRunning = true;
      throw new DeliveryUnknown(messageOf(error));
    } finally {
      if (address && mayBeRunning) held.hold(bus, windows);
      else if (address) bus.close();
    }
  }

  private rememberParents(roots: (TreeNode | undefined)[]): void {
    if (this.parents.size > 10_000) this.parents = new Map();
    const visit = (node: TreeNode): void => {
      for (const child of node.children) {
        if (child.role === "tab") this.parents.set(child.key, node.key);
        visit(child);
      }
    };
    for (const root of roots) if (root) visit(root);
  }

  private pidOf(name: string): Promise<number | undefined> {
    const pid =
      this.pids.get(name) ?? orElse(this.bus.askDaemon<number>("GetConnectionUnixProcessID", name), undefined);
    this.pids.set(name, pid);
    return pid;
  }

  private async appNames(progress: Progress): Promise<string[]> {
    const names = (await answered(orElse(this.bus.call<Ref[]>(REGISTRY, "Accessible.GetChildren"), []), progress)).map(
      ([name]) => name,
    );
    for (const name of this.pids.keys())
      if (!names.includes(name)) for (const map of [this.pids, this.apps]) map.delete(name);
    return names;
  }

  private async appsOf({ pid, title }: NativeWindow, progress: Progress): Promise<App[]> {
    const names = await this.appNames(progress);
    const pids = await Promise.all(names.map((name) => this.pidOf(name)));
    let own = names.filter((_, i) => pid !== undefined && pids[i] === pid);
    if (own.length === 0 && title) {
      // A sandboxed application reaches the bus through a proxy, so only its windows' names tell it.
      const proxies = names.filter((_, i) => programOf(pids[i]) === "xdg-dbus-proxy");
      const tops = await Promise.all(
        proxies.map((name) => orElse(progress.allow(BYSTANDER_MS).race(this.topsOf(name, this.bus), ""), [])),
      );
      own = proxies.filter((_, i) => tops[i]?.some((top) => top.title === title));
    }
    return answered(Promise.all(own.map((name) => this.appNamed(name))), progress);
  }

  private appNamed(name: string): Promise<App> {
    const meet = async (): Promise<App> => {
      const root = rootOf(name);
      const [kind, version, offered] = await Promise.all([
        orElse(this.bus.get<string>(root, "Application.ToolkitName"), ""),
        orElse(this.bus.get<string>(root, "Application.Version"), ""),
        orElse(this.bus.call<string>(root, "Application.GetApplicationBusAddress"), ""),
        this.bus.askDaemon("AddMatch", `type='signal',sender='${name}'`),
      ]);
      const toolkit = kind.toLowerCase() + (/^gtk$/i.test(kind) ? version.split(".")[0] : "");
      const direct = offered.startsWith("unix:") ? await orElse(Bus.open(offered, true), undefined) : undefined;
      return {
        name,
        toolkit,
        bus: direct ?? this.bus,
        address: direct ? offered : "",
        usesCache: toolkit === "gtk3",
        held: new HeldConnections(),
      };
    };
    const app = this.apps.get(name) ?? meet();
    this.apps.set(name, app);
    return app;
  }

  private async topsOf(name: string, bus: Bus): Promise<Top[]> {
    const describe = async (ref: Ref): Promise<Top[]> => {
      const [title, bits, bounds] = await Promise.all([
        bus.get<string>(ref, "Accessible.Name"),
        bus.call<number[]>(ref, "Accessible.GetState"),
        extentsOf(bus, ref),
      ]);
      // A dialog of GTK 4 never says that it is showing.
      return isSet(bits, "showing") || isSet(bits, "visible") ? [{ key: keyOf(ref), ref, title, bits, bounds }] : [];
    };
    const refs = await bus.call<Ref[]>(rootOf(name), "Accessible.GetChildren");
    return (await Promise.all(refs.map((ref) => orElse(describe(ref), [])))).flat();
  }
}
