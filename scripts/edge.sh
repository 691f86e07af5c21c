# shellcheck shell=bash
# Builds, serves and deploys the edge worker. All of it starts from pkg/dist.

WRANGLER=wrangler@4.178.0

# wasm-bindgen's bindings hold one instance for good. As a function they can make another after a trap: see `Bind` in
# pkg/src/edge/runtime.ts.
wrap_bindings() {
  local globals='const { queueMicrotask, console, crypto, FinalizationRegistry, WebAssembly = globalThis.WebAssembly } = globals;'
  npx esbuild pkg/dist/wasm/{simd,relaxed}.js --outdir=pkg/dist/edge --format=iife --global-name=bindings \
    --banner:js="export default (globals) => { $globals" --footer:js='return bindings; };' --log-level=warning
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
  local port=${PORT:-8787} workerd cache
  workerd=$(node -p 'require("workerd").default')
  cache=$(cd "$DUBITO_CACHE" && pwd)/edge-cache-$port
  # workerd puts no bound on its cache's size.
  rm -rf "$cache"
  mkdir "$cache"
  warn_of_settings
  cd edge || return
  exec "$workerd" serve workerd.capnp --experimental --socket-addr "http=127.0.0.1:$port" --directory-path "cache=$cache"
}

# deploy_edge [WRANGLER OPTIONS]. Variables that are not set here keep the values that Cloudflare has.
deploy_edge() {
  local name options=()
  for name in DUBITO_{OPEN,ORIGINS,WIKI,CONTACT,DEADLINE}; do
    [[ -z ${!name+set} ]] || options+=(--var "$name:${!name}")
  done
  if [[ -n ${DUBITO_TOKEN:-} ]]; then
    # In a file that only we can read, since anybody may see a command's arguments.
    SECRETS=$(mktemp)
    trap 'rm -f "$SECRETS"' EXIT
    node -p 'JSON.stringify({ DUBITO_TOKEN: process.env.DUBITO_TOKEN })' >"$SECRETS"
    options+=(--secrets-file "$SECRETS")
  fi
  step "Deploying"
  WRANGLER_SEND_METRICS=false npx --yes "$WRANGLER" deploy --config edge/wrangler.json ${options[@]+"${options[@]}"} "$@"
}
