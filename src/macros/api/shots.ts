/** `uiv.shot.*`: pictures that are kept. */

import path from "node:path";
import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { centreOf, type Rect } from "../../core/geometry.ts";
import type { CaptureRequest } from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import { originalPicture } from "../../engine/screenshot.ts";
import type { Target } from "../../engine/target.ts";
import { writeWhole } from "../../files/whole-file.ts";
import type { Session } from "../session.ts";
import { saveTemplate } from "../templates.ts";
import { View } from "../view.ts";
import { aimAt } from "./aiming.ts";
import { type Api, area, define, element, match, name, options } from "./call.ts";
import { targetOf } from "./sight.ts";

async function shoot(
  session: Session,
  target: Target,
  part: CaptureRequest["area"],
  given = `shot-${Date.now()}`,
): Promise<string> {
  const { files } = session.shared;
  const file = files.screenshotFile(given);
  const picture = await session.on(target, ({ progress }) => originalPicture(target, part, progress));
  writeWhole(file, Buffer.from(picture.base64, "base64"));
  session.say(`saved ${quote(file)}`);
  if (picture.isCut) session.warn("the page is too long for one picture, so its end is missing");
  return path.relative(files.folderOf("screenshots"), file).replaceAll(path.sep, "/");
}

const length = z.number().positive();

const template = define(
  [z.union([area, match]), name, options({ width: length, height: length })],
  async (session, given, as, size) => {
    const own: Rect = { x: given.x, y: given.y, width: Number(given.width ?? 0), height: Number(given.height ?? 0) };
    const { width = own.width, height = own.height } = size;
    if (width * height === 0) throw new HandeyeError("a point has no size; add {width, height}");
    const middle = centreOf(own);
    const box = { x: middle.x - width / 2, y: middle.y - height / 2, width, height };
    const target = await targetOf(session, { area: { ...box, scope: given.scope } });
    const saved = await session.on(target, async ({ progress }) => {
      const view = await View.of(target, progress);
      return saveTemplate(
        session.shared.files.store,
        target,
        view,
        { name: as, region: view.toSurface(box) },
        progress,
      );
    });
    session.say(`saved ${quote(saved.name)}`);
    for (const warning of saved.warnings) session.warn(warning);
    return saved.name;
  },
);

export const SHOTS: Api = {
  "shot.viewport": define([name.optional()], (session, as) => shoot(session, session.stage.tab(), "screen", as)),
  "shot.page": define([name.optional()], (session, as) => shoot(session, session.stage.tab(), "all", as)),
  "shot.desktop": define([name.optional()], async (session, as) =>
    shoot(session, await session.stage.window(), "screen", as),
  ),
  "shot.element": define([element, name.optional()], async (session, given, as) => {
    const { target, found } = await aimAt(session, given, "read");
    const part = found?.key === undefined ? found?.seen : { key: found.key };
    if (!part) throw new HandeyeError("a point is no element; use uiv.shot.area");
    return shoot(session, target, part, as);
  }),
  "shot.area": template,
};
