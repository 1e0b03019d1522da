/** Runs in the page's own world. The order matters: the tracker wraps what the shims have put in place. */

import "./shims.ts";
import "../../../src/page/tracker/main.ts";
