import { HandeyeError, messageOf, UsageError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { ServerFailure } from "../core/views.ts";
import type { Reply } from "./tool.ts";

export function failureReply(error: unknown): Reply {
  const message = messageOf(error);
  const text =
    error instanceof HandeyeError
      ? message
      : `Handeye met a fault of its own: ${quote(message.split("\n")[0] ?? "", 300)}. Take a snapshot before you repeat the call.`;
  return {
    ...{ text: `error: ${text}`, isError: true, isUsageError: error instanceof UsageError },
    ...(error instanceof ServerFailure && { failure: error.kind, data: error.result && { result: error.result } }),
  };
}
