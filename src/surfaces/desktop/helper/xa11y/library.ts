import type * as Xa11y from "@crowecawcaw/xa11y";
import { HandeyeError, messageOf } from "../../../../core/errors.ts";
import { quote } from "../../../../core/text.ts";

export type Library = typeof Xa11y;

export const MAC_ACCESSIBILITY =
  "macOS has not granted Accessibility. Switch it on for the application that runs Handeye, in System Settings > Privacy & Security > Accessibility, and restart that";

export async function loadXa11y(): Promise<Library> {
  try {
    return ((await import("@crowecawcaw/xa11y")) as unknown as { default: Library }).default;
  } catch (error) {
    throw new HandeyeError(
      `the package @crowecawcaw/xa11y did not load (${quote(messageOf(error), 120)}). Run npm install without --omit=optional`,
    );
  }
}
