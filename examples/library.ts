// Types words into the one field of a page, and presses Enter. On Node 24: node library.ts URL WORDS
import { connect } from "handeye";

const [url = "", words = ""] = process.argv.slice(2);
const handeye = connect();
await handeye.call("open", { url });
const { text, data } = await handeye.call("act", {
  steps: [
    { do: "type", on: "textbox", text: words },
    { do: "press", text: "Enter" },
  ],
});
await handeye.close();

console.log(text);
process.exitCode = data?.steps?.at(-1)?.verdict === "changed" ? 0 : 1;
