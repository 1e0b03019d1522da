/** Turns a locator into elements. */

import { HandeyeError } from "../../core/errors.ts";
import { flatten, hasState, type UiNode } from "../../core/node.ts";
import type { Progress } from "../../core/progress.ts";
import type { Located, Query, Selector } from "../../core/scripting.ts";
import { quote } from "../../core/text.ts";
import { type Description, fitsOnlyInPart, isInRow, type Purpose, parseDescription } from "../../engine/description.ts";
import { requireNoSecret } from "../../engine/exposure.ts";
import { isPixelKey } from "../../engine/pixel-layer.ts";
import { listCandidates, matchesFor } from "../../engine/resolve.ts";
import type { Target } from "../../engine/target.ts";
import type { Found } from "../matches.ts";
import type { Session, WaitOptions } from "../session.ts";
import { scriptingOf } from "../stage.ts";

export type Locator = { selector: Selector } | { description: Description } | { ref: number };

interface Search extends Omit<Query, "selector"> {
  purpose: Purpose;
}

interface Fits<T> {
  found: T[];
  /** What fitted only in part. */
  nearMisses?: UiNode[];
}

/** No CSS has a quoted text outside brackets. */
const DESCRIPTION = /^(?:[a-z]+ )?(?:near |in )?"/;
/** Such a selector would tell a field's text letter by letter. */
const PROBES_VALUE = /(value|\\).*[\^$*~|]=|[(,]\s*@(value|\*)|@(value|\*)\s*\[/i;

export function parseLocator(text: string): Locator {
  const [, kind, value = ""] = /^(css|id|name|link|linkText|xpath|ref)=(.*)$/s.exec(text.trim()) ?? [];
  if (kind === "ref") return { ref: Number(value) };
  if (kind?.startsWith("link")) return { selector: { by: "link", pattern: { text: value, isExact: true } } };
  if (kind) return { selector: { by: kind as "css", value } };
  if (DESCRIPTION.test(text))
    return {
      description: parseDescription(text).findLast(({ role }) => role) ?? (parseDescription(text)[0] as Description),
    };
  if (/\.png$/i.test(text) && !/[[#]/.test(text))
    throw new HandeyeError(
      `${quote(text, 80)} is an image, not a locator; use uiv.browser.click(uiv.findImage(${quote(text, 80)}))`,
    );
  return { selector: { by: /^\(*\.?\//.test(text) ? "xpath" : "css", value: text } };
}

/** A selector is for the tab. The snapshot's own words are for whatever is current. */
export function targetFor({ stage }: Session, locator: Locator): Target {
  return "selector" in locator ? stage.tab() : stage.current();
}

/** Its box is in the script's coordinates. */
export async function measure(
  target: Target,
  key: string,
  progress: Progress,
  isBrief = true,
): Promise<Located | undefined> {
  const { scripting } = target.surface;
  if (scripting && !isPixelKey(key) && !key.startsWith("dialog"))
    return (
      await scripting.locate({ selector: { by: "key", value: key }, includesHidden: true, limit: 1, isBrief }, progress)
    )[0];
  const { nodes } = await target.observe({ extent: "screen", bounds: true }, progress);
  const node = flatten(nodes).find((each) => each.key === key);
  if (!node?.bounds) return undefined;
  const corner = scripting ? undefined : (await target.surface.frame?.(undefined, progress))?.screen;
  return { node, box: { ...node.bounds, x: node.bounds.x + (corner?.x ?? 0), y: node.bounds.y + (corner?.y ?? 0) } };
}

/** Links that lead to one place, as above and below a list, are as good as one. */
async function leadToOnePlace(target: Target, nodes: UiNode[], progress: Progress): Promise<boolean> {
  if (!target.surface.scripting || !nodes.every(({ role }) => role === "link")) return false;
  const found = await Promise.all(nodes.map(({ key }) => measure(target, key as string, progress, false)));
  const addresses = new Set(found.map((each) => each?.details?.address));
  return addresses.size === 1 && /^https?:[^#]+$/.test([...addresses][0] ?? "");
}

/** Unlike in `act`, the whole name and a whole cell must fit, since nobody is there to read a note. */
async function described(
  target: Target,
  description: Description,
  search: Search,
  progress: Progress,
): Promise<Fits<UiNode>> {
  const { best } = await matchesFor(target, description, search.purpose, progress);
  const nodes = best.filter((node) => !fitsOnlyInPart(node, description.name) && isInRow(node, description.context));
  if (nodes.length === 0) return { found: [], nearMisses: best };
  if (search.limit > 1 || nodes.length < 2 || (await leadToOnePlace(target, nodes, progress)))
    return { found: nodes.slice(0, search.limit) };
  throw new HandeyeError(
    `it fits several: ${listCandidates(target, nodes)}; add its row, as in 'button "Delete" in "Alice"'`,
  );
}

function holdsAll({ name, value = "" }: UiNode, { holds = [] }: Search): boolean {
  if (holds.some((pattern) => "source" in pattern && pattern.source !== "\\S"))
    throw new HandeyeError("textMatches takes a selector, such as css=…; use hasText here");
  const text = `${name} ${value}`.toLowerCase();
  return holds.every((pattern) =>
    "text" in pattern ? text.includes(pattern.text.toLowerCase()) : /\S/.test(value || name),
  );
}

async function locate(
  session: Session,
  target: Target,
  locator: Locator,
  search: Search,
  progress: Progress,
): Promise<Fits<Located>> {
  if ("selector" in locator) {
    const { selector } = locator;
    target.checkAllowed();
    if (session.isAgents && "value" in selector && PROBES_VALUE.test(selector.value))
      await requireNoSecret(target, "a selector on value", progress);
    return { found: await scriptingOf(target).locate({ ...search, selector }, progress) };
  }
  const meaning = "ref" in locator ? target.ids.meaningOf(locator.ref) : undefined;
  if ("ref" in locator && !meaning)
    throw new HandeyeError(`there is no [${locator.ref}] now; take its number from uiv.snapshot()`);
  const { found, nearMisses }: Fits<UiNode> =
    "ref" in locator ? { found: [meaning as UiNode] } : await described(target, locator.description, search, progress);
  const nowhere = { x: 0, y: 0, width: 0, height: 0 };
  const located = found.map(async (node): Promise<Located> => {
    const measured = search.isBrief ? undefined : await measure(target, node.key as string, progress, false);
    // The number must keep its meaning, so that an element which has turned into another is refused.
    return { ...measured, box: measured?.box ?? nowhere, node: { ...measured?.node, ...node } };
  });
  return { found: (await Promise.all(located)).filter(({ node }) => holdsAll(node, search)), nearMisses };
}

/** Looks until the locator fits. `missing` says in an error what did not. */
export function awaitFit(
  session: Session,
  target: Target,
  locator: Locator,
  search: Search,
  { missing, ...options }: WaitOptions & { missing: string },
): Promise<Located[]> {
  let nearMisses: UiNode[] | undefined;
  const complaint = (): string =>
    nearMisses?.length
      ? `${missing} (a part of its name or row is not enough: ${listCandidates(target, nearMisses)})`
      : missing;
  return session.poll(target, options, complaint, async (progress) => {
    const fits = await locate(session, target, locator, search, progress);
    nearMisses = fits.nearMisses;
    return fits.found;
  });
}

export function foundOf(target: Target, label: string, { node, box }: Located): Found {
  const key = node.key as string;
  const id = target.ids.idFor({ ...node, actionable: true });
  return isPixelKey(key)
    ? { target, label, box, id, seen: target.pixels.regionOf(key) }
    : { target, label, box, id, key };
}

/** What a script is told of an element. */
export function fieldsOf({ node, details, isInFrame = false }: Located): object {
  return {
    text: details?.text ?? node.cells?.join(" ") ?? node.name,
    value: details?.value ?? node.value ?? "",
    tag: details?.tag ?? node.role,
    visible: details?.isVisible ?? true,
    frameLocal: false,
    inFrame: isInFrame,
    attributes: details?.attributes ?? {},
    content: details?.textContent ?? node.name,
    enabled: !hasState(node, "disabled"),
    checked: hasState(node, "checked") || hasState(node, "pressed"),
  };
}
