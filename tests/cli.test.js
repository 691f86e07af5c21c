import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { ProgressBar } from "../pkg/dist/cli/progress.js";
import { FALSE_CLAIM } from "./support/contract.js";
import { freePort, ROOT, startTestWiki } from "./support/wiki.js";

const folder = mkdtempSync(join(tmpdir(), "dubito-"));
after(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return name;
}

const run = (command, args, input) =>
  spawnSync(command, args, { input, cwd: folder, encoding: "utf8", timeout: 120_000 });
const dubito = (args, input) => run(join(ROOT, "pkg/dist/cli/main.js"), args, input);
const rows = ({ stdout }) => stdout.trim().split("\n").map(JSON.parse);

test("one claim is checked against a wiki, with its sentence and link", async (t) => {
  const wiki = await startTestWiki();
  t.after(wiki.stop);
  const { status, stdout, stderr } = dubito(["verify", "--wiki", wiki.api, "--contact", "a@example.org", FALSE_CLAIM]);
  assert.deepEqual([status, stderr], [0, ""]);
  assert.match(
    stdout,
    /^refuted \(\d+%, dubious\): Damon.*\n {2}"His debut .* 2014\."\n {4}Damon Albarn, http.*\/wiki\/Damon_Albarn\n {2}Correction: "2011" → "2014"\n$/,
  );
});

test("a file is checked in order, and a bad claim does not stop the rest", () => {
  const lines = [
    `\ufeff${FALSE_CLAIM}`,
    "",
    "???",
    ' {"Claim": "It was first published in 1818.", "topic": "Frankenstein", "id": 7}',
    '{"claim": "The lake is cold.", "evidence": [{"text": "The lake is very cold."}], "topic": null}',
  ];
  const result = dubito(["verify", "--sample", "--json", "--file", file("claims.txt", lines.join("\r\n"))]);
  assert.equal(result.status, 2);
  assert.deepEqual(
    rows(result).map(({ line, verdict, error }) => [line, error?.code ?? verdict]),
    [
      [1, "refuted"],
      [3, "invalid-input"],
      [4, "supported"],
      [5, "supported"],
    ],
  );
});

test("pages come as JSON or JSON Lines, and claims from standard input", () => {
  const page = {
    title: "Lake Orla",
    text: "Lake Orla is in\u001b Finland. It is 40 metres deep.",
    url: "u\u001b[2J",
  };
  for (const pages of [
    JSON.stringify([page], null, 2),
    JSON.stringify(page, null, 2),
    `\ufeff${JSON.stringify(page)}\r\n\r\n`,
  ]) {
    const { status, stdout } = dubito(
      ["verify", "--pages", file("pages.json", pages), "-f", "-"],
      "Lake Orla is in Finland.\n",
    );
    assert.equal(status, 0);
    assert.match(stdout, /^supported.*\n {2}"Lake Orla is in Finland\."/);
    assert.ok(!stdout.includes("\u001b"));
  }
});

test("check prints like a linter, and its exit code tells a dubious claim from a failure", async () => {
  mkdirSync(join(folder, "docs/node_modules"), { recursive: true });
  file("docs/node_modules/other.md", "The Eiffel Tower was completed in 1925.");
  file("docs/a.md", "\ufeff# Notes\r\n\r\nThe **Eiffel Tower** is in Paris. It was completed\r\nin 1925.\r\n");
  file("docs/b.html", "<p>Canberra is the capital of Australia.</p>\n<p>La tour Eiffel est à Rome.</p>");
  const { status, stdout } = dubito(["check", "--sample", "docs"]);
  assert.equal(status, 1);
  assert.deepEqual(stdout.split("\n"), [
    "docs/a.md:3:35: dubious: It was completed in 1925.",
    "  Checked as: The Eiffel Tower was completed in 1925.",
    `  "The company of the engineer Gustave Eiffel built it for a world's fair, and it was completed in 1889."`,
    "    Eiffel Tower",
    '  Correction: "1925" → "1889"',
    "",
    "docs/b.html:2:4: unchecked: La tour Eiffel est à Rome.",
    "  This is not English, which is all that Dubito reads.",
    "",
    "3 claims checked, 1 dubious.",
    "",
  ]);
  const clean = dubito(["check", "--sample", "--json"], "Hello!\nMarie Curie was born in Warsaw.");
  assert.deepEqual(
    [clean.status, rows(clean).map(({ line, column, verdict }) => [line, column, verdict])],
    [0, [[2, 1, "supported"]]],
  );
  const missing = dubito(["check", "--sample", "missing.md", "docs/b.html"]);
  assert.deepEqual([missing.status, /1 claim checked, 0 dubious, 1 failure/.test(missing.stdout)], [2, true]);
  const dead = dubito(["check", "--wiki", `http://127.0.0.1:${await freePort()}/api.php`, "docs/a.md"]);
  assert.deepEqual([dead.status, /unchecked.*\n {2}Could not reach/.test(dead.stdout)], [2, true]);
});

test("extract prints a table, JSON or wikitext", () => {
  const args = [
    "extract",
    file("ada.txt", "Ada Brandt (4 May 1902 – 1988) was a Finnish chemist."),
    "-p",
    "birth_date,Nationality",
    "-p",
    "spouse",
  ];
  assert.match(dubito(args).stdout, /^birth_date {3}4 May 1902 {2}\d+%\nNationality {2}Finnish {5}\d+%\n$/);
  assert.deepEqual(
    rows(dubito([...args, "--json"]))[0].map(({ start, end }) => [start, end]),
    [
      [12, 22],
      [37, 44],
    ],
  );
  assert.equal(
    dubito([...args, "--wikitext"]).stdout,
    "{{Infobox\n| label1 = Birth date\n| data1 = 4 May 1902\n| label2 = Nationality\n| data2 = Finnish\n}}\n",
  );
});

test("compare, conflicts and pairs read posts", () => {
  assert.match(
    dubito(["compare", "The lake is frozen.", "The lake is not frozen."]).stdout,
    /^contradiction \(\d+%\)\n$/,
  );
  const posts = file(
    "feed.csv",
    "Text;Claim\n12 dead in the Aldin ferry crash;a\nAldin ferry crash kills 12;a\n\n30 dead in the Aldin ferry crash;b\nThe port is closed;c\n",
  );
  assert.deepEqual(
    rows(dubito(["conflicts", "--json", posts])).map(({ lines }) => lines),
    [
      [2, 5],
      [3, 5],
    ],
  );
  const made = rows(dubito(["pairs", posts, file("conflicts.jsonl", '{"a": "a", "b": "b"}')]));
  assert.deepEqual(made.map(({ label }) => label).sort(), ["contradiction", "entailment", "unknown"]);
});

test("each mistake gets a message that names it, and no verdict", async () => {
  const sample = ["verify", "--sample"];
  for (const [args, message] of [
    [[], /Usage/],
    [["prove", "text"], /no command "prove"/],
    [[...sample, "--xml", "A claim"], /verify has no option --xml/],
    [["extract", "--sample", "empty.txt", "more.txt"], /give one file/],
    [["extract", file("blank.txt", " \n")], /blank\.txt is empty/],
    [["extract", "--sample", "--page", "Nowhere"], /"Nowhere" is not among the pages/],
    [["compare", "One text"], /two texts/],
    [["compare", "", "A text"], /text has no words/],
    [["conflicts", file("posts.csv", "id,tweet\n1,Hello")], /posts\.csv, line 2: there is no column "text"/],
    [["conflicts", file("long.txt", `A post\n\n${"word ".repeat(300)}`)], /long\.txt, line 3: the post has 1499/],
    [["pairs", file("rows.csv", "text,claim\na,b,c"), "posts.csv"], /rows\.csv, line 2: it has 3 cells/],
    [sample, /either a claim or --file/],
    [[...sample, "--wat", "A claim"], /--wat/],
    [[...sample, "--device", "tpu", "A claim"], /device/],
    [[...sample, "--pages", "p.json", "A claim"], /only one/],
    [[...sample, " "], /no words/],
    [[...sample, "--models", "nowhere", "A claim"], /model pack.*nowhere/],
    [[...sample, "-f", "missing.txt"], /cannot read missing\.txt/],
    [[...sample, "-f", file("empty.txt", "\n")], /holds no claims/],
    [[...sample, "-f", file("wide.txt", Buffer.from("A claim", "utf16le"))], /not UTF-8/],
    [[...sample, "-f", file("table.csv", "claim\nA claim")], /is a table/],
    [[...sample, "-f", file("cut.jsonl", '{"claim": "A"}\n{"claim": ')], /line 2 is not valid JSON/],
    [[...sample, "-f", file("noted.jsonl", '# Monday\n{"claim": "A"}')], /line 1 is not valid JSON/],
    [["verify", "--pages", file("bad.json", '[{"title": "A"}]'), "A claim"], /item 1 .* "text"/],
    [["verify", "--wiki", `http://127.0.0.1:${await freePort()}/api.php`, "Ada sings"], /Could not reach/],
  ]) {
    const { status, stdout, stderr } = dubito(args);
    assert.deepEqual([status, stdout], [2, ""], `${args}`);
    assert.match(stderr, message);
  }
});

test("the progress bar draws on a terminal, and nowhere else", () => {
  for (const [isTTY, expected] of [
    [true, [`Checking [${"#".repeat(6)}${"-".repeat(18)}] 1/4`, ""]],
    [false, []],
  ]) {
    const written = [];
    const bar = new ProgressBar({ isTTY, write: (text) => written.push(text), cursorTo() {}, clearLine() {} });
    bar.show("Checking", 1, 4, "1/4");
    bar.clear();
    assert.deepEqual(written, expected);
  }
});

test("a program that never disposes of its checker still ends", () => {
  const program = `import { createChecker } from ${JSON.stringify(join(ROOT, "pkg/dist/index.js"))};
    const checker = await createChecker({ pages: [{ title: "Orla", text: "Orla is a lake." }] });
    console.log((await checker.verify("Orla is a lake.")).verdict);`;
  const { status, stdout } = run(process.execPath, ["--input-type=module"], program);
  assert.deepEqual([status, stdout], [0, "supported\n"]);
});
