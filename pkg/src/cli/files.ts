// Reads files of claims and of pages.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { reason } from "../errors.js";
import type { Page, VerifyOptions } from "../types.js";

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

const nameOf = (path: string): string => (path === "-" ? "standard input" : path);

async function readText(path: string): Promise<string> {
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
async function readItems(path: string): Promise<Item[]> {
  const [text, name] = [await readText(path), nameOf(path)];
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
  const claims = (await readItems(path)).map((item) => {
    const { claim, topic, evidence } =
      typeof item.value === "string" ? { claim: item.value } : fieldsOf(item, ["claim"]);
    return { claim, topic, evidence, line: item.line } as Claim;
  });
  if (claims.length === 0) throw new Error(`${nameOf(path)} holds no claims.`);
  return claims;
}

export async function readPages(path: string): Promise<Page[]> {
  return (await readItems(path)).map((item) => {
    const { title, text, url } = fieldsOf(item, ["title", "text"]);
    return { title, text, url } as Page;
  });
}
