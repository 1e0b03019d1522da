/** The functions that the hub runs in an agent's world. Where source cannot be run, it serves as their names. */
export const REMOTE = {
  call: "(...args) => handeye.call(...args)",
  callOn: "(method, first, rest) => handeye.call(method, [first, ...rest])",
  elementOf: "(key) => handeye.elementOf(key)",
  hasAgent: '() => Object.hasOwn(globalThis, "handeye")',
  document: "() => document",
};
