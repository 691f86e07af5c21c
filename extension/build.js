// Writes extension/dist/chrome and extension/dist/firefox, and a zip of each, from pkg/dist.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { buildSync } from "esbuild";
import { zipSync } from "fflate";

const at = (path) => join(import.meta.dirname, path);
const { version } = JSON.parse(readFileSync(at("../package.json"), "utf8"));
const icons = Object.fromEntries([16, 32, 48, 128].map((size) => [size, `icons/${size}.png`]));

const COMMON = {
  manifest_version: 3,
  name: "Dubito",
  version,
  description: "Underlines claims that Wikipedia disagrees with. The models run on your own device.",
  icons,
  action: { default_title: "Check this page", default_icon: icons },
  commands: { _execute_action: { suggested_key: { default: "Alt+Shift+F" } } },
  options_ui: { page: "options.html", open_in_tab: true },
  optional_host_permissions: ["http://*/*", "https://*/*"],
  content_security_policy: { extension_pages: "script-src 'self' 'wasm-unsafe-eval'; object-src 'self'" },
};
const PERMISSIONS = ["activeTab", "contextMenus", "scripting", "storage"];

const MANIFESTS = {
  chrome: {
    ...COMMON,
    minimum_chrome_version: "123",
    permissions: [...PERMISSIONS, "offscreen", "sidePanel"],
    background: { service_worker: "background.js" },
    side_panel: { default_path: "panel.html" },
  },
  firefox: {
    ...COMMON,
    permissions: PERMISSIONS,
    // A page, which can hold the models itself.
    background: { page: "background.html" },
    sidebar_action: {
      default_panel: "panel.html",
      default_title: "Dubito",
      default_icon: icons,
      open_at_install: false,
    },
    browser_specific_settings: {
      gecko: {
        id: "{7c1f0a52-3d0e-4b7b-9a55-6f1d2b8e4c90}",
        strict_min_version: "140.0",
        data_collection_permissions: { required: ["websiteContent"] },
      },
      gecko_android: { strict_min_version: "142.0" },
    },
  },
};

rmSync(at("dist"), { recursive: true, force: true });
for (const [browser, manifest] of Object.entries(MANIFESTS)) {
  const out = at(`dist/${browser}`);
  cpSync(at("static"), out, { recursive: true });
  rmSync(join(out, browser === "chrome" ? "background.html" : "engine.html"));
  cpSync(at("../www/style.css"), join(out, "style.css"));
  cpSync(at("../pkg/dist"), join(out, "dubito"), {
    recursive: true,
    filter: (path) => !/(\.d\.ts|\b(cli|edge|page|embed\.js|fast\.js|sample-pages\.json))$/.test(path),
  });
  const shared = {
    bundle: true,
    outdir: out,
    target: "es2022",
    define: { HAS_ACCURATE_PACK: String(existsSync(join(out, "dubito/models/accurate"))) },
  };
  const sources = (...names) => names.map((name) => at(`src/${name}.ts`));
  buildSync({ ...shared, entryPoints: sources("background", "content", "always", "panel", "options") });
  // The package finds its worker and its packs by its own address, so it stays out of the bundle.
  buildSync({
    ...shared,
    entryPoints: sources("engine"),
    format: "esm",
    alias: { dubito: "/dubito/index.js" },
    external: ["/dubito/*"],
  });
  writeFileSync(join(out, "manifest.json"), `${JSON.stringify(manifest, null, 2)}\n`);

  const files = readdirSync(out, { recursive: true }).filter((name) => statSync(join(out, name)).isFile());
  // Weights hardly shrink.
  const entry = (name) => [
    name.replaceAll(sep, "/"),
    [readFileSync(join(out, name)), { level: name.endsWith(".safetensors") ? 0 : 6 }],
  ];
  writeFileSync(at(`dist/dubito-${browser}.zip`), zipSync(Object.fromEntries(files.map(entry))));
}
