const $ = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

let view;
let sent = Promise.resolve();
let unsent = 0;

/** One at a time, so that the last keystroke is the last to arrive. */
function perform(action, args = {}) {
  unsent++;
  sent = sent
    .then(() => fetch("do", { method: "POST", body: JSON.stringify({ action, args }) }))
    .then(async (response) => (response.ok ? "" : response.text()), String)
    .then((problem) => {
      unsent--;
      $("problem").textContent = problem;
    });
}

function drawSessions({ sessions, current }) {
  const buttons = sessions.map(({ id, title }) => {
    const button =
      document.getElementById(id) ?? make("button", { id, onclick: () => perform("session.open", { id }) });
    return Object.assign(button, { textContent: title, ariaCurrent: id === current?.id ? "page" : null });
  });
  $("sessions").replaceChildren(...buttons);
}

function draw() {
  const { route, folder, current, isReplying, question } = view;
  drawSessions(view);
  $("home").hidden = route !== "/";
  $("settings").hidden = route !== "/settings";
  $("session").hidden = !current;
  $("folder").textContent = folder;
  if (current) {
    $("title").textContent = current.title;
    const lines = current.messages.map(({ from, text }) => make("p", { className: from, textContent: text }));
    $("messages").replaceChildren(...lines);
    $("messages").lastElementChild?.scrollIntoView({ block: "nearest" });
    if (unsent === 0 || document.activeElement !== $("draft")) $("draft").value = current.draft;
    $("send").disabled = isReplying || current.draft.trim() === "";
    $("stop").disabled = !isReplying;
  }
  $("question").textContent = question ?? "";
  if (question) $("asking").showModal();
  else $("asking").close();
}

$("create").onclick = () => perform("session.create");
$("to-settings").onclick = () => perform("route.go", { to: "settings" });
$("draft").oninput = () => perform("composer.set_text", { text: $("draft").value });
$("send").onclick = () => perform("composer.send");
$("stop").onclick = () => perform("composer.stop");
$("allow").onclick = () => perform("answer", { isYes: true });
$("refuse").onclick = () => perform("answer", { isYes: false });
$("asking").oncancel = $("refuse").onclick;
$("rename").onclick = () => {
  const title = prompt("Title", view.current.title)?.trim();
  if (title) perform("session.rename", { id: view.current.id, title });
};
$("delete").onclick = () => {
  if (confirm(`Delete "${view.current.title}"?`)) perform("session.delete", { id: view.current.id });
};

new EventSource("events").onmessage = ({ data }) => {
  view = JSON.parse(data);
  draw();
};
