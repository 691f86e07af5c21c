const WIDTH = 24;

/** One line that redraws itself. Off a terminal it prints nothing. */
export class ProgressBar {
  readonly #stream: NodeJS.WriteStream;
  #shown = "";

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
  }

  show(label: string, done: number, total: number, amount: string): void {
    const filled = Math.round((WIDTH * done) / Math.max(total, 1));
    const line = `${label} [${"#".repeat(filled)}${"-".repeat(WIDTH - filled)}] ${amount}`;
    this.#draw(line.slice(0, (this.#stream.columns || 80) - 1));
  }

  clear(): void {
    this.#draw("");
  }

  #draw(line: string): void {
    if (!this.#stream.isTTY || line === this.#shown) return;
    this.#stream.cursorTo(0);
    this.#stream.write(line);
    this.#stream.clearLine(1);
    this.#shown = line;
  }
}
