/** Fills `{{NAME}}` in, where that secret may go. */

import { HandeyeError } from "../core/errors.ts";
import { fitsHosts } from "../core/hosts.ts";
import { Redactor } from "../core/redaction.ts";
import type { Unlock } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import { type Secret, secretStore } from "./secret-store.ts";

export const SECRET_NAME = String.raw`[A-Za-z_][\w-]{0,63}`;
const PLACEHOLDER = new RegExp(String.raw`(\\?)\{\{(${SECRET_NAME})\}\}`, "g");

export function isSecretName(name: string): boolean {
  return new RegExp(`^${SECRET_NAME}$`).test(name);
}

function requireHost({ name, hosts }: Secret, origin = ""): void {
  const url = URL.parse(origin);
  if (url?.host && fitsHosts(url, hosts)) return;
  const place = url?.host ? `is on ${quote(url.host)}` : "belongs to no host";
  throw new HandeyeError(
    `{{${name}}} may be typed only on ${hosts.join(", ")}, and this field ${place}; check that this is the right page`,
  );
}

/** One client's view of the user's secrets. */
export class Secrets {
  /** It keeps the values that were changed or removed meanwhile, since a page may still show them. */
  readonly redactor = new Redactor();
  private stored: Secret[] = [];

  load(home: string): void {
    this.stored = secretStore(home).read();
    for (const { name, value } of this.stored) this.redactor.add(value, `{{${name}}}`);
  }

  isIn(text: string): boolean {
    return this.redactor.inText(text) !== text;
  }

  /** The name of one that may be typed there. */
  oneFor(origin: string): string | undefined {
    const url = URL.parse(origin);
    return url?.host ? this.stored.find(({ hosts }) => fitsHosts(url, hosts))?.name : undefined;
  }

  /** The stored secrets that a text names. Throws for one that it means and that is not stored. */
  namedIn(text: string): string[] {
    this.prepare(text);
    return this.storedIn(text);
  }

  storedIn(text: string): string[] {
    const names = [...text.matchAll(PLACEHOLDER)].flatMap(([, backslash, name]) => (backslash ? [] : name));
    return this.stored.map(({ name }) => name).filter((name) => names.includes(name));
  }

  /** The text to type, and the way to fill it in if it names secrets. */
  prepare(text: string): { text: string; unlock?: Unlock } {
    const used = new Set<Secret>();
    const fill = (show: (secret: Secret) => string): string =>
      text.replace(PLACEHOLDER, (placeholder, backslash: string, name: string) => {
        const secret = this.stored.find((candidate) => candidate.name === name);
        // In small letters, an unknown name is more likely part of a template than a slip.
        const looksSecret =
          name === name.toUpperCase() || this.stored.some((other) => other.name.toLowerCase() === name.toLowerCase());
        if (!looksSecret) return placeholder;
        if (backslash) return placeholder.slice(1);
        if (!secret) throw this.unknown(name);
        used.add(secret);
        return show(secret);
      });
    const shown = fill(({ name }) => `{{${name}}}`);
    if (used.size === 0) return { text: shown };
    const unlock: Unlock = (origin) => {
      for (const secret of used) requireHost(secret, origin);
      return fill(({ value }) => value);
    };
    return { text: shown, unlock };
  }

  private unknown(name: string): HandeyeError {
    const known = this.stored.map((secret) => secret.name).join(", ");
    return new HandeyeError(
      `there is no secret ${name}${known ? `, only ${known}` : ""}; the user stores one with: handeye secret set ${name} --host HOST. To type the braces as they are, put a backslash before them`,
    );
  }
}
