// Installs what a purpose needs, and builds. It runs before any package is there, so it imports none.
// Usage: node scripts/ensure.js PURPOSE
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

const PYTHON_DOCS = "/usr/share/doc/python3/html/library/stdtypes.html";

function run(command, options = {}) {
  const { status } = spawnSync(command, { shell: true, stdio: "inherit", ...options });
  if (status !== 0) process.exit(status ?? 1);
}

function installPackages(folder) {
  const stamp = path.join(folder, "node_modules", ".installed-lock");
  const lock = createHash("sha256")
    .update(readFileSync(path.join(folder, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  // Only the benchmark's peers need their install scripts. The root's own `prepare` would build a second time.
  const scripts = folder === "bench" ? "" : "--ignore-scripts";
  run(`npm ci --include=dev --no-audit --no-fund ${scripts}`, { cwd: folder });
  writeFileSync(stamp, lock);
}

/** Asks Handeye itself, so that there is one list of the places where browsers live. */
function hasBrowser() {
  const home = mkdtempSync(path.join(tmpdir(), "handeye-"));
  const env = { ...process.env, HANDEYE_HOME: home, HANDEYE_CDP_URL: "", HANDEYE_DESKTOP: "off" };
  const handeye = (...args) => spawnSync(process.execPath, ["dist/cli.js", ...args], { env, encoding: "utf8" }).stdout;
  const { channels = [] } = JSON.parse(handeye("list-targets", "--json"));
  handeye("stop");
  rmSync(home, { recursive: true, force: true });
  // A wrong HANDEYE_BROWSER is not mended by installing anything, and Handeye will say so itself.
  return Boolean(process.env.HANDEYE_BROWSER) || channels.some(({ name, ready }) => name === "browser" && ready);
}

const hasCommand = (name) => spawnSync(`command -v ${name}`, { shell: true }).status === 0;

/** Where there is no dpkg nothing is checked, and a test that needs a missing program fails by itself. */
function debian(names) {
  const isInstalled = (name) =>
    !hasCommand("dpkg-query") ||
    /^Status: \w+ ok installed/m.test(spawnSync("dpkg-query", ["--status", name], { encoding: "utf8" }).stdout);
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, () => isInstalled(name)]));
}

const BROWSER = { chromium: hasBrowser };
const DOCS = { "python3-doc": () => existsSync(PYTHON_DOCS) };
/** The X11 desktop, with applications to work in. */
const DESKTOP = `xvfb openbox dbus at-spi2-core x11-utils adwaita-icon-theme fonts-dejavu-core fonts-noto-cjk mousepad
  gtk-3-examples python3-gi gir1.2-gtk-3.0`;
const TESTED = `procps galculator gnome-text-editor featherpad xterm tigervnc-standalone-server tigervnc-viewer
  python3-gi-cairo x11-xkb-utils xinput xdotool xclip xsel sway grim wtype wl-clipboard gtk-4-examples firefox-esr`;
/** `folders` hold the npm packages. A purpose with no `system` packages works on the source, so nothing is built. */
const PURPOSES = {
  start: { folders: ["."], system: BROWSER },
  source: { folders: [".", "test"] },
  browser: { folders: [".", "test"], system: BROWSER },
  test: { folders: [".", "test"], system: { ...BROWSER, ...DOCS, ...debian(DESKTOP), ...debian(TESTED) } },
  node24: { folders: [".", "test", "test/node24"], system: { ...BROWSER, ...debian("procps xvfb") } },
  bench: {
    folders: [".", "test", "bench"],
    system: { ...BROWSER, ...DOCS, ...debian(DESKTOP), ...debian("procps python3-pyatspi firefox-esr") },
  },
  wine: { folders: [".", "test"], system: { ...debian(DESKTOP), ...debian("wine wine64") } },
};

function installSystemPackages(wanted) {
  const missing = Object.keys(wanted).filter((name) => !wanted[name]());
  if (missing.length === 0) return;
  const install = `apt-get update && apt-get install -y --no-install-recommends ${missing.join(" ")}`;
  if (hasCommand("apt-get") && process.getuid?.() === 0) {
    run(install, { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });
    return;
  }
  const command = {
    linux: `sudo sh -c '${install}'`,
    darwin: "brew install --cask google-chrome",
    win32: "winget install Google.Chrome",
  }[process.platform];
  const needsDebian =
    !hasCommand("apt-get") && (process.platform === "linux" || missing.some((name) => name !== "chromium"));
  console.error(
    needsDebian
      ? `Missing: ${missing.join(", ")}. These are Debian's names; install your system's equivalents, then try again.`
      : `Missing: ${missing.join(", ")}. Run this, then try again:\n  ${command}`,
  );
  process.exit(1);
}

const purpose = PURPOSES[process.argv[2]];
if (!purpose) {
  console.error(`Usage: node scripts/ensure.js ${Object.keys(PURPOSES).join("|")}`);
  process.exit(2);
}
for (const folder of purpose.folders) installPackages(folder);
if (purpose.system) {
  run("node scripts/build.js");
  installSystemPackages(purpose.system);
}
