import type { Redactor } from "../core/redaction.ts";
import { HIDDEN, showUrl } from "../core/text.ts";

const CREDENTIAL =
  /([?&#;](?:[\w.-]*(?:token|secret|sess|auth|sig|key|code|credential|ticket)[\w.-]*|sid|jwt|otp|state)=)[^&#]+/gi;

/** A model has no use for a parameter that may open an account, so more is hidden from it than from the caller. */
export function addressForModel(url: string | undefined, redactor: Redactor): string | undefined {
  return url && showUrl(redactor.inText(url).replace(CREDENTIAL, `$1${HIDDEN}`));
}
