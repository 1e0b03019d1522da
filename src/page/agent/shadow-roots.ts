/** The shadow roots that were last made or seen on screen. */

const ROOTS_KEPT = 400;

const roots = new Set<ShadowRoot>();
let hasForgotten = false;

export function noteShadowRoot(root: ShadowRoot): void {
  roots.delete(root);
  roots.add(root);
  if (roots.size <= ROOTS_KEPT) return;
  roots.delete(roots.values().next().value as ShadowRoot);
  hasForgotten = true;
}

export function recentShadowRoots(): ShadowRoot[] {
  return [...roots];
}

/** Gives nothing where there have been too many to keep. */
export function allShadowRoots(): ShadowRoot[] | undefined {
  return hasForgotten ? undefined : [...roots];
}
