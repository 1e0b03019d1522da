/**
 * Where an MCP App and its host seem to come from; both are served over the debugging connection. Under `localhost`
 * they are secure contexts, and as one site they share a process.
 */
export const HOST_ORIGIN = "http://host.handeye.localhost";
export const VIEW_ORIGIN = "http://view.handeye.localhost";
