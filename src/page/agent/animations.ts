import { within } from "./clock.ts";
import { recentShadowRoots } from "./shadow-roots.ts";

const LONGEST_ANIMATION_MS = 1000;

/** The document does not list the animations of its shadow roots. */
export function allAnimations(): Animation[] {
  return [document, ...recentShadowRoots()].flatMap((root) => root.getAnimations());
}

export function endsWithin(animation: Animation, ms = LONGEST_ANIMATION_MS): boolean {
  const end = Number(animation.effect?.getComputedTiming().endTime);
  return animation.playState === "running" && end - Number(animation.currentTime) <= ms;
}

export const endingSoon = (animation: Animation): boolean => endsWithin(animation);

export function animationsEnd(animations: Animation[], ms = LONGEST_ANIMATION_MS): Promise<void> {
  return within(ms, (done) => void Promise.allSettled(animations.map(({ finished }) => finished)).then(done));
}
