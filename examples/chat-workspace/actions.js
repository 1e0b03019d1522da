/** All that can be done in the workspace. The web UI's buttons run the same functions. */
export function actionsOf(workspace) {
  const whenOpen = () => workspace.current !== undefined || "No session is open";
  const title = { type: "string", pattern: "\\S", maxLength: 200 };
  const id = { type: "string", description: "As session.list gives it" };
  const object = (properties, ...required) => ({ type: "object", properties, required });
  return {
    "session.list": {
      description: "List the sessions, the latest first",
      sideEffect: "none",
      run: () => workspace.list(),
    },
    "session.create": {
      description: "Start a session and open it",
      args: object({ title }),
      run: (args) => workspace.create(args.title),
    },
    "session.open": {
      description: "Open a session",
      args: object({ id }, "id"),
      sideEffect: "navigation",
      run: (args) => workspace.open(args.id),
    },
    "session.rename": {
      description: "Give a session another title",
      args: object({ id, title }, "id", "title"),
      run: (args) => workspace.rename(args.id, args.title),
    },
    "session.delete": {
      description: "Delete a session for good",
      args: object({ id }, "id"),
      confirm: true,
      run: (args) => workspace.delete(args.id),
    },
    "session.read_transcript": {
      description: "Read the messages of the open session",
      args: object({ last: { type: "integer", minimum: 1, description: "Only this many, from the end" } }),
      sideEffect: "none",
      available: whenOpen,
      run: ({ last }) => workspace.current.messages.slice(last ? -last : 0),
    },
    "composer.set_text": {
      description: "Replace the text in the composer",
      args: { text: "string" },
      available: whenOpen,
      run: ({ text }) => workspace.setDraft(text),
    },
    "composer.send": {
      description: "Send the composer's text",
      available() {
        if (workspace.reply) return "A reply is being written";
        return Boolean(workspace.current?.draft.trim()) || "The composer is empty";
      },
      run: () => workspace.send(),
    },
    "composer.stop": {
      description: "Stop the reply that is being written",
      available: () => workspace.reply !== undefined || "No reply is being written",
      run: () => workspace.stop(),
    },
    "route.go": {
      description: "Go to a screen",
      args: object({ to: { enum: ["home", "settings"] } }, "to"),
      sideEffect: "navigation",
      run: ({ to }) => workspace.go(to === "home" ? "/" : "/settings"),
    },
  };
}
