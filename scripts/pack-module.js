// Usage: node scripts/pack-module.js MODELS QUALITY. Writes MODELS/QUALITY.js, which names each file of that pack in the
// one form that bundlers follow. pkg/src/checker.ts reads the list.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [models, quality] = process.argv.slice(2);
const { files } = JSON.parse(readFileSync(join(models, quality, "manifest.json"), "utf8"));
const names = ["manifest.json", ...files.map(({ file }) => file)];
writeFileSync(
  join(models, `${quality}.js`),
  `globalThis[Symbol.for("dubito.pack.${quality}")] = {
  quality: "${quality}",
  urls: {
${names.map((name) => `    "${name}": new URL("./${quality}/${name}", import.meta.url),`).join("\n")}
  },
};
`,
);
