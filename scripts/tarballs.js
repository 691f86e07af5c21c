// Usage: node scripts/tarballs.js FOLDER. Packs pkg/dist as dubito and dubito-accurate, and prints the two paths.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const root = join(import.meta.dirname, "..");
const out = resolve(process.argv[2]);
const { version, license } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const ACCURATE = {
  name: "dubito-accurate",
  version,
  description: "The accurate model pack of Dubito, a fact checker that runs on the reader's own device",
  license,
  type: "module",
  types: "./accurate.d.ts",
  exports: { ".": { types: "./accurate.d.ts", default: "./accurate.js" }, "./package.json": "./package.json" },
  sideEffects: true,
};
const README = `# dubito-accurate

The accurate model pack for \`dubito\` ${version}. Install it beside \`dubito\`, and pass \`quality: "accurate"\` or
\`--quality accurate\`. In a page, also add \`import "dubito-accurate";\`.
`;

function pack(cwd) {
  const args = ["pack", "--loglevel=error", "--pack-destination", out];
  console.log(join(out, execFileSync("npm", args, { cwd, encoding: "utf8" }).trim().split("\n").at(-1)));
}

const stage = mkdtempSync(join(tmpdir(), "dubito-accurate-"));
try {
  cpSync(join(root, "pkg/dist/models/accurate"), join(stage, "accurate"), { recursive: true });
  for (const name of ["LICENSE-APACHE", "LICENSE-MIT", "NOTICE"]) cpSync(join(root, name), join(stage, name));
  execFileSync(process.execPath, [join(root, "scripts/pack-module.js"), stage, "accurate"]);
  writeFileSync(join(stage, "accurate.d.ts"), "export {};\n");
  writeFileSync(join(stage, "README.md"), README);
  writeFileSync(join(stage, "package.json"), `${JSON.stringify(ACCURATE, null, 2)}\n`);
  mkdirSync(out, { recursive: true });
  pack(root);
  pack(stage);
} finally {
  rmSync(stage, { recursive: true });
}
