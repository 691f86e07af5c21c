# shellcheck shell=bash
# Installs what build.sh needs. Each function does nothing when its tool is already there.

BACKBONES=$DUBITO_CACHE/backbones
PYTHON=$DUBITO_CACHE/python/bin/python

step() { printf '\n== %s\n' "$*" >&2; }

fail() {
  echo "build.sh: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Hashes the contents of the given files and folders.
fingerprint() { node scripts/fingerprint.js "$@"; }

# stale NAME FINGERPRINT is true until `made NAME FINGERPRINT` has run.
stale() { [[ $(cat "$DUBITO_CACHE/$1.stamp" 2>/dev/null) != "$2" ]]; }
made() { echo "$2" >"$DUBITO_CACHE/$1.stamp"; }

apt_install() {
  has apt-get || fail "please install: $*"
  local root=()
  [[ $(id -u) == 0 ]] || root=(sudo)
  step "Installing $*"
  ${root[@]+"${root[@]}"} apt-get update -qq
  ${root[@]+"${root[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

need_rust() {
  has cargo || fail "Rust 1.100 or later is needed: https://rustup.rs"
  [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]] || rustup target add wasm32-unknown-unknown
  has cc || apt_install gcc libc6-dev
  # Checkouts share the cache, and cargo goes by dates, so it could take another checkout's build for this one's.
  if stale checkout "$PWD"; then
    touch src/lib.rs
    made checkout "$PWD"
  fi
}

need_node() {
  has node && node -e 'process.exit(parseInt(process.versions.node) < 26 ? 1 : 0)' ||
    fail "Node.js 26 or later is needed: https://nodejs.org"
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --ignore-scripts
}

need_browser() {
  [[ -n ${CHROMIUM:-} ]] || has chromium || has chromium-browser || has google-chrome ||
    apt_install chromium fonts-liberation
}

need_firefox() {
  [[ -n ${FIREFOX:-} ]] || has firefox-esr || has firefox || apt_install firefox-esr
}

need_wiki() {
  # micro-httpd and php-cgi are never run. They keep apt from choosing Apache.
  [[ -d ${MW_INSTALL_PATH:-/usr/share/mediawiki} ]] && has php && has curl && php -r 'exit(extension_loaded("pdo_sqlite") ? 0 : 1);' ||
    apt_install mediawiki php-cli php-cgi php-sqlite3 micro-httpd curl
}

need_python() {
  if [[ ! -x $DUBITO_CACHE/python/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
    python3 -m venv "$DUBITO_CACHE/python"
  fi
  "$PYTHON" -m pip install -q --disable-pip-version-check -r models/train/requirements-lint.txt
}

need_torch() {
  need_python
  "$PYTHON" -m pip install -q --disable-pip-version-check -r models/train/requirements.txt
}

need_data() {
  [[ -f $DUBITO_DATA/fever-dev.jsonl.xz ]] || fail "no data sets in $DUBITO_DATA. Set DUBITO_DATA; see docs/evaluation.md."
  has xz || apt_install xz-utils
}

# need_backbones NAME... downloads those models of models/backbones.json.
need_backbones() {
  has curl || apt_install curl ca-certificates
  local name file hash source
  for name; do
    mkdir -p "$BACKBONES/$name"
    node -p "const { repository, revision, sha256 } = require('./models/backbones.json').$name;
      Object.entries(sha256).map(([file, hash]) => [file, hash, repository + '/resolve/' + revision].join(' ')).join('\n')" |
      while read -r file hash source; do
        [[ -f $BACKBONES/$name/$file && $(fingerprint "$BACKBONES/$name/$file") == "$hash" ]] && continue
        step "Downloading the $name model's $file"
        curl -fL --retry 3 --progress-bar -o "$BACKBONES/$name/$file" "${HF_ENDPOINT:-https://huggingface.co}/$source/$file"
        [[ $(fingerprint "$BACKBONES/$name/$file") == "$hash" ]] || fail "$file does not match its hash in models/backbones.json"
      done
  done
}
