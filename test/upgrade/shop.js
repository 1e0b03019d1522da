// The site on which the stored home was made. Its remembered run and its images depend on these pages as they are.
import { writeFileSync } from "node:fs";
import path from "node:path";

export const SHOP = "http://shop.test";
export const GOAL = "Order a large one to Oslo";

const PAGES = {
  "/order": `<title>Order</title><main id=app><label>City <input id=city></label>
    <label>Size <select id=size><option>Small<option>Large</select></label>
    <button onclick="report([city.value, size.value]); app.textContent = 'Thank you'">Send</button></main>`,
  "/sign-in": `<title>Sign in</title><label>PIN <input id=pin type=password></label>
    <button onclick="report(pin.value)">Enter</button>`,
  "/remember": `<script>localStorage.customer = "Ada"</script>`,
  "/account": `<script>report(localStorage.customer ?? "a stranger")</script>`,
  "/files": `<a href="/invoice.txt" download>Invoice</a>
    <label>Attach <input type=file onchange="files[0].text().then(report)"></label>`,
  "/board": `<body style="margin: 0"><canvas id=board width=600 height=200></canvas><script>
    const pen = board.getContext("2d"), left = Number(location.search.slice(1));
    ["navy", "gold", "crimson"].forEach((colour, ring) => {
      pen.fillStyle = colour; pen.beginPath(); pen.arc(left + 64, 64, 20 - ring * 6, 0, 7); pen.fill();
    });
    board.onclick = ({ offsetX, offsetY }) => report(Math.hypot(offsetX - left - 64, offsetY - 64) < 20 ? "dial" : "miss");
    </script>`,
};

/**
 * A run is stored under its address, and the system picks the site's port anew each time. So this gives the path of a
 * browser that finds `SHOP` at that port.
 */
export function serveShop(site, browser, folder) {
  for (const [pathname, html] of Object.entries(PAGES)) site.page(html, pathname);
  const wrapper = path.join(folder, "browser");
  const rule = `MAP shop.test ${new URL(site.origin).host}`;
  writeFileSync(wrapper, `#!/bin/sh\nexec "${browser}" --host-resolver-rules="${rule}" "$@"\n`, { mode: 0o700 });
  return wrapper;
}
