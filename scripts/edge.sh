# shellcheck shell=bash
# Builds, serves and deploys the edge worker. All of it starts from pkg/dist.

WRANGLER=wrangler@4.177.0

# wasm-bindgen's bindings hold one instance for good. As a function they can make another after a trap: see `Bind` in
# pkg/src/edge/runtime.ts.
wrap_bindings() {
  npx esbuild pkg/dist/wasm/{simd,relaxed}.js --outdir=pkg/dist/edge --format=iife --global-name=bindings \
    --banner:js='export default (globals) => { const { queueMicrotask, console, crypto } = globals;' \
    --footer:js='return bindings; };' --log-level=warning
}

build_edge() {
  step "Building the edge worker"
  node edge/build.js
}

warn_of_settings() {
  [[ -n ${DUBITO_TOKEN:-} || ${DUBITO_OPEN:-} == true ]] ||
    echo "Every call will get 401: set DUBITO_TOKEN, or DUBITO_OPEN=true." >&2
  [[ -n ${DUBITO_CONTACT:-}${DUBITO_WIKI:-} ]] ||
    echo "Calls that need Wikipedia will fail: set DUBITO_CONTACT to your e-mail address or URL." >&2
}

serve_edge() {
  local address=127.0.0.1:${PORT:-8787} workerd
  workerd=$(node -p 'require("workerd").default')
  # workerd evicts nothing from its cache.
  rm -rf "$DUBITO_CACHE/edge-cache-${PORT:-8787}"
  mkdir "$DUBITO_CACHE/edge-cache-${PORT:-8787}"
  warn_of_settings
  step "Serving at http://$address"
  exec "$workerd" serve edge/workerd.capnp --experimental --socket-addr "http=$address" \
    --directory-path assets=edge/dist/assets --directory-path "cache=$DUBITO_CACHE/edge-cache-${PORT:-8787}"
}
