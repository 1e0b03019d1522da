import type { Owner } from "../../../core/surface.ts";
import type { Session } from "../cdp/connection.ts";
import type { Activity } from "./activity.ts";
import type { Frames } from "./frames.ts";
import type { Gate } from "./gate.ts";
import type { Faults } from "./logs/faults.ts";
import type { Mouse } from "./mouse.ts";
import type { Patience } from "./patience.ts";
import type { WebTools } from "./web-tools.ts";
import type { World } from "./world.ts";

/** What the pieces of a tab share. */
export interface TabParts {
  session: Session;
  owner: Owner;
  frames: Frames;
  activity: Activity;
  patience: Patience;
  gate: Gate;
  mouse: Mouse;
  faults: Faults;
  webTools: WebTools;
  /** It is reached through an extension. */
  isRelayed: boolean;
  /** The documents that were on screen at the last look. */
  shown: World[];
  /** The documents that still watch a step, because a dialog cut that step short. */
  watching: World[];
}
