// Serves edge/dist under real workerd, and stands between it and a wiki.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { listen } from "./browser.js";
import { ROOT } from "./wiki.js";

const WORKERD = createRequire(import.meta.url)("workerd").default;
export const TOKEN = "a-token-for-tests";

/**
 * `env` has all of the worker's variables but the token, and must name a wiki. It runs from a folder of its own, so a
 * test may damage `assets`, or put a `prelude` before the script. Workers with one `cache` folder share the Cache API.
 */
export async function startEdge(env, { prelude = "", cache, flags = [] } = {}) {
  if (!env.DUBITO_WIKI) throw new Error("Without DUBITO_WIKI, the worker would ask Wikipedia.");
  const folder = mkdtempSync(join(tmpdir(), "dubito-edge-"));
  const [assets, script] = [join(folder, "dist/assets"), join(folder, "dist/worker/worker.js")];
  cpSync(join(ROOT, "edge/workerd.capnp"), join(folder, "workerd.capnp"));
  cpSync(join(ROOT, "edge/dist"), join(folder, "dist"), { recursive: true });
  writeFileSync(script, `${prelude}\n${readFileSync(script, "utf8")}`);
  cache ??= join(folder, "cache");
  mkdirSync(cache, { recursive: true });

  const options = ["--experimental", "--control-fd=3", "-s", "http=127.0.0.1:0", "-d", `cache=${cache}`, ...flags];
  const child = spawn(WORKERD, ["serve", "workerd.capnp", ...options], {
    cwd: folder,
    env: { DUBITO_TOKEN: TOKEN, ...env },
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const exited = once(child, "exit");
  const edge = { assets, cache, spawnedAt: performance.now(), log: "" };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (edge.log += chunk));
  edge.stop = async () => {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
  let control = "";
  const listening = new Promise((resolve) => {
    child.stdio[3].on("data", (chunk) => {
      control += chunk;
      const port = /"socket":"http","port":(\d+)/.exec(control)?.[1];
      if (port) resolve(port);
    });
  });
  const port = await Promise.race([listening, exited.then(() => undefined)]);
  if (!port) throw new Error(`workerd did not start: ${edge.log}`);
  edge.origin = `http://127.0.0.1:${port}`;
  edge.fetch = (path, init) => fetch(edge.origin + path, init);
  return edge;
}

/** A wiki's address that hands each request to `proxy.fetch(url, init)`, with the real wiki's URL. If that throws, it hangs up. */
export async function proxyWiki(api, fetch = globalThis.fetch) {
  const proxy = { fetch, requests: 0 };
  const server = await listen(async ({ url, headers }, response) => {
    const left = new AbortController();
    proxy.requests++;
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.on("close", () => left.abort());
    try {
      const init = { headers: { "User-Agent": headers["user-agent"] }, signal: left.signal };
      const reply = await proxy.fetch(new URL(url, api).href, init);
      const wait = reply.headers.get("Retry-After");
      await pipeline(
        Readable.from(reply.body ?? []),
        response.writeHead(reply.status, wait ? { "Retry-After": wait } : {}),
      );
    } catch {
      response.destroy();
    }
  });
  return Object.assign(proxy, server, { api: server.origin + new URL(api).pathname });
}

/** A `fetch` that asks for each URL once, and answers from memory afterwards. */
export function replaying() {
  const replies = new Map();
  return async (url, init) => {
    if (!replies.has(url)) replies.set(url, await (await fetch(url, init)).arrayBuffer());
    return new Response(replies.get(url));
  };
}
