// Node 20 cannot load this folder's TypeScript, so programs outside Vitest run as: node --import ./test/support/tsx.js
import "tsx";
