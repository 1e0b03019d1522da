/** Keeps passwords and credentials out of a tab's logs. */

import { Redactor } from "../../../../core/redaction.ts";
import { HIDDEN, PASSWORD_NAME, withoutPasswordParameters } from "../../../../core/text.ts";

const CREDENTIAL_HEADER = /auth(?!ority)|cookie|token|secret|key|session|passw|csrf|xsrf|signature|jwt|bearer/i;
const HARMLESS_HEADER = /^(www-authenticate|proxy-authenticate|access-control-.*|sec-websocket-key)$/i;
const PASSWORD_PROPERTY = new RegExp(
  String.raw`((?:"${PASSWORD_NAME}"|\b${PASSWORD_NAME})\s*:\s*)"(?:[^"\\]|\\.)+"`,
  "gi",
);
const PASSWORD_PART = new RegExp(String.raw`(\bname="${PASSWORD_NAME}"\r\n\r\n)[^\r]+`, "gi");
const PASSWORDS_KEPT = 30;
const LONGEST_PASSWORD = 500;
const SHORTEST_PART = 3;

export class Masking {
  /** Each password that was entered in the tab, by whomever, as it last stood. */
  private passwords: string[] = [];
  private redactor?: Redactor;
  private partRedactor?: Redactor;

  addPassword(value: string): void {
    if (value.length < SHORTEST_PART || value.length > LONGEST_PASSWORD) return;
    this.passwords = [...this.passwords.filter((earlier) => !value.startsWith(earlier)), value].slice(-PASSWORDS_KEPT);
    this.redactor = this.partRedactor = undefined;
  }

  text(text: string): string {
    this.redactor ??= redactorFor(this.passwords);
    return this.redactor
      .inText(withoutPasswordParameters(text))
      .replace(PASSWORD_PROPERTY, `$1"${HIDDEN}"`)
      .replace(PASSWORD_PART, `$1${HIDDEN}`);
  }

  /** A form may put a password into the address, under any name. */
  address(url: string): string {
    const entered = this.passwords.map((value) => String(new URLSearchParams({ "": value })));
    return url.replace(/=[^&#]+/g, (part) => (entered.includes(part) ? `=${HIDDEN}` : part));
  }

  /** A page that logs a field at every key logs each beginning of the password too. */
  message(text: string): string {
    const beginnings = (password: string): string[] =>
      [...password].map((_, i, chars) => chars.slice(0, i + 1).join("")).slice(SHORTEST_PART - 1, 64);
    this.partRedactor ??= redactorFor(this.passwords.flatMap(beginnings));
    return this.partRedactor.inText(this.text(text));
  }

  headers(headers: Record<string, string>): Record<string, string> {
    const isCredential = (name: string, value: string): boolean =>
      !HARMLESS_HEADER.test(name) && (CREDENTIAL_HEADER.test(name) || /^(bearer|basic) /i.test(value));
    return Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name, isCredential(name, value) ? HIDDEN : this.text(value)]),
    );
  }
}

function redactorFor(values: string[]): Redactor {
  const redactor = new Redactor();
  for (const value of values) redactor.add(value, HIDDEN);
  return redactor;
}
