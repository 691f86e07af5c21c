// Chooses which builds of the engine to try.
import type { Build } from "./engine.js";
import { DubitoError } from "./errors.js";
import type { Device } from "./types.js";

interface Adapter {
  isFallbackAdapter?: boolean;
  info?: { isFallbackAdapter?: boolean; vendor?: string; architecture?: string; description?: string };
}

// (module (func (param v128) (result v128) (i32x4.relaxed_dot_i8x16_i7x16_add_s (local.get 0) (local.get 0) (local.get 0))))
const RELAXED_DOT = "AGFzbQEAAAABBgFgAXsBewMCAQAKDQELACAAIAAgAP2TAgs=";

function cpuBuild(): Build {
  const probe = Uint8Array.from(atob(RELAXED_DOT), (byte) => byte.charCodeAt(0));
  return globalThis.WebAssembly?.validate(probe) ? "relaxed" : "simd";
}

async function gpuAdapter(): Promise<Adapter | null | undefined> {
  const navigator = globalThis.navigator as { gpu?: { requestAdapter(): Promise<Adapter | null> } } | undefined;
  return navigator?.gpu?.requestAdapter().catch(() => null);
}

/** Software WebGPU is a hundred times slower than our CPU kernels. */
function isSoftware({ isFallbackAdapter, info }: Adapter): boolean {
  const names = `${info?.vendor} ${info?.architecture} ${info?.description}`;
  return (
    Boolean(info?.isFallbackAdapter ?? isFallbackAdapter) ||
    /swiftshader|llvmpipe|lavapipe|basic render|\bwarp\b/i.test(names)
  );
}

/** The build to start with, and the one to fall back on. */
export async function chooseBuilds(device: Device | "auto"): Promise<{ first: Build; fallback?: Build }> {
  const adapter = device === "cpu" ? undefined : await gpuAdapter();
  if (device === "webgpu") {
    if (adapter) return { first: "webgpu" };
    throw new DubitoError("device-unavailable", 'WebGPU is not available here. Use the device "auto" or "cpu".');
  }
  return adapter && !isSoftware(adapter) ? { first: "webgpu", fallback: cpuBuild() } : { first: cpuBuild() };
}
