import { addStyle, byId, CARD_STYLE } from "dubito/page";
import { currentChecker, dropChecker, run, sample, stopWork, wiki } from "./engine.js";
import { TOOLS } from "./tools.js";

const output = byId("result");
let current = "article";
/** Whether the current tool has been used, and so runs again when the source changes. */
let wasUsed = false;

function submit(): void {
  wasUsed = true;
  output.replaceChildren();
  void run(async (checker, signal) => {
    const done = await TOOLS[current]?.(checker, signal, output);
    output.scrollIntoView({ block: "nearest" });
    return done;
  });
}

function showTool(): void {
  current = Object.hasOwn(TOOLS, location.hash.slice(1)) ? location.hash.slice(1) : "article";
  wasUsed = false;
  stopWork();
  output.replaceChildren();
  for (const name of Object.keys(TOOLS)) byId(`${name}-form`).hidden = name !== current;
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a"))
    link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
  byId("evidence-from").hidden = current !== "article" && current !== "verify";
}

addStyle(document, CARD_STYLE);
if (wiki) byId("wiki-name").textContent = `The wiki at ${URL.canParse(wiki) ? new URL(wiki).host : wiki}`;
addEventListener("hashchange", showTool);
showTool();
document.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
// The download waits for a sign that it is wanted, and then runs while the text is typed.
for (const form of document.forms)
  form.addEventListener("input", () => currentChecker().catch(() => {}), { once: true });
byId("evidence-from").addEventListener("change", () => {
  dropChecker();
  if (wasUsed) submit();
});
byId("use-sample").addEventListener("click", () => sample.click());
for (const example of byId("examples").querySelectorAll("button")) {
  example.addEventListener("click", () => {
    byId<HTMLInputElement>("claim").value = example.textContent;
    submit();
  });
}
