# shellcheck shell=bash
# Builds pkg/dist, www/dist and extension/dist. Slow steps leave their results in the cache, and run again only when their inputs change.

# Runs cargo for relaxed SIMD. Other flags would make cargo rebuild everything each time, hence the other folder.
relaxed() {
  CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+relaxed-simd" CARGO_TARGET_DIR=$CARGO_TARGET_DIR-relaxed "$@"
}

# build_wasm NAME PROFILE [CARGO OPTIONS]
build_wasm() {
  step "Building the $1 wasm"
  cargo build --locked --lib --target wasm32-unknown-unknown --profile "$2" "${@:3}"
  "$TOOLS/bindgen" "$CARGO_TARGET_DIR/wasm32-unknown-unknown/$2/dubito.wasm" pkg/dist/wasm "$1"
}

# build_pack QUALITY BACKBONE...
build_pack() {
  local inputs pack=$DUBITO_CACHE/pack-$1
  inputs=$(fingerprint "$TOOLS/pack" models/adapters models/calibration models/backbones.json models/vocabulary.bin)
  if stale "pack-$1" "$inputs" || [[ ! -d $pack ]]; then
    step "Writing the $1 pack"
    need_backbones "${@:2}"
    made "pack-$1" ""
    rm -rf "$pack"
    "$TOOLS/pack" "$1" "$BACKBONES" models "$pack"
    made "pack-$1" "$inputs"
  fi
  mkdir -p pkg/dist/models
  cp -R "$pack" "pkg/dist/models/$1"
}

# build_package [accurate]. Once built, the accurate pack is kept up to date.
build_package() {
  need_rust
  need_node
  step "Building the packer"
  cargo build --locked --features tools --bins
  TOOLS=$CARGO_TARGET_DIR/debug
  [[ ! -d pkg/dist/models/accurate ]] || set -- accurate
  rm -rf pkg/dist
  build_pack fast small
  [[ ${1:-} != accurate ]] || build_pack accurate small base
  build_wasm simd release
  relaxed build_wasm relaxed release
  build_wasm webgpu webgpu --features webgpu
  step "Building the package"
  npx tsc -p pkg
  wrap_bindings
  cp pkg/sample-pages.json NOTICE pkg/dist/
  chmod +x pkg/dist/cli/main.js
  # Last: scripts/prepare.js takes it for the sign of a finished build.
  node scripts/pack-module.js pkg/dist/models fast
}

build_site() {
  rm -rf www/dist
  npx tsc -p www
  cp www/index.html www/style.css www/icon.svg www/dist/
  cp -R pkg/dist www/dist/dubito
  rm -rf www/dist/dubito/models/accurate
}

build_front_ends() {
  step "Building the site and the extension"
  build_site
  node extension/build.js
  build_edge
}
