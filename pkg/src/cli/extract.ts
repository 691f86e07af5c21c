import type { Disagreement, Fact, PageFacts } from "../types.js";
import { CHECKER_OPTIONS, type Command, FOUND, openChecker, SUCCESS, type Values } from "./command.js";
import { nameOf, readText } from "./files.js";
import { count, credit, percent, print } from "./report.js";
import { withTools } from "./tools.js";

const WIDEST_VALUE = 60;

function table(facts: Fact[]): string[] {
  if (facts.length === 0) return ["The text gives none of the properties."];
  const width = (of: (fact: Fact) => string): number => Math.max(...facts.map((fact) => of(fact).length));
  const [names, values] = [
    width(({ property }) => property),
    Math.min(
      width(({ value }) => value),
      WIDEST_VALUE,
    ),
  ];
  return facts.map(({ property, value, confidence }, index) => {
    const name = property === facts[index - 1]?.property ? "" : property;
    return `${name.padEnd(names)}  ${value.replace(/\s+/g, " ").padEnd(values)}  ${percent(confidence)}`;
  });
}

function audit(disagreements: Disagreement[]): string[] {
  const rows = disagreements.flatMap(({ property, infobox, prose, sentence }) => [
    `${property}: the infobox says "${infobox}", and the prose "${prose}"`,
    `  "${sentence}"`,
  ]);
  return [...rows, `${count(disagreements.length, "disagreement")} between the infobox and the prose.`];
}

async function read(values: Values, [path = "-"]: string[]): Promise<Partial<PageFacts> & { facts: Fact[] }> {
  const properties = values.property?.flatMap((list) => list.split(",")).map((name) => name.trim());
  if (values.page !== undefined)
    return (await openChecker(values)).extractPage(values.page, { properties, audit: values.audit });
  const text = await readText(path);
  if (text.trim() === "") throw new Error(`${nameOf(path)} is empty.`);
  return { facts: await (await openChecker(values)).extract(text, { subject: values.subject, properties }) };
}

export const extract: Command = {
  usage: `dubito extract [FILE]
dubito extract --page TITLE
  Prints the infobox that a plain text or a wiki page gives.
  -p, --property NAMES which properties, with commas between (default: those that suit the subject)
      --subject TEXT   whose, in a file (default: what the text opens with)
      --wikitext       print an {{Infobox}}
      --audit          list where a page's own infobox disagrees with its prose, and exit with 1 if it does`,
  options: [...CHECKER_OPTIONS, "page", "property", "subject", "wikitext", "audit"],
  async run(values, words) {
    const isPage = values.page !== undefined;
    if (words.length > (isPage ? 0 : 1) || (!isPage && words.length === 0 && process.stdin.isTTY)) {
      throw new Error("give one file, or --page. See dubito --help.");
    }
    if (isPage ? values.subject !== undefined : values.audit)
      throw new Error("--subject is for a file, and --audit for --page.");
    if (values.wikitext && (values.json || values.audit))
      throw new Error("--wikitext goes with neither --json nor --audit.");
    const { facts, disagreements, url } = await read(values, words);
    if (values.json) console.log(JSON.stringify(disagreements ?? facts));
    else if (values.wikitext) console.log(await withTools((tools) => tools.wikitext(facts)));
    else
      print([
        ...(disagreements ? audit(disagreements) : table(facts)),
        ...(url ? [`  ${url}`] : []),
        ...credit([{ url }]),
      ]);
    return disagreements?.length ? FOUND : SUCCESS;
  },
};
