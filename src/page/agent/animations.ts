import { within } from "./clock.ts";
import { recentShadowRoots } from "./shadow-roots.ts";

const LONGEST_ANIMATION_MS = 1000;

/** The document does not list the animations of its shadow roots. */
export function allAnimations(): Animation[] {
  return [document, ...recentShadowRoots()].flatMap((root) => root.getAnimations());
}

export function endingSoon(animation: Animation): boolean {
  const end = Number(animation.effect?.getComputedTiming().endTime);
  return animation.playState === "running" && end - Number(animation.currentTime) <= LONGEST_ANIMATION_MS;
}

export function animationsEnd(animations: Animation[]): Promise<void> {
  return within(
    LONGEST_ANIMATION_MS,
    (done) => void Promise.allSettled(animations.map(({ finished }) => finished)).then(done),
  );
}
