// Reads text files, and the claims and pages in them.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { NamedText } from "../engine.js";
import { reason } from "../errors.js";
import type { CheckOptions, Page, VerifyOptions } from "../types.js";
import { withTools } from "./tools.js";

export interface Claim extends Pick<VerifyOptions, "topic" | "evidence"> {
  claim: string;
  line?: number;
}

/** A value from a file, and where it stands there. */
interface Item {
  value: unknown;
  where: string;
  line?: number;
}

export const nameOf = (path: string): string => (path === "-" ? "standard input" : path);

export async function readText(path: string): Promise<string> {
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path)).catch((thrown: unknown) => {
    throw new Error(`cannot read ${nameOf(path)}: ${reason(thrown)}`);
  });
  try {
    if (!bytes.includes(0)) return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {}
  throw new Error(`${nameOf(path)} is not UTF-8 text. Save it as UTF-8.`);
}

function parseJson(json: string, where: string): unknown {
  try {
    return JSON.parse(json);
  } catch (thrown) {
    throw new Error(`${where} is not valid JSON: ${reason(thrown)}`);
  }
}

/**
 * The items of a JSON array, or the file's lines. A line is JSON if it starts with `{` or the file's name says so, and
 * otherwise a string.
 */
function itemsOf(text: string, path: string): Item[] {
  const name = nameOf(path);
  if (/^\s*(\[\s*[{"\]]|\{\s*[\r\n])/.test(text)) {
    return [parseJson(text, name)].flat().map((value, index) => ({ value, where: `${name}, item ${index + 1}` }));
  }
  const isJson = /\.(json|jsonl|ndjson)$/i.test(path);
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    const [content, line] = [written.trim(), index + 1];
    const where = `${name}, line ${line}`;
    if (!content) return [];
    return [{ value: isJson || content.startsWith("{") ? parseJson(content, where) : content, where, line }];
  });
}

/** An item's fields by their names in lower case, of which the `required` ones are strings. */
function fieldsOf({ value, where }: Item, required: string[]): Record<string, unknown> {
  const entries = value instanceof Object ? Object.entries(value) : [];
  const fields = Object.fromEntries(entries.map(([name, field]) => [name.trim().toLowerCase(), field ?? undefined]));
  const missing = required.find((name) => typeof fields[name] !== "string");
  if (missing) throw new Error(`${where} should be a JSON object with a string "${missing}".`);
  return fields;
}

export async function readClaims(path: string): Promise<Claim[]> {
  if (/\.(csv|tsv)$/i.test(path)) throw new Error(`${path} is a table. Give one claim a line, as text or as JSON.`);
  const claims = itemsOf(await readText(path), path).map((item) => {
    const { claim, topic, evidence } =
      typeof item.value === "string" ? { claim: item.value } : fieldsOf(item, ["claim"]);
    return { claim, topic, evidence, line: item.line } as Claim;
  });
  if (claims.length === 0) throw new Error(`${nameOf(path)} holds no claims.`);
  return claims;
}

/** Its format by its name, or by its first tag. */
export function formatOf(path: string, text: string): NonNullable<CheckOptions["format"]> {
  if (/\.(md|mdx|markdown)$/i.test(path)) return "markdown";
  return /\.x?html?$/i.test(path) || /^\s*<(!doctype|html)\b/i.test(text) ? "html" : "text";
}

/** The file itself, or the documents in a folder, without those in hidden folders and in node_modules. */
export async function documentsAt(path: string): Promise<string[]> {
  const entries = await readdir(path, { withFileTypes: true }).catch(() => undefined);
  if (!entries || path === "-") return [path];
  const wanted = entries.filter((entry) =>
    entry.isDirectory()
      ? !/^(\.|node_modules$)/.test(entry.name)
      : /\.(txt|md|mdx|markdown|x?html?)$/i.test(entry.name),
  );
  return (await Promise.all(wanted.map(({ name }) => documentsAt(join(path, name))))).flat().sort();
}

export const readNamed = async (path: string): Promise<NamedText> => ({
  name: nameOf(path),
  text: await readText(path),
});

/** With their lines. A table's are in its `column`, and any other file has one on each line. */
export async function readPosts(path: string, column: string | undefined): Promise<[line: number, post: string][]> {
  const file = await readNamed(path);
  const isTable = /\.(csv|tsv|jsonl|ndjson)$/i.test(path) || column !== undefined || /^\s*\{\s*"/.test(file.text);
  if (isTable) return withTools((tools) => tools.readPosts(file, column ?? "text"));
  const posts = itemsOf(file.text, path).map((item, index): [number, string] => [
    item.line ?? index + 1,
    typeof item.value === "string" ? item.value : (fieldsOf(item, ["text"]).text as string),
  ]);
  if (posts.length === 0) throw new Error(`${file.name} holds no posts.`);
  return posts;
}

export async function readPages(path: string): Promise<Page[]> {
  return itemsOf(await readText(path), path).map((item) => {
    const { title, text, url } = fieldsOf(item, ["title", "text"]);
    return { title, text, url } as Page;
  });
}
