/** What every desktop back end must do, tried on the platform's own plain text editor. It needs no test runner. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../dist/index.js";

const EDITORS = {
  linux: { name: "Mousepad", command: (file) => ["mousepad", "--disable-server", file] },
  win32: { name: "Notepad", command: (file) => ["notepad.exe", file] },
  darwin: { name: "TextEdit", command: (file) => ["open", "-e", file] },
};

async function eventually(check, ms = 30_000) {
  for (const deadline = Date.now() + ms; ; await sleep(200)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export function startContract(desktopEnv) {
  const folder = mkdtempSync(path.join(tmpdir(), "handeye-contract-"));
  const env = { ...desktopEnv, HANDEYE_HOME: path.join(folder, "home") };
  const handeye = connect({ env, cwd: folder });
  const file = path.join(folder, "contract.txt");
  // The byte-order mark makes every editor save as UTF-8.
  writeFileSync(file, "\ufeffFirst draft");
  const call = async (tool, args) => {
    const reply = await handeye.call(tool, args);
    assert(!reply.isError, reply.text);
    return reply;
  };
  return {
    editor: EDITORS[process.platform],
    env,
    file,
    call,
    attempt: (tool, args) => handeye.call(tool, args),
    act: (...steps) => call("act", { steps }),
    async stop() {
      await handeye.close();
      const { pid } = JSON.parse(readFileSync(path.join(env.HANDEYE_HOME, "hub.json"), "utf8"));
      process.kill(pid);
      await eventually(() => assert.throws(() => process.kill(pid, 0)));
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

const saved = async ({ act, file }, text) => {
  await act({ do: "press", text: "ControlOrMeta+S" });
  await eventually(() => assert.equal(new TextDecoder().decode(readFileSync(file)).trimEnd(), text), 5000);
};

/** They run in this order, on one window. `needs` names what a platform may lack, and must then say that it lacks. */
export const CASES = [
  {
    name: "lists a window, and reads its text from the tree",
    async run({ editor, file, env, call }) {
      const [program, ...args] = editor.command(file);
      spawn(program, args, { env, stdio: "ignore" }).unref();
      await eventually(async () => assert.match((await call("list_targets")).text, /window ".*contract/));
      await eventually(async () =>
        assert.match((await call("open", { target: "contract" })).text, /via tree[\s\S]*textbox.* = "First draft"/),
      );
    },
  },
  {
    name: "replaces a field's text, and reads it back",
    async run({ act }) {
      assert.match((await act({ do: "type", on: "textbox", text: "Grüße 世界" })).text, /^1\. type \[\d+\]: matched/);
    },
  },
  {
    name: "presses a shortcut, which saves the file",
    needs: "keyboard",
    run: (contract) => saved(contract, "Grüße 世界"),
  },
  {
    name: "types with real keys over a selection",
    needs: "keyboard",
    async run(contract) {
      await contract.act({ do: "press", text: "ControlOrMeta+A" }, { do: "type", text: "Quarterly Report" });
      await saved(contract, "Quarterly Report");
    },
  },
  {
    name: "pictures the window, in which OCR finds the text",
    needs: "pictures",
    async run({ call }) {
      assert.equal((await call("screenshot")).images.length, 1);
      assert.match((await call("snapshot", { channel: "ocr" })).text, /via ocr[\s\S]*text "Quarterly Report/);
    },
  },
  {
    name: "double-clicks a word that OCR found, with the real mouse",
    needs: "mouse",
    async run(contract) {
      await contract.call("snapshot", { channel: "ocr" });
      await contract.act({ do: "double_click", on: "Report" });
      await contract.call("snapshot");
      await contract.act({ do: "type", text: "Plan" });
      await saved(contract, "Quarterly Plan");
    },
  },
  {
    name: "shows a dialog in the reply of the step that opened it",
    needs: "keyboard",
    async run({ call, act }) {
      await call("snapshot");
      assert.match(
        (await act({ do: "press", text: "ControlOrMeta+O", expect: "Cancel" })).text,
        /dialog "Open[\s\S]*button "Cancel"/,
      );
      assert.doesNotMatch((await act({ do: "click", on: 'button "Cancel"' })).text, /^[+ ]*dialog/m);
    },
  },
  {
    name: "closes the window",
    needs: "closing",
    async run({ call }) {
      await call("close");
      assert.doesNotMatch((await call("list_targets")).text, /contract/);
    },
  },
  {
    name: "starts an application by its name",
    async run({ call, attempt, editor }) {
      assert.match((await call("open", { app: editor.name })).text, /^\[w\d+\] window/);
      await attempt("close");
    },
  },
];
