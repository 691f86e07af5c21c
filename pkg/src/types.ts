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
  /** Which pack in `models` to load. `accurate` adds a larger model to `fast`, the default, for doubtful claims. */
  quality?: "fast" | "accurate" | undefined;
  /** `auto`, the default, takes a hardware GPU if one works, and the CPU otherwise. */
  device?: "auto" | Device | undefined;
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
    /** The verifier's reading of the sentences that the judge kept. */
    judged: Reading;
    /** Of the best five. */
    all: Reading;
    /** Of the first sentence, the first two, and so on, as far as the judge went. */
    prefixes: Reading[];
    /** The accurate pack's larger model, on the best five. Absent when it was not asked. */
    second?: Reading;
  };
  /** The size of the engine's wasm memory, which never shrinks. */
  memoryBytes: number;
}

export interface Result {
  claim: string;
  verdict: Verdict;
  scores: Scores;
  /** Refuted surely enough to underline. */
  dubious: boolean;
  /** The fewest sentences that settle the claim, or the closest, up to five, if none do. */
  evidence: Evidence[];
  stages?: Stages;
}

export interface Checker {
  /** The device in use. With `auto` it changes to `cpu` if the GPU fails. */
  readonly device: Device;
  /** Rejects with a `DubitoError`, after which the checker still works. */
  verify(claim: string, options?: VerifyOptions): Promise<Result>;
  /** Frees the models, and rejects the checks that are under way. */
  dispose(): void;
}
