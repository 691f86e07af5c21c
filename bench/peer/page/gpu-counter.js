// Loaded first in a worker, to count its calls to WebGPU. A message with a `counter` port takes the counts so far.

let counts = {};

function count(type, method, amounts) {
  const original = type.prototype[method];
  type.prototype[method] = function (...parameters) {
    const result = original.apply(this, parameters);
    for (const [name, amount] of Object.entries(amounts(this, parameters, result))) {
      counts[name] = (counts[name] ?? 0) + amount;
    }
    return result;
  };
}

count(GPUDevice, "createShaderModule", () => ({ shaders: 1 }));
count(GPUDevice, "createComputePipeline", () => ({ pipelines: 1 }));
count(GPUDevice, "createComputePipelineAsync", () => ({ pipelines: 1 }));
count(GPUDevice, "createBuffer", () => ({ buffers: 1 }));
count(GPUComputePassEncoder, "dispatchWorkgroups", () => ({ dispatches: 1 }));
count(GPUComputePassEncoder, "dispatchWorkgroupsIndirect", () => ({ dispatches: 1 }));
count(GPUQueue, "submit", () => ({ submits: 1 }));
count(GPUQueue, "writeBuffer", (_, [, , data, offset = 0, size]) => {
  // A typed array's offset and size are in elements.
  const unit = data.BYTES_PER_ELEMENT ?? 1;
  return { uploaded: size === undefined ? data.byteLength - offset * unit : size * unit };
});
count(GPUBuffer, "mapAsync", (_, [mode]) => ({ readbacks: mode & GPUMapMode.READ ? 1 : 0 }));
count(GPUBuffer, "getMappedRange", ({ usage }, _, { byteLength }) => ({
  [usage & GPUBufferUsage.MAP_READ ? "read" : "uploaded"]: byteLength,
}));

addEventListener("message", (event) => {
  if (!event.data.counter) return;
  event.stopImmediatePropagation();
  event.data.counter.postMessage(counts);
  counts = {};
});
