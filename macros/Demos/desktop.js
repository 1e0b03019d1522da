// Starts a calculator, and has it multiply with the real keyboard. For another one, give app=NAME.
function launchAny(apps) {
  for (const app of apps.slice(0, -1)) {
    try {
      return uiv.launch(app);
    } catch {
      uiv.log(`${app} did not start, so the next is tried`);
    }
  }
  return uiv.launch(apps.at(-1));
}

launchAny(uiv.args.app ? [uiv.args.app] : ["Calculator", "galculator", "KCalc"]);
for (const key of ["1", "2", "*", "1", "2", "Enter"]) uiv.desktop.press(key);
uiv.waitFor({ text: "144" });
uiv.result(144);
