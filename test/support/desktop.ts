import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Env } from "./handeye.ts";
import { present } from "./present.ts";
import { eventually, processesWhose } from "./processes.ts";

export type Desktop = Awaited<ReturnType<typeof startDesktop>>;

const NOBODY = 65534;

const firstLine = async (child: ChildProcess) =>
  String((await once(present(child.stdout, "a pipe for the output"), "data"))[0]).trim();

/** A login session of our own, with its own home and buses. `start` runs a program in it. */
export async function startSession(extraEnv: Env = {}) {
  const root = mkdtempSync(path.join(tmpdir(), "handeye-desk-"));
  const env: Env & { XDG_RUNTIME_DIR: string } = {
    PATH: process.env.PATH,
    HOME: root,
    XDG_RUNTIME_DIR: path.join(root, "run"),
    LANG: "C.UTF-8",
    ...extraEnv,
  };
  mkdirSync(env.XDG_RUNTIME_DIR, { mode: 0o700 });
  const session = {
    root,
    env,
    start: (command: string, args: string[] = [], { env: more, ...options }: SpawnOptions = {}) =>
      spawn(command, args, { cwd: root, stdio: ["pipe", "pipe", "ignore"], ...options, env: { ...env, ...more } }),
    run: (command: string, ...args: string[]) =>
      execFileSync(command, args, { env, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).trim(),
    async startBuses() {
      // The machine's own configuration would start its portals and indexers on demand.
      const config = path.join(root, "bus.conf");
      writeFileSync(
        config,
        `<busconfig><type>session</type><listen>unix:path=${env.XDG_RUNTIME_DIR}/bus</listen><policy context="default">
        <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
      );
      env.DBUS_SESSION_BUS_ADDRESS = await firstLine(
        session.start("dbus-daemon", ["--config-file", config, "--print-address"]),
      );
      session.start("/usr/libexec/at-spi-bus-launcher", ["--launch-immediately"], {
        env: { GSETTINGS_BACKEND: "memory" },
      });
      await eventually(() =>
        session.run("dbus-send", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress"),
      );
    },
    /** Ends all that was started in this session, by us or by Handeye. */
    stop() {
      for (const pid of processesWhose(`XDG_RUNTIME_DIR=${env.XDG_RUNTIME_DIR}`)) {
        try {
          process.kill(pid, "SIGKILL");
        } catch {
          // It ended with the one before it.
        }
      }
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return session;
}

/** An X11 desktop: Xvfb, a window manager and the accessibility bus. */
export async function startDesktop({ size = "1280x800" } = {}) {
  const desktop = await startSession({ GSETTINGS_BACKEND: "memory", GSK_RENDERER: "cairo" });
  const flags = ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", `${size}x24`];
  const server = desktop.start("Xvfb", flags);
  desktop.env.DISPLAY = `:${await firstLine(server)}`;
  await desktop.startBuses();
  const manager = desktop.start("openbox");
  await eventually(() =>
    present(/window id/.exec(desktop.run("xprop", "-root", "_NET_SUPPORTING_WM_CHECK")), "the window manager"),
  );
  return {
    ...desktop,
    manager,
    async stop() {
      // Killed outright, it would leave its socket behind.
      if (server.kill()) await once(server, "exit");
      desktop.stop();
    },
  };
}

/** Sway with no screen. Nested in an X display instead, it has that display's mouse. */
export async function startSway({ insideOf }: { insideOf?: string } = {}) {
  const session = await startSession({ GSETTINGS_BACKEND: "memory", GDK_BACKEND: "wayland" });
  const folder = mkdtempSync(path.join(tmpdir(), "handeye-sway-"));
  const config = path.join(folder, "config");
  writeFileSync(config, "xwayland disable\noutput * resolution 1280x800\n");
  // Sway refuses to run as root.
  const owner = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (owner.uid) chownSync(folder, NOBODY, NOBODY);
  const backend = insideOf ? { WLR_BACKENDS: "x11", DISPLAY: insideOf } : { WLR_BACKENDS: "headless" };
  const env = { ...backend, WLR_RENDERER: "pixman", XDG_RUNTIME_DIR: folder, HOME: folder };
  const sway = session.start("sway", ["--config", config], { ...owner, cwd: folder, env });
  const socket = (pattern: RegExp) =>
    eventually(() =>
      path.join(
        folder,
        present(
          readdirSync(folder).find((name) => pattern.test(name)),
          `a socket like ${pattern}`,
        ),
      ),
    );
  Object.assign(session.env, { WAYLAND_DISPLAY: await socket(/^wayland-\d$/), SWAYSOCK: await socket(/^sway-ipc/) });
  await session.startBuses();
  return {
    ...session,
    async stop() {
      session.stop();
      if (sway.kill()) await once(sway, "exit");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
