#!/usr/bin/env node
// `mcp` skips the command parser, since a client waits for our tool list before it can do anything.
if (process.argv[2] === "mcp" && process.argv.length === 3) (await import("../mcp/stdio.ts")).serveOnStdio();
else await (await import("./program.ts")).runProgram();

export {};
