import { HandeyeError } from "../../../core/errors.ts";
import { PASSWORD_BINDING } from "../../../page/bindings.ts";
import { REMOTE } from "../../../page/remote.ts";
import { ignoreFailure, type Session } from "../cdp/connection.ts";
import { pageScripts } from "./scripts.ts";
import { DocumentGone, World } from "./world.ts";

/** An element of one document. */
export interface Handle {
  world: World;
  key: string;
}

export interface FrameHooks {
  /** Gives the commands that others need sent to a session before its page runs. */
  prepare(session: Session): Promise<unknown>[];
  prepareWorker(session: Session): Promise<unknown>[];
  onPassword(value: string): void;
}

/** Keeps our scripts running in every frame of a tab, in whichever process the frame lives. */
export class Frames {
  private readonly scripts = pageScripts();
  private readonly worlds = new Map<string, World>();
  /** The session of each frame's process. */
  private readonly sessions = new Map<string, Session>();

  constructor(
    private readonly root: Session,
    readonly mainId: string,
    private readonly hooks: FrameHooks,
  ) {}

  /** With `isBlank`, the document that is there now gets our scripts only if somebody looks at it. */
  async start(isBlank: boolean): Promise<void> {
    await this.adopt(this.root, this.mainId, !isBlank);
  }

  has(frameId: string): boolean {
    return this.sessions.has(frameId);
  }

  get all(): World[] {
    return [...this.worlds.values()];
  }

  main(): Promise<World> {
    return this.worldOf(this.mainId);
  }

  static keyFor(world: World, key: string): string {
    return `${world.serial}:${key}`;
  }

  find(tabKey: string): Handle | undefined {
    const [serial, key] = tabKey.split(":") as [string, string];
    const world = this.all.find((candidate) => candidate.serial === Number(serial));
    return world && { world, key };
  }

  handleOf(tabKey: string): Handle {
    const handle = this.find(tabKey);
    if (!handle) throw new HandeyeError("it is no longer on the page; take a new snapshot");
    return handle;
  }

  /** The document that an `iframe` element shows. */
  async inside({ world, key }: Handle): Promise<World> {
    let frameId = world.childFrames.get(key);
    if (frameId === undefined || !this.sessions.has(frameId)) {
      const { node } = await world.withElement({ key }, (objectId) =>
        world.session.send("DOM.describeNode", { objectId }),
      );
      if (!node.frameId) throw new DocumentGone();
      frameId = node.frameId;
      world.childFrames.set(key, frameId);
    }
    const inner = await this.worldOf(frameId, world.session);
    inner.host = { world, key };
    return inner;
  }

  /** The innermost document that holds the focus. */
  async focused(): Promise<World> {
    let world = await this.main();
    for (let key = await world.call("focusedFrame"); key; key = await world.call("focusedFrame")) {
      world = await this.inside({ world, key });
    }
    return world;
  }

  async worldOf(frameId: string, parentSession: Session = this.root): Promise<World> {
    const known = this.worlds.get(frameId);
    if (known) return known;
    // A frame that has run no script has no world until one is asked for.
    const session = this.sessions.get(frameId) ?? parentSession;
    await session.send("Page.createIsolatedWorld", { frameId, worldName: this.scripts.channel }).catch((error) => {
      // The extension says why a page is closed to it.
      if (error instanceof HandeyeError) throw error;
    });
    const world = this.worlds.get(frameId);
    if (!world) throw new DocumentGone();
    const { value: hasAgent } = await world.run(REMOTE.hasAgent);
    if (!hasAgent) await world.run(`() => { ${this.scripts.agent} }`);
    return world;
  }

  private drop(isGone: (world: World) => boolean): void {
    for (const world of this.all.filter(isGone)) {
      world.isGone = true;
      this.worlds.delete(world.frameId);
    }
  }

  private adopt(session: Session, frameId: string, runImmediately = true): Promise<unknown> {
    const { channel, agent, tracker } = this.scripts;
    const children = new Map<string, Session>();
    this.sessions.set(frameId, session);
    session.on("Runtime.executionContextCreated", ({ context }) => {
      if (context.name !== channel) return;
      const id: string = context.auxData.frameId;
      this.drop((world) => world.frameId === id);
      this.sessions.set(id, session);
      this.worlds.set(id, new World(session, id, context));
    });
    session.on("Runtime.executionContextDestroyed", (event) =>
      this.drop((world) => world.context.uniqueId === event.executionContextUniqueId),
    );
    session.on("Runtime.executionContextsCleared", () => this.drop((world) => world.session === session));
    // The process that a frame has moved out of may be the last to hear of it.
    session.on("Page.frameNavigated", ({ frame }) => {
      this.drop((world) => world.frameId === frame.id && world.session !== session);
      this.sessions.set(frame.id, session);
    });
    session.on("Page.frameDetached", (event) => {
      if (event.reason === "remove") this.sessions.delete(event.frameId);
    });
    session.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      const child = session.child(sessionId);
      if (targetInfo.type === "iframe") {
        children.set(sessionId, child);
        ignoreFailure(this.adopt(child, targetInfo.targetId));
      } else if (targetInfo.type.endsWith("worker")) ignoreFailure(Promise.all(this.hooks.prepareWorker(child)));
      ignoreFailure(child.send("Runtime.runIfWaitingForDebugger"));
    });
    session.on("Target.detachedFromTarget", ({ sessionId }) => {
      const child = children.get(sessionId);
      children.delete(sessionId);
      this.drop((world) => world.session === child);
      for (const [id, owner] of this.sessions) if (owner === child) this.sessions.delete(id);
    });

    session.on("Runtime.bindingCalled", ({ name, payload }) => {
      if (name === PASSWORD_BINDING) this.hooks.onPassword(payload);
    });

    // Sent together: a new frame is paused until the command that follows these.
    return Promise.all([
      session.send("Page.enable"),
      session.send("Runtime.enable"),
      session.send("Runtime.addBinding", { name: PASSWORD_BINDING, executionContextName: channel }),
      session.send("Page.addScriptToEvaluateOnNewDocument", {
        source: agent,
        worldName: channel,
        runImmediately,
      }),
      session.send("Page.addScriptToEvaluateOnNewDocument", { source: tracker, runImmediately }),
      session.send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }),
      ...this.hooks.prepare(session),
    ]);
  }
}
