// Makes a checker's calls from plain data, in a page or in Node. It imports nothing, so that a page can load it.

/** `check` gives all its findings, and fails if any does. */
export async function call(checker, [method, ...rest]) {
  if (method !== "check") return checker[method](...rest);
  const findings = [];
  for await (const finding of checker.check(...rest)) {
    if (finding.error && finding.error.code !== "not-english") throw new Error(finding.error.message);
    findings.push(finding);
  }
  return findings;
}
