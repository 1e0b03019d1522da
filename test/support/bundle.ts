import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { present } from "./present.ts";
import type { Route, Site } from "./site.ts";

/** Serves a script that may import packages and hold JSX, and gives the tag that loads it. */
export async function scriptTag(site: Site, contents: string) {
  const { outputFiles } = await build({
    stdin: { contents, loader: "jsx", resolveDir: fileURLToPath(new URL(".", import.meta.url)) },
    bundle: true,
    loader: { ".css": "text" },
    jsx: "automatic",
    minify: true,
    define: { "process.env.NODE_ENV": '"production"' },
    write: false,
  });
  const { text, hash } = present(outputFiles[0], "the bundle");
  const send: Route = (response) => response.setHeader("content-type", "text/javascript").end(text);
  return `<script defer src="${site.route(`/bundle-${hash.replace(/\W/g, "")}.js`, send)}"></script>`;
}
