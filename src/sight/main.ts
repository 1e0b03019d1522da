/** The process that reads pixels for the hub. */

import { serve } from "../helpers/serve.ts";
import { sightService } from "./service.ts";

serve(sightService);
