import type { Protocol } from "devtools-protocol";
import { HandeyeError } from "../../../core/errors.ts";
import type { AgentMethods, AgentReply } from "../../../page/agent/main.ts";
import { REMOTE } from "../../../page/remote.ts";
import { CdpError, ignoreFailure, type Session } from "../cdp/connection.ts";
import { release } from "./handles.ts";

/** The document was replaced or closed while we were talking to it. */
export class DocumentGone extends HandeyeError {
  constructor() {
    super("the page was replaced meanwhile; take a new snapshot");
  }
}

type Result<Method extends keyof AgentMethods> = Awaited<ReturnType<AgentMethods[Method]>>;

let lastSerial = 0;

/** Our agent in one document of one frame. */
export class World {
  /** Tells this document from every other, also from an earlier one in the same frame. */
  readonly serial = ++lastSerial;
  /** The `iframe` element that shows this document. */
  host?: { world: World; key: string };
  /** The frames that this document's `iframe` elements show, by their keys. */
  readonly childFrames = new Map<string, string>();
  isGone = false;
  private dueEnd?: NodeJS.Immediate;

  constructor(
    readonly session: Session,
    readonly frameId: string,
    readonly context: Protocol.Runtime.ExecutionContextDescription,
  ) {}

  /** This world, then those around it, up to the top. */
  get lineage(): World[] {
    return [this, ...(this.host?.world.lineage ?? [])];
  }

  call<Method extends keyof AgentMethods>(
    method: Method,
    ...args: Parameters<AgentMethods[Method]>
  ): Promise<Result<Method>> {
    const endsWatch = this.dueEnd !== undefined;
    clearImmediate(this.dueEnd);
    this.dueEnd = undefined;
    return this.reply(REMOTE.call, [{ value: method }, { value: args }, { value: endsWatch }]);
  }

  /** Another call mostly follows at once, and takes this along. */
  endWatch(): void {
    this.dueEnd ??= setImmediate(() => ignoreFailure(this.call("end")));
  }

  /** Calls a method whose first argument is an element that only the browser can name. */
  callOn<Method extends "beginUpload" | "giveFiles">(
    method: Method,
    objectId: string,
    ...rest: unknown[]
  ): Promise<Result<Method>> {
    // To begin a watch ends the last one.
    clearImmediate(this.dueEnd);
    this.dueEnd = undefined;
    return this.reply(REMOTE.callOn, [{ value: method }, { objectId }, { value: rest }]);
  }

  /** Lends the browser's own handle of an element to `use`. */
  async withElement<T>(
    element: { key: string } | { backendNodeId: number },
    use: (objectId: string) => Promise<T>,
  ): Promise<T> {
    const object =
      "key" in element
        ? await this.run(REMOTE.elementOf, [{ value: element.key }])
        : (await this.session.send("DOM.resolveNode", { ...element, executionContextId: this.context.id })).object;
    try {
      return await use(object.objectId as string);
    } finally {
      release(this.session, object);
    }
  }

  async run(
    functionDeclaration: string,
    args: Protocol.Runtime.CallArgument[] = [],
  ): Promise<Protocol.Runtime.RemoteObject> {
    if (this.isGone) throw new DocumentGone();
    // A plain context id is reused by the next process, so a late call could land in another page.
    const params = { functionDeclaration, arguments: args, uniqueContextId: this.context.uniqueId, awaitPromise: true };
    const { result, exceptionDetails } = await this.session.send("Runtime.callFunctionOn", params).catch((error) => {
      throw error instanceof CdpError ? new DocumentGone() : error;
    });
    if (!exceptionDetails) return result;
    release(this.session, result, exceptionDetails.exception);
    throw new Error(`in the page: ${exceptionDetails.exception?.description ?? exceptionDetails.text}`);
  }

  private async reply<T>(functionDeclaration: string, args: Protocol.Runtime.CallArgument[]): Promise<T> {
    const reply: AgentReply = JSON.parse((await this.run(functionDeclaration, args)).value);
    if ("refusal" in reply) throw new HandeyeError(reply.refusal);
    return reply.value as T;
  }
}
