// Measures the highlighter on a page of 5,000 words, with a warm model: the first finding, and the main thread's tasks.
import { read, withBench } from "./setup.js";
import { proseOf } from "./texts.js";

const WORDS = 5000;

/** Runs in the page. Each paragraph has links, as an article has. */
async function measure({ wiki, paragraphs, scrolled }) {
  const [{ createChecker }, { Highlighter, element }] = await Promise.all([
    import("/index.js"),
    import("/page/index.js"),
  ]);
  const linked = (text) =>
    text.split(/(\b[A-Z][a-z]{5,})/).map((part, at) => (at % 2 ? element("a", { href: "#" }, part) : part));
  document.body.replaceChildren(element("main", {}, ...paragraphs.map((text) => element("p", {}, ...linked(text)))));
  scrollTo(0, scrolled * document.body.scrollHeight);
  const checker = await createChecker({ wiki, device: "cpu" });
  await checker.verify("Ice is cold.", { evidence: [{ text: "Ice is cold." }] });

  const long = [];
  new PerformanceObserver((list) => long.push(...list.getEntries().map(({ duration }) => duration))).observe({
    type: "longtask",
  });
  const started = performance.now();
  let [first, highlighter] = [];
  const { marked, error } = await new Promise((resolve) => {
    const onChange = (status) => {
      if (status.marked.length > 0)
        first ??= { time: performance.now() - started, sentence: status.marked[0].sentence };
      if (status.progress === 1 || status.error || (scrolled && first)) resolve(status);
    };
    highlighter = new Highlighter(checker, { onChange });
  });
  const whole = performance.now() - started;
  highlighter.stop();
  checker.dispose();
  const { top, bottom } = [...document.querySelectorAll("p")]
    .find((p) => p.textContent.includes(first.sentence))
    .getBoundingClientRect();
  return { error, first: first.time, isOnScreen: top < innerHeight && bottom > 0, whole, claims: marked.length, long };
}

await withBench(async ({ api: wiki, page }) => {
  const article = read("wiki-pages").find(({ title, source }) => title === "Apollo 8" && source === "full");
  const paragraphs = proseOf(article, Number.POSITIVE_INFINITY).split(" ").slice(0, WORDS).join(" ").split("\n\n");
  console.log(`${paragraphs.join(" ").split(" ").length} words.`);
  for (const scrolled of [0.6, 0]) {
    const { error, first, isOnScreen, whole, claims, long } = await page.evaluate(measure, {
      wiki,
      paragraphs,
      scrolled,
    });
    if (error) throw new Error(error.message);
    console.log(
      `Scrolled ${100 * scrolled}%: the first finding after ${first.toFixed(0)} ms, ${isOnScreen ? "on" : "off"} screen.`,
    );
    if (!scrolled) console.log(`All ${claims} claims after ${(whole / 1000).toFixed(1)} s.`);
    console.log(`Tasks of over 50 ms on the main thread: ${long.length === 0 ? "none" : long.join(", ")}.`);
  }
});
