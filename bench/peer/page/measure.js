// What the parts of the benchmark share.

/** Milliseconds. The peer's threads spin for a while after their work, which would slow whoever is next. */
const REST = 50;

export async function fetchJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: HTTP ${response.status}`);
  return response.json();
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;

export function median(values) {
  const [sorted, middle] = [values.toSorted((a, b) => a - b), (values.length - 1) / 2];
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export const megabytes = (bytes) => (bytes === undefined ? "" : `${(bytes / 1e6).toFixed(1)} MB`);
export const milliseconds = (time) => `${time.toFixed(time < 20 ? 1 : 0)} ms`;

/** Gives each runner's `{ value, time }` for each input. They take turns, and a different one starts each round. */
export async function interleave(runners, inputs, work) {
  const results = runners.map(() => []);
  for (const [round, input] of inputs.entries()) {
    for (const turn of runners.keys()) {
      const index = (round + turn) % runners.length;
      await new Promise((resolve) => setTimeout(resolve, REST));
      const started = performance.now();
      const value = await work(runners[index], input, round);
      results[index].push({ value, time: performance.now() - started });
    }
  }
  return results;
}

/** Starts them one by one, and stops them after `work`. */
export async function withAll(settings, start, work) {
  const started = [];
  try {
    for (const one of settings) started.push(await start(one));
    return await work(started);
  } finally {
    for (const one of started) one.stop();
  }
}
