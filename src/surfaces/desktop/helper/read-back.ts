/** What a field of a window holds, beside what was typed into it. */

import type { Reading } from "../../../core/surface.ts";
import type { TreeNode } from "./platform.ts";

/** Rich text gives a mark in place of each paragraph. */
export const isReadWhole = ({ isCut, value }: TreeNode): boolean => !isCut && !value?.includes("\ufffc");

/** `before` is the field as it was, for text that went in at its caret. */
export function readingOf(
  { value = "", isPassword, role }: TreeNode,
  typed: string,
  before: TreeNode | undefined,
): Reading {
  const even = (text: string): string => text.replace(/\r\n?/g, "\n");
  if (!isPassword)
    return {
      wanted: [role === "slider" ? String(Number(typed)) : even(typed)],
      actual: [even(value)],
      partial: before !== undefined,
    };
  const [length, typedLength] = [[...value].length, [...typed].length];
  return {
    wanted: [],
    actual: [],
    concealed: {
      same: before ? length >= typedLength : length === typedLength,
      isReformatted: false,
      length,
      typedLength,
    },
  };
}

export function hasTaken(field: TreeNode, typed: string, before: TreeNode | undefined): boolean {
  const { wanted, actual, concealed } = readingOf(field, typed, before);
  if (concealed) return concealed.same;
  return before ? field.value !== before.value && actual.join().includes(wanted.join()) : actual[0] === wanted[0];
}
