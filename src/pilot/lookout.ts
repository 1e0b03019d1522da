/** Reads the scenes of a run, and gets walls out of the way first. */

import { HandeyeError } from "../core/errors.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";
import { until } from "../engine/waiting.ts";
import type { Journal } from "./journal.ts";
import type { Reason } from "./outcome.ts";
import { closedScene, readScene, type Scene } from "./scene.ts";
import { dismissConsentWall, findConsentWall, mayShowConsentWall } from "./walls/consent.ts";

import { isAboutConsent } from "./walls/consent-words.ts";

const MOST_WALLS = 6;
/** Some checks for bots ask nothing, and pass by themselves. */
const INTERSTITIAL_MS = 5000;

export class Lookout {
  /** A target that a step of the run has closed, which may have been the goal. */
  closed?: Target;
  /** What the run's calls gave back, by action, the latest last. */
  readonly results = new Map<string, unknown>();
  private readonly triedWalls = new Set<string>();
  private readonly leavesConsent: boolean;

  constructor(
    goal: string,
    private readonly namesSecrets: boolean,
    private readonly journal: Journal,
  ) {
    this.leavesConsent = isAboutConsent(goal);
  }

  get wallsTried(): number {
    return this.triedWalls.size;
  }

  /** As it is, walls and all. */
  async read(target: Target, { progress }: Call): Promise<Scene> {
    const { ended } = target.surface;
    if (this.closed === target) return closedScene(target);
    if (ended) throw new HandeyeError(`[${target.id}] ${ended}.`);
    return readScene(target, this.namesSecrets, progress.allow(progress.patienceMs), this.results);
  }

  /** With `onlyIfInTheWay`, a banner at the edge is left alone. */
  async look(target: Target, call: Call, onlyIfInTheWay = false): Promise<Scene> {
    let scene = await this.read(target, call);
    if (scene.challenge?.isWall && scene.challenge.keys.size === 0)
      await until(target, call.progress.allow(Math.min(INTERSTITIAL_MS, call.progress.patienceMs)), async () => {
        scene = await this.read(target, call);
        return !scene.challenge?.isWall;
      });
    if (this.leavesConsent || this.wallsTried === MOST_WALLS || !mayShowConsentWall(scene)) return scene;

    const wall = await findConsentWall(target, call);
    const id = `${target.id} ${scene.screen.document} ${wall?.id}`;
    if (!wall || this.triedWalls.has(id) || (onlyIfInTheWay && !wall.isInTheWay)) return scene;
    this.triedWalls.add(id);
    this.journal.note(await dismissConsentWall(target, call, wall));
    return this.look(target, call, onlyIfInTheWay);
  }

  /** What stands in the way, as far as the screen tells. */
  async obstacles(target: Target, call: Call): Promise<Reason[]> {
    const scene = await this.read(target, call);
    const wall = mayShowConsentWall(scene) ? await findConsentWall(target, call) : undefined;
    const obstacles: [Reason, unknown][] = [
      ["challenge", scene.challenge],
      ["consent_overlay", wall],
      ["password", scene.lacksSecret],
      ["confirmation", scene.screen.actions?.some(({ confirmer }) => confirmer)],
    ];
    return obstacles.flatMap(([reason, isThere]) => (isThere ? reason : []));
  }
}
