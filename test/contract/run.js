// Runs the contract suite on this machine's own desktop. It types into the text editor, so leave the keyboard alone.
import { CASES, startContract } from "./suite.js";

const contract = startContract(process.env);
for (const { name, run } of CASES) {
  try {
    await run(contract);
    console.log(`ok: ${name}`);
  } catch (error) {
    console.log(`FAILED: ${name}\n${error.message}`);
    process.exitCode = 1;
  }
}
await contract.stop();
