// Builds the cockpit into one HTML file, so that a page is always whole and of one version.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "vite";

const result = await build({
  configFile: false,
  logLevel: "warn",
  plugins: [
    {
      // Vite would only warn, and the page would then be blank.
      name: "refuse-node-modules",
      enforce: "pre",
      resolveId(source, importer) {
        if (source.startsWith("node:")) throw new Error(`${importer} needs ${source}, so the cockpit cannot import it`);
      },
    },
  ],
  build: {
    write: false,
    target: "es2023",
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    cssCodeSplit: false,
    rolldownOptions: { input: "src/cockpit/main.tsx" },
  },
});
const files = "output" in result ? result.output : [];
const script = files.flatMap((file) => (file.type === "chunk" ? file.code : [])).join("");
const style = files.flatMap((file) => (file.type === "asset" ? String(file.source) : [])).join("");
if (/<\/script|<!--/i.test(script)) throw new Error("the cockpit's script holds text that would end its element");

mkdirSync("dist/cockpit");
writeFileSync(
  "dist/cockpit/index.html",
  readFileSync("src/cockpit/index.html", "utf8").replace(
    "</head>",
    () => `<style>${style}</style><script type="module">${script}</script></head>`,
  ),
);
