// The peer in a worker, as Dubito is. bundle.js builds it for each of the runtime's builds, and defines RUNTIME.
import { AutoModelForSequenceClassification, AutoTokenizer, env, Tensor } from "@huggingface/transformers";
import { Channel } from "../../pkg/dist/rpc.js";
import { loadModel, loadStack } from "./stack.js";

const transformers = { AutoModelForSequenceClassification, AutoTokenizer };
const beside = (file) => new URL(file, import.meta.url).href;

// The runtime does not expose its memory.
let memory;
WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
  construct(Memory, parameters) {
    memory = new Memory(...parameters);
    return memory;
  },
});

Object.assign(env, { remoteHost: beside("models/"), remotePathTemplate: "{model}/" });
env.backends.onnx.wasm.wasmPaths = { mjs: beside(`${RUNTIME}.mjs`), wasm: beside(`${RUNTIME}.wasm`) };

let verify;
let encoder;

function padded(sequences) {
  const width = Math.max(...sequences.map(({ length }) => length));
  const values = sequences.flatMap((sequence) => [...sequence, ...Array(width - sequence.length).fill(0)]);
  return new Tensor("int64", BigInt64Array.from(values, BigInt), [sequences.length, width]);
}

new Channel(
  {
    send: (message) => postMessage(message),
    listen: (handle) => addEventListener("message", ({ data }) => handle(data)),
  },
  {
    async start({ threads, isEncoder, ...options }) {
      env.backends.onnx.wasm.numThreads = threads;
      if (isEncoder) encoder = await loadModel(transformers, "small", options);
      else verify = await loadStack(transformers, options);
    },
    verify: ({ claim, leads }) => verify(claim, leads),
    async run(sequences) {
      const masks = sequences.map((sequence) => sequence.map(() => 1));
      return (await encoder({ input_ids: padded(sequences), attention_mask: padded(masks) })).logits.tolist();
    },
    memory: () => memory.buffer.byteLength,
  },
);
