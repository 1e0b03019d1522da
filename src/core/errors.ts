/** A failure that we foresaw. Its message names the cause and the next move, and is shown as it is. */
export class HandeyeError extends Error {}

/** The call itself is malformed, so nothing was tried. */
export class UsageError extends HandeyeError {}

/** Input was sent, and we cannot tell whether it arrived. */
export class DeliveryUnknown extends HandeyeError {}

/** A declared action was delivered, and its app says that it has failed. */
export class ActionFailed extends HandeyeError {}

export class DeadlinePassed extends HandeyeError {}

export class Cancelled extends HandeyeError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** By name, so that an error keeps its class from one process to another. The most general comes last. */
export const ERROR_CLASSES = new Map(
  Object.entries({ UsageError, DeliveryUnknown, DeadlinePassed, Cancelled, HandeyeError }),
);

/** For `catch`, where a failure may be passed over and a cancellation may not. */
export function unlessCancelled(error: unknown): undefined {
  if (error instanceof Cancelled) throw error;
  return undefined;
}

export const NO_LINE_END = "a one-line field takes no line end; leave it out, and to send the form, press Enter";
