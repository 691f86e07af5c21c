# Serves edge/dist as wrangler.json has Cloudflare serve it. The two must agree on the date and the assets.
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  sockets = [(name = "http", address = "127.0.0.1:8787", http = (), service = "assets")],
  services = [
    (name = "assets", assets = (path = "dist/assets", config = "{\"run_worker_first\": true}", userWorker = "dubito")),
    (name = "cache", cache = ()),
    # Only DUBITO_WIKI is ever fetched, and it may be on the operator's own network.
    (name = "internet", network = (allow = ["public", "private"], tlsOptions = (trustBrowserCas = true))),
    (name = "dubito", worker = (
      modules = [
        (name = "worker.js", esModule = embed "dist/worker/worker.js"),
        (name = "dubito.wasm", wasm = embed "dist/worker/dubito.wasm"),
      ],
      compatibilityDate = "2026-12-01",
      limits = (memoryMb = 128),
      cacheApiOutbound = "cache",
      bindings = [
        (name = "ASSETS", service = (name = "assets", entrypoint = "AssetWorker")),
        (name = "DUBITO_TOKEN", fromEnvironment = "DUBITO_TOKEN"),
        (name = "DUBITO_OPEN", fromEnvironment = "DUBITO_OPEN"),
        (name = "DUBITO_ORIGINS", fromEnvironment = "DUBITO_ORIGINS"),
        (name = "DUBITO_WIKI", fromEnvironment = "DUBITO_WIKI"),
        (name = "DUBITO_CONTACT", fromEnvironment = "DUBITO_CONTACT"),
        (name = "DUBITO_DEADLINE", fromEnvironment = "DUBITO_DEADLINE"),
      ],
    )),
  ],
);
