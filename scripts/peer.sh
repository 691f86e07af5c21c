# shellcheck shell=bash
# Sets up the benchmark's peer in the cache: transformers.js, and its models as ONNX.

PEER=$DUBITO_CACHE/peer

need_peer() {
  need_node
  local print
  print=$(fingerprint bench/peer/package-lock.json)
  if [[ ! -d $PEER/js/node_modules ]] || stale peer-packages "$print"; then
    step "Installing the peer"
    mkdir -p "$PEER/js"
    cp bench/peer/package.json bench/peer/package-lock.json "$PEER/js"
    (cd "$PEER/js" && npm ci --ignore-scripts)
    made peer-packages "$print"
  fi

  print=$(fingerprint models/train/peer.py models/train/requirements-peer.txt)
  if [[ ! -d $PEER/site/models ]] || stale peer-models "$print"; then
    need_backbones small base ranker
    need_python
    step "Exporting the peer's models"
    "$PYTHON" -m pip install -q --disable-pip-version-check -r models/train/requirements-peer.txt
    "$PYTHON" models/train/peer.py --backbones "$BACKBONES" --out "$PEER/site/models"
    made peer-models "$print"
  fi
}
