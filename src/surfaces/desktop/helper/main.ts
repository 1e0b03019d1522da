/** The process that holds one desktop's native connections for the hub. */

import { serve } from "../../../helpers/serve.ts";
import { desktopService, tidyUp } from "./service.ts";

serve(desktopService, tidyUp);
