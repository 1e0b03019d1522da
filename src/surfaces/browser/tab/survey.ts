/** Asks the browser for what our scripts cannot see: what was there before them, and shadow roots written as markup. */

import type { Protocol } from "devtools-protocol";
import type { SurveyNeed } from "../../../page/agent/survey-need.ts";
import type { Discovery } from "../../../page/bridge.ts";
import { LISTENER_KINDS } from "../../../page/listener-types.ts";
import { REMOTE } from "../../../page/remote.ts";
import { release } from "./handles.ts";
import type { World } from "./world.ts";

const MOST_FINDINGS = 5000;

type Finding = { kind: Discovery; backendNodeId: number };

async function listenersIn(world: World, objectId: string): Promise<Finding[]> {
  const { listeners } = await world.session.send("DOMDebugger.getEventListeners", {
    objectId,
    depth: -1,
    pierce: true,
  });
  const found = new Map<string, Finding>();
  for (const { type, backendNodeId } of listeners) {
    const kind = LISTENER_KINDS[type];
    if (kind && backendNodeId) found.set(`${kind} ${backendNodeId}`, { kind, backendNodeId });
  }
  return [...found.values()];
}

async function shadowRootsIn(world: World, objectId: string): Promise<Finding[]> {
  const { node } = await world.session.send("DOM.describeNode", { objectId, depth: -1, pierce: true });
  const nodes: Protocol.DOM.Node[] = [node];
  for (const { children = [], shadowRoots = [] } of nodes) {
    for (const inner of [...shadowRoots.filter((root) => root.shadowRootType !== "user-agent"), ...children])
      nodes.push(inner);
  }
  return nodes.flatMap(({ shadowRootType, backendNodeId }) =>
    shadowRootType ? { kind: "shadowRoot", backendNodeId } : [],
  );
}

/** Reading the whole tree is slow, so the document's source is searched first. Where it has none, there may be some. */
async function mayDeclareShadowRoots({ session, frameId }: World, url: string): Promise<boolean> {
  if (url === "about:blank") return false;
  return session.send("Page.searchInResource", { frameId, url, query: "shadowrootmode" }).then(
    ({ result }) => result.length > 0,
    () => true,
  );
}

/** Tells the agent what it finds, and says whether that was anything. */
export async function survey(world: World, need: SurveyNeed): Promise<boolean> {
  if (need.reason === "parsed" && !(await mayDeclareShadowRoots(world, need.url))) return false;
  const document = await world.run(REMOTE.document);
  const { objectId } = document;
  if (!objectId) return false;
  const searches = [shadowRootsIn(world, objectId), ...(need.reason === "late" ? [listenersIn(world, objectId)] : [])];
  const findings = (await Promise.all(searches.map((search) => search.catch(() => [])))).flatMap((found) =>
    found.slice(0, MOST_FINDINGS),
  );
  release(world.session, document);
  await Promise.allSettled(
    findings.map(({ kind, backendNodeId }) =>
      world.withElement({ backendNodeId }, (node) =>
        world.run("(kind, node) => handeye.discover(kind, node)", [{ value: kind }, { objectId: node }]),
      ),
    ),
  );
  return findings.length > 0;
}
