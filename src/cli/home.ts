import { homeOf } from "../hub/settings.ts";

export const home = (): string => homeOf(process.env, process.cwd());
