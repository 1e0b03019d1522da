/** Where the way a text is set changes what it says. */

const PRICE = /\p{Sc}/u;
const LEAST_GAP = 3;

function hasGapBefore(element: Element): boolean {
  const before = element.previousSibling instanceof Element ? getComputedStyle(element.previousSibling) : undefined;
  const { marginLeft, paddingLeft } = getComputedStyle(element);
  return [marginLeft, paddingLeft, before?.marginRight, before?.paddingRight].some(
    (gap) => Number.parseFloat(gap ?? "") >= LEAST_GAP,
  );
}

/** `text`, which is all or the start of what `parent` holds, as it is to follow the character `last`. */
export function dressed(text: string, parent: Element, last: string): string {
  const isStruck = PRICE.test(text) ? getComputedStyle(parent).textDecorationLine.includes("line-through") : false;
  if (isStruck || /^(del|s|strike)$/.test(parent.localName)) return `~~${text}~~`;
  if (!/[\p{L}\p{N}]/u.test(last) || !/^[\p{L}\p{N}-]/u.test(text)) return text;
  if (parent.localName === "sup" && /^-?\d/.test(text)) return `^${text}`;
  return hasGapBefore(parent) ? ` ${text}` : text;
}
