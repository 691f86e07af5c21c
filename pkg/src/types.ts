import type { ErrorCode } from "./errors.js";

export type Verdict = "supported" | "refuted" | "not-enough-info";
export type Device = "cpu" | "webgpu";

/** A document of your own, in plain text. */
export interface Page {
  title: string;
  text: string;
  url?: string | undefined;
}

export interface Progress {
  /** Bytes of the model pack that have arrived, from the network or from the cache. */
  loaded: number;
  total: number;
}

export interface CheckerOptions {
  /** The URL of a MediaWiki's `api.php`. The default is English Wikipedia's. */
  wiki?: string | URL | undefined;
  /** Your own documents, in place of a wiki. No request is made for evidence. */
  pages?: readonly Page[] | undefined;
  /** `accurate`, from the package `dubito-accurate`, adds a larger model to `fast`, the default, for doubtful claims. */
  quality?: "fast" | "accurate" | undefined;
  /** `auto`, the default, takes a hardware GPU if one works, and the CPU otherwise. */
  device?: "auto" | Device | undefined;
  /** The most workers for a long text or feed, on the CPU. The default is up to four, as cores and memory allow. */
  workers?: number | undefined;
  /** The URL or, in Node, the path of a folder of model packs. The default is the package's own. */
  models?: string | URL | undefined;
  /** The operator's e-mail address or URL. Outside browsers Wikimedia allows 10 requests a minute without one. */
  contact?: string | undefined;
  /** Used for the wiki and for packs on the network. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** Cancels the loading. It has no effect once the checker is ready. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

export interface VerifyOptions {
  /** What the claim is about, for a claim that does not say: best, the title of a page. */
  topic?: string | undefined;
  /** Text to check the claim against, in place of the wiki or the pages. */
  evidence?: readonly (Partial<Page> & Pick<Page, "text">)[] | undefined;
  /** Adds `stages` to the result. */
  explain?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** Probabilities that sum to 1. */
export interface Scores {
  supported: number;
  refuted: number;
  notEnoughInfo: number;
}

/** One sentence. All of it is plain text: never insert it as HTML. */
export interface Evidence {
  /** Empty for evidence that was given without a title. */
  title: string;
  text: string;
  url?: string;
  /** The wiki page's revision. */
  revision?: number;
}

export interface Reading {
  scores: Scores;
  /** The judge's probability that the sentences read settle the claim. */
  sufficiency: number;
}

export interface Stages {
  /** The titles of the pages that were retrieved. */
  pages: string[];
  /** Every sentence that the selector read, best first. */
  ranked: { sentence: Evidence; relevance: number }[];
  /** Absent when there were no sentences. */
  readings?: {
    /** How many of the best sentences were read: up to five. */
    sentences: number;
    /** The verifier's reading of the sentences that the judge kept. */
    judged: Reading;
    /** Of them all. */
    all: Reading;
    /** Of the first sentence, the first two, and so on, as far as the judge went. */
    prefixes: Reading[];
    /** The accurate pack's larger model, on them all. Absent when it was not asked. */
    second?: Reading;
  };
  /** The size of the engine's wasm memory, which never shrinks. */
  memoryBytes: number;
}

/** A part of a string, as `slice` takes it. */
export interface Span {
  start: number;
  end: number;
}

/** These words of the `claim` are wrong. */
export interface Correction extends Span {
  /** What the evidence says instead, in its own words. */
  text: string;
  /** In a finding: where the wrong words stand in the text, unless it has only a pronoun for them. */
  source?: Span;
}

export interface Result {
  claim: string;
  verdict: Verdict;
  scores: Scores;
  /** Refuted surely enough to underline. */
  dubious: boolean;
  /** The fewest sentences that settle the claim, or the closest, up to five, if none do. */
  evidence: Evidence[];
  /** Only for a refuted claim, and only if the evidence supports the claim with it. */
  correction?: Correction;
  stages?: Stages;
}

export interface CheckOptions {
  /** What the text is about, if it starts with "she" or "the film": best, the title of a page. */
  topic?: string | undefined;
  /** The default is `text`. Offsets are always into the string that you gave. */
  format?: "text" | "markdown" | "html" | undefined;
  /** Checks only the sentences that start in this part of the text. The rest is read for context. */
  within?: Span | undefined;
  /** Adds `stages` to the findings that were verified in full. */
  explain?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** A claim that could not be checked, or a stretch that is not English. */
export interface Unchecked {
  claim: string;
  verdict: "unchecked";
  dubious: false;
  error: { code: ErrorCode; message: string; retryAfter?: number };
}

/** One sentence of a text. `claim` is what was checked: its parts, with names for its pronouns, or the one part that is refuted. */
export type Finding = Span & (Result | Unchecked);

export interface ExtractOptions {
  /** Whose facts to find. The default is what the text opens with. */
  subject?: string | undefined;
  /** Any names, such as `birth_date` or "Directed by". The default is those that suit the kind of subject. */
  properties?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}

/** One value. A list gives several facts with one `property`. */
export interface Fact extends Span {
  property: string;
  value: string;
  /** From 0 to 1. */
  confidence: number;
}

export interface ExtractPageOptions extends Omit<ExtractOptions, "subject"> {
  /** Adds `disagreements`. */
  audit?: boolean | undefined;
}

/** A row of a page's own infobox, and what its prose says instead. */
export interface Disagreement {
  property: string;
  infobox: string;
  prose: string;
  sentence: string;
}

export interface PageFacts {
  title: string;
  url?: string;
  /** The page's prose, which the facts' offsets are into. */
  text: string;
  facts: Fact[];
  disagreements?: Disagreement[];
}

export interface CompareOptions {
  /** Reads both as social posts: their order does not matter, and entailment means that they report the same thing. */
  posts?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

export type Relation = "entailment" | "contradiction" | "unknown";

export interface Comparison {
  relation: Relation;
  /** Probabilities that sum to 1. */
  scores: Record<Relation, number>;
}

/** Two posts that contradict each other. */
export interface Conflict {
  /** Their indices, the lower first. */
  a: number;
  b: number;
  posts: [string, string];
  score: number;
}

export interface Checker {
  /** The device in use. With `auto` it changes to `cpu` if the GPU fails. */
  readonly device: Device;
  /** Rejects with a `DubitoError`, after which the checker still works. */
  verify(claim: string, options?: VerifyOptions): Promise<Result>;
  /** Finds a text's claims and checks them, in order. Leaving the loop stops the work. */
  check(text: string, options?: CheckOptions): AsyncGenerator<Finding, void, undefined>;
  /** What the text says of its subject. A property that it does not give has no fact. */
  extract(text: string, options?: ExtractOptions): Promise<Fact[]>;
  /** The same for a page of the wiki, or of `pages`. */
  extractPage(title: string, options?: ExtractPageOptions): Promise<PageFacts>;
  /** Whether `hypothesis` follows from `text`. */
  compare(text: string, hypothesis: string, options?: CompareOptions): Promise<Comparison>;
  /** The pairs of posts in a thread or feed that contradict each other. */
  conflicts(posts: readonly string[], options?: { signal?: AbortSignal | undefined }): Promise<Conflict[]>;
  /** Frees the models, and rejects the checks that are under way. */
  dispose(): void;
}
