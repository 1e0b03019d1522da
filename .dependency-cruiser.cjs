// Which folder may import which. docs/architecture.md gives the reasons.
const ENGINE_AND_BELOW = ["core", "engine"];
const MAY_IMPORT = {
  core: [],
  page: ["core"],
  helpers: ["core"],
  sight: ["core", "helpers"],
  models: ["core"],
  schemas: ["core"],
  files: ["core"],
  servers: ["core", "files", "schemas"],
  "surfaces/view": ["core", "page", "servers", "surfaces/browser"],
  sdk: ["core", "schemas", "files/(home-folder|whole-file)"],
  "surfaces/extension": ["core", "files", "surfaces/browser"],
  "surfaces/app": ["core"],
  "surfaces/desktop": ["core", "helpers", "sight", "surfaces/browser"],
  "surfaces/browser": ["core", "page", "sight", "files"],
  engine: ["core", "helpers", "sight", "schemas", "files"],
  pilot: [...ENGINE_AND_BELOW, "models", "schemas", "files"],
  macros: [...ENGINE_AND_BELOW, "sight", "files", "models", "pilot"],
  tools: [...ENGINE_AND_BELOW, "files", "models", "pilot", "macros", "servers/store"],
  hub: [...ENGINE_AND_BELOW, "files", "surfaces", "tools", "macros", "models"],
  mcp: ["core", "files", "tools", "hub/(connection|protocol)"],
  cli: [
    "core",
    "tools",
    "mcp",
    "servers",
    "surfaces/extension/pairing",
    "surfaces/desktop/applications",
    "files",
    "engine/(secrets|secret-store|allowed-apps)",
    "pilot/memory/store",
    "sight/ocr/folders",
    "hub/(connection|protocol|settings|login-session)",
  ],
};

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `${folder.replace("/", "-")}-imports`,
      severity: "error",
      from: { path: `^src/${folder}/` },
      to: { path: "^src/", pathNot: `^src/(${[folder, ...allowed].join("|")})[/.]` },
    })),
    {
      name: "folder-without-a-rule",
      severity: "error",
      from: { path: "^src/.+/", pathNot: `^src/(${Object.keys(MAY_IMPORT).join("|")})/` },
      to: {},
    },
    {
      name: "extension-imports",
      severity: "error",
      from: { path: "^extension/" },
      to: { path: "^src/", pathNot: "^src/(core|page)/" },
    },
    { name: "no-io", severity: "error", from: { path: "^src/(core|page)/" }, to: { dependencyTypes: ["core"] } },
    {
      name: "engine-knows-no-browser",
      severity: "error",
      from: { path: "^src/(core|engine|pilot|tools)/" },
      to: { path: "devtools-protocol" },
    },
    { name: "no-cycles", severity: "error", from: { path: "^(src|extension)/" }, to: { circular: true } },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
