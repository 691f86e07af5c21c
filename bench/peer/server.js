// Serves the benchmark's page, both contenders' files and the wiki's replies, on loopback.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import sirv from "sirv";
import { listen } from "../../tests/support/browser.js";
import { ROOT } from "../../tests/support/wiki.js";
import { DIST } from "../setup.js";
import { PEER } from "./bundle.js";

/** The peer's threads need these. Dubito does not. */
const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/** Whatever is later put in the result's `claims` is the page's /claims.json. */
export async function serveBench(wiki) {
  /** Sizes by path. A file that the browser only revalidates counts too, since a first visitor would download it. */
  const served = new Map();
  const files = (folder) => sirv(folder, { dev: true, etag: true });
  const folders = { dubito: DIST, peer: join(PEER, "site") };
  const contenders = { dubito: files(folders.dubito), peer: files(folders.peer) };
  const page = files(join(ROOT, "bench/peer/page"));
  const site = { claims: undefined };

  const replies = {
    "/api.php": (query) => wiki.reply(query),
    "/claims.json": () => JSON.stringify(site.claims),
    "/tokens.json": () => JSON.stringify(JSON.parse(readFileSync(join(ROOT, "tests/reference.json"))).sequences.at(-1)),
    /** The contenders' files that were asked for since the last call. */
    "/served": () => {
      const sizes = JSON.stringify(Object.fromEntries(served));
      served.clear();
      return sizes;
    },
  };

  const server = await listen(async (request, response) => {
    const { pathname, search } = new URL(request.url, "http://127.0.0.1");
    const [, owner, rest] = pathname.match(/^\/(dubito|peer)(\/.*)/) ?? [];
    for (const [name, value] of Object.entries(ISOLATION)) response.setHeader(name, value);
    if (owner) {
      served.set(pathname, statSync(join(folders[owner], rest), { throwIfNoEntry: false })?.size ?? 0);
      request.url = rest;
      return contenders[owner](request, response);
    }
    if (!replies[pathname]) return page(request, response);
    try {
      const body = await replies[pathname](search);
      response.writeHead(200, { "Content-Type": "application/json", "Cache-Control": "no-store" }).end(body);
    } catch (error) {
      response.writeHead(500).end(error.message);
    }
  });
  return Object.assign(site, server);
}
