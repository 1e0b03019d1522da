/** The user's answers to whether agents may use an application, for `HANDEYE_DESKTOP=ask`. */

import * as z from "zod";
import { PrivateFile } from "../files/private-file.ts";

export const EVERY_APP = "*";

const entry = z.object({ name: z.string(), allowed: z.boolean() });

export type AppAnswer = z.infer<typeof entry>;

/** One plain word, which a shell takes as it is: "LibreOffice Calc" gives `libreoffice-calc`. */
export function commandWordFor(name: string): string {
  return (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["unnamed"]).join("-");
}

export function isSameApp(one: string, other: string): boolean {
  const keyOf = (name: string): string => (name === EVERY_APP ? name : commandWordFor(name).replaceAll("-", ""));
  return keyOf(one) === keyOf(other);
}

export function answerStore(home: string): PrivateFile<AppAnswer> {
  const ifDamaged = ". Delete it, and allow the applications again with: handeye allow APP";
  return new PrivateFile(home, { name: "applications", version: 1, entry, ifDamaged });
}

/** The latest answer under any of an application's names. Gives nothing if the user has not been asked. */
export function answerFor(names: string[], answers: AppAnswer[]): boolean | undefined {
  return answers.findLast(({ name }) => name === EVERY_APP || names.some((own) => isSameApp(own, name)))?.allowed;
}

export function rememberAnswer(home: string, answer: AppAnswer): Promise<void> {
  const isOutdated = ({ name }: AppAnswer): boolean => answer.name === EVERY_APP || isSameApp(name, answer.name);
  return answerStore(home).change((answers) => [...answers.filter((earlier) => !isOutdated(earlier)), answer]);
}
