import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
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
    /^refuted \(\d+%, dubious\): Damon.*\n {2}"His debut .* 2014\."\n {4}Damon Albarn, http.*\/wiki\/Damon_Albarn\n$/,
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

test("each mistake gets a message that names it, and no verdict", async () => {
  const sample = ["verify", "--sample"];
  for (const [args, message] of [
    [[], /Usage/],
    [["check", "text"], /no command "check"/],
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
