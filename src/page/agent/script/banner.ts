/** A line for the person who watches. It takes no clicks, and its root is one that no snapshot knows of. */

import type { Banner } from "../../../core/scripting.ts";

let shown: HTMLElement | undefined;

export function showBanner({ text, seconds, isAtBottom, colour }: Banner): void {
  shown?.remove();
  if (!text) return;
  const host = document.createElement("span");
  host.style.cssText = `all: initial; position: fixed; left: 0; right: 0; ${isAtBottom ? "bottom" : "top"}: 0; z-index: 2147483647; pointer-events: none`;
  const line = host.attachShadow({ mode: "closed" }).appendChild(document.createElement("div"));
  line.style.cssText = `padding: 10px; font: 16px sans-serif; text-align: center; color: white; background: ${colour}`;
  line.textContent = text;
  shown = document.documentElement.appendChild(host);
  setTimeout(() => host.remove(), seconds * 1000);
}
