#!/usr/bin/env bash
# Usage: ./build.sh [COMMAND]. Each command first sets up what it needs.
#   (none)            build the package, the site, the extension and the edge worker
#   accurate          the same with the accurate pack too
#   package           build pkg/dist alone
#   tarballs          write the tarballs of dubito and dubito-accurate
#   demo              serve the site, on $PORT or 8080
#   edge              serve the edge worker under workerd, on $PORT or 8787
#   deploy [OPTIONS]  deploy it to Cloudflare
#   test              run the linters and all tests
#   lint              run the linters
#   git-install       check that the last commit installs from its git URL
#   fuzz [SECONDS]    fuzz each parser for so long, or for a minute
#   load [OPTIONS]    measure the edge worker
#   bench [OPTIONS]   measure Dubito beside transformers.js
#   speed [OPTIONS]   time each call through each interface
#   page              measure the highlighter on a long page
#   eval [OPTIONS]    score both packs through the shipped wasm
#   agreement         compare the last eval's verdicts with the float models'
#   train             train the adapters anew
#   calibrate         fit the packs' scores and thresholds to the adapters
# Caches go to $DUBITO_CACHE (~/.cache/dubito). The last seven read data sets from $DUBITO_DATA (../shared/data).
set -euo pipefail
cd "$(dirname "$0")"

export DUBITO_CACHE=${DUBITO_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/dubito}
export DUBITO_DATA=${DUBITO_DATA:-../shared/data}
export CARGO_TARGET_DIR=$DUBITO_CACHE/target PYTHONDONTWRITEBYTECODE=1
mkdir -p "$DUBITO_CACHE"

source scripts/setup.sh
source scripts/package.sh
source scripts/edge.sh
source scripts/peer.sh

lint() {
  need_rust
  need_node
  need_python
  cargo clippy -V >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1 || rustup component add clippy rustfmt
  step "Linting"
  cargo fmt --check
  cargo clippy --locked --all-targets --features tools -- -D warnings
  cargo clippy --locked --target wasm32-unknown-unknown -- -D warnings
  relaxed cargo clippy --locked --target wasm32-unknown-unknown -- -D warnings
  cargo clippy --locked --target wasm32-unknown-unknown --features webgpu -- -D warnings
  npx biome ci --error-on-warnings
  npx tsc -p pkg --noEmit
  npx tsc -p www --noEmit
  npx tsc -p extension
  npx tsc -p edge
  (
    cd models/train
    "$PYTHON" -m ruff check --no-cache
    "$PYTHON" -m ruff format --no-cache --check
    "$PYTHON" -m mypy --cache-dir "$DUBITO_CACHE/mypy" .
  )
}

recipe() {
  "$PYTHON" "models/train/$1.py" --data "$DUBITO_DATA" --backbones "$BACKBONES" --work "$DUBITO_CACHE/training" "${@:2}"
}

case ${1:-build} in
  build | accurate)
    build_package "${1:-}"
    build_front_ends
    ;;
  demo)
    build_package
    build_site
    exec node scripts/serve.js www/dist "${PORT:-8080}"
    ;;
  package) build_package ;;
  tarballs)
    build_package accurate
    node scripts/tarballs.js .
    ;;
  edge)
    build_package
    build_edge
    serve_edge
    ;;
  deploy)
    build_package
    build_edge
    deploy_edge "${@:2}"
    ;;
  load)
    need_wiki
    build_package
    build_edge
    node bench/edge.js "${@:2}"
    ;;
  git-install)
    need_node
    node --test --test-reporter=spec tests/git-install.js
    ;;
  fuzz)
    build_package
    DUBITO_FUZZ_SECONDS=${2:-60} DUBITO_FUZZ_SEED=${DUBITO_FUZZ_SEED:-$(date +%s)} cargo test --locked --features tools --test fuzz -- --nocapture
    ;;
  lint)
    build_package
    lint
    ;;
  test)
    need_browser
    need_firefox
    need_wiki
    build_package accurate
    build_front_ends
    lint
    step "Testing"
    cargo test --locked --features tools
    node --test --test-concurrency=1 --test-reporter=spec tests/*.test.js
    ;;
  bench | speed | page | eval)
    [[ $1 != bench ]] || need_peer
    need_data
    need_browser
    need_wiki
    build_package accurate
    build_front_ends
    node "bench/$1.js" "${@:2}"
    ;;
  calibrate)
    ./build.sh eval --quality accurate --half tuning --sets fever,fm2-gold,fm2-wiki,fm2-withheld
    need_torch
    recipe calibrate
    npx biome format --write models/calibration
    ;;
  agreement)
    need_data
    need_torch
    need_backbones small base
    recipe agreement "${@:2}"
    ;;
  train)
    need_data
    need_torch
    need_backbones small base ranker
    for name in vocabulary selector rows reading_rows mixed_rows second verifier extractor reference; do
      step "Running the $name recipe"
      recipe "$name" "${@:2}"
    done
    ;;
  *)
    sed -n '2,/^set /s/^# //p' build.sh >&2
    [[ $1 == help || $1 == --help || $1 == -h ]] || exit 2
    ;;
esac
