import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { Store } from "./store.js";

const WORD_MS = 150;
/** A question that nobody answers must not block the app's commands for ever. */
const QUESTION_MS = 300_000;

/** The sessions, and what is on screen. It emits `change`. */
export class Workspace extends EventEmitter {
  route = "/";
  reply = undefined;
  question = undefined;

  constructor(folder) {
    super();
    this.store = new Store(folder);
    this.sessions = new Map(this.store.load().map((session) => [session.id, session]));
  }

  get current() {
    return this.sessions.get(this.route.replace("/session/", ""));
  }

  /** The reply's text is left out: a state that changed with each word would make every command a stale one. */
  get state() {
    const { route, current, reply, sessions } = this;
    return {
      route,
      narration: reply ? "Writing a reply" : "",
      sessions: sessions.size,
      ...(current && { title: current.title, messages: current.messages.length, composer: current.draft }),
    };
  }

  session(id) {
    if (!this.sessions.has(id)) throw new Error(`There is no session ${id}. session.list gives their ids.`);
    return this.sessions.get(id);
  }

  list() {
    return [...this.sessions.values()]
      .sort((a, b) => b.updated.localeCompare(a.updated))
      .map(({ id, title, messages }) => ({ id, title, messages: messages.length }));
  }

  create(title = "New session") {
    const id = `s${randomBytes(4).toString("hex")}`;
    this.sessions.set(id, { id, title, draft: "", messages: [] });
    this.update(this.session(id));
    this.open(id);
    return { id };
  }

  open(id) {
    this.go(`/session/${this.session(id).id}`);
  }

  go(route) {
    this.route = route;
    this.emit("change");
  }

  rename(id, title) {
    this.update(this.session(id), { title });
  }

  delete(id) {
    const session = this.session(id);
    if (this.reply?.session === session) this.stop();
    const route = this.current === session ? "/" : this.route;
    this.store.remove(session);
    this.sessions.delete(id);
    this.go(route);
  }

  setDraft(draft) {
    this.update(this.current, { draft });
  }

  /** No model stands behind the assistant: it repeats the message, word by word. */
  send() {
    const session = this.current;
    const words = `You wrote: ${session.draft}`.split(" ");
    const message = { from: "assistant", text: "" };
    session.messages.push({ from: "user", text: session.draft }, message);
    const timer = setInterval(() => {
      message.text = `${message.text} ${words.shift()}`.trimStart();
      if (words.length === 0) this.stop();
      else this.emit("change");
    }, WORD_MS);
    this.reply = { session, timer };
    this.update(session, { draft: "" });
  }

  stop() {
    const { session, timer } = this.reply;
    clearInterval(timer);
    this.reply = undefined;
    this.update(session);
  }

  /** Shows a question in the web UI, and gives the user's answer. */
  ask(text) {
    return new Promise((resolve) => {
      const answer = (isYes) => {
        clearTimeout(timer);
        this.question = undefined;
        this.emit("change");
        resolve(isYes);
      };
      const timer = setTimeout(answer, QUESTION_MS, false);
      this.question = { text, answer };
      this.emit("change");
    });
  }

  update(session, changes = {}) {
    this.store.save(Object.assign(session, changes, { updated: new Date().toISOString() }));
    this.emit("change");
  }
}
