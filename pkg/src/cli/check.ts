import { reason } from "../errors.js";
import type { CheckOptions, Finding } from "../types.js";
import {
  bar,
  CHECKER_OPTIONS,
  type Command,
  FAILURE,
  FOUND,
  openChecker,
  SUCCESS,
  warnOfAllowance,
} from "./command.js";
import { documentsAt, formatOf, nameOf, readText } from "./files.js";
import { correct, count, credit, print, printable, quote } from "./report.js";

const LONGEST_ECHO = 600;

/** Gives the line and column, from 1, of offsets that never go back. */
function locator(text: string): (offset: number) => { line: number; column: number } {
  let [line, lineStart, reached] = [1, 0, 0];
  return (offset) => {
    for (const found of text.slice(reached, offset).matchAll(/\r\n?|\n/g)) {
      line++;
      lineStart = reached + found.index + found[0].length;
    }
    reached = offset;
    return { line, column: offset - lineStart + 1 };
  };
}

function describe(place: string, sentence: string, finding: Finding): string[] {
  const echo = sentence.replace(/\s+/g, " ").slice(0, LONGEST_ECHO);
  if (finding.verdict === "unchecked") return [`${place}: unchecked: ${echo}`, `  ${finding.error.message}`];
  const evidence = finding.verdict === "not-enough-info" ? [] : finding.evidence;
  return [
    `${place}: ${finding.dubious ? "dubious" : finding.verdict.replaceAll("-", " ")}: ${echo}`,
    ...(finding.claim === echo ? [] : [`  Checked as: ${finding.claim}`]),
    ...evidence.flatMap(quote),
    ...correct(finding),
    ...credit(evidence),
  ];
}

export const check: Command = {
  usage: `dubito check [FILE or FOLDER]...
  Finds the claims in text, Markdown and HTML, and prints the dubious ones. Reads standard
  input if nothing is named. Exits with 1 if a claim is dubious.
      --topic TEXT     what the text is about
      --format NAME    text, markdown or html (default: by the file's name)
      --all            print every claim`,
  options: [...CHECKER_OPTIONS, "topic", "format", "all"],
  async run(values, words) {
    if (words.length === 0 && process.stdin.isTTY)
      throw new Error("name a file, or pipe a text in. See dubito --help.");
    const paths = (await Promise.all((words.length > 0 ? words : ["-"]).map(documentsAt))).flat();
    if (paths.length === 0) throw new Error(`there is no text, Markdown or HTML file in ${words.join(", ")}.`);
    warnOfAllowance(values);
    const checker = await openChecker(values);
    const totals = { checked: 0, dubious: 0, failed: 0 };

    const checkFile = async (path: string): Promise<void> => {
      const [text, file] = [await readText(path), nameOf(path)];
      const [format, locate] = [(values.format ?? formatOf(path, text)) as CheckOptions["format"], locator(text)];
      for await (const finding of checker.check(text, { topic: values.topic, format })) {
        const [{ line, column }, sentence] = [locate(finding.start), text.slice(finding.start, finding.end)];
        const isUnchecked = finding.verdict === "unchecked";
        if (!isUnchecked) totals.checked++;
        else if (finding.error.code !== "not-english") totals.failed++;
        if (finding.dubious) totals.dubious++;
        bar.clear();
        if (values.json) console.log(JSON.stringify({ file, line, column, sentence, ...finding }));
        else if (values.all || finding.dubious || isUnchecked)
          print([...describe(`${file}:${line}:${column}`, sentence, finding), ""]);
        bar.show(printable(file), finding.end, text.length, count(totals.checked, "claim"));
      }
    };
    for (const path of paths) {
      await checkFile(path).catch((thrown: unknown) => {
        bar.clear();
        const message = reason(thrown);
        console.error(printable(`dubito: ${message.includes(nameOf(path)) ? "" : `${nameOf(path)}: `}${message}`));
        totals.failed++;
      });
    }
    bar.clear();
    const failures = totals.failed > 0 ? `, ${count(totals.failed, "failure")}` : "";
    if (!values.json) console.log(`${count(totals.checked, "claim")} checked, ${totals.dubious} dubious${failures}.`);
    return totals.failed > 0 ? FAILURE : totals.dubious > 0 ? FOUND : SUCCESS;
  },
};
