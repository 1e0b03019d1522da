/** The whole text of a target, for a model to read. */

import { flatten, type UiNode } from "../../core/node.ts";
import type { Progress } from "../../core/progress.ts";
import { allowWholeRead } from "../../engine/looking.ts";
import { splitLongTexts } from "../../engine/paging.ts";
import type { Target } from "../../engine/target.ts";
import { addressForModel } from "../address.ts";
import { textOf } from "../context.ts";

export interface Reading {
  title: string;
  url?: string;
  lines: string[];
  /** What could not be read. */
  omissions: string[];
}

function lineOf(node: UiNode): string {
  const { role, value, concealed, states = [], options } = node;
  const marks = states.filter((state) => /checked|selected|pressed|disabled/.test(state));
  const text = [textOf(node), value && !concealed ? value : ""].filter(Boolean).join(": ");
  const extras = [...marks, ...(options ? [`options: ${options.labels.join(", ")}`] : [])];
  return text && `${role === "heading" ? "# " : ""}${text}${extras.length > 0 ? ` (${extras.join("; ")})` : ""}`;
}

export async function readWhole(target: Target, withAddresses: boolean, progress: Progress): Promise<Reading> {
  const scope = { extent: "all", unfolds: true, everyOption: true, addresses: withAddresses } as const;
  const { title, url, nodes, omissions } = await target.observe(scope, allowWholeRead(progress));
  const { redactor } = target.secrets;
  const shown = flatten(splitLongTexts(nodes, redactor)).filter(({ takes }) => !takes);
  return {
    title: redactor.inText(title),
    url: addressForModel(url, redactor),
    lines: shown.flatMap((node) => redactor.inText(lineOf(node)) || []),
    omissions,
  };
}
