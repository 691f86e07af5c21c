//! The network, the pack's files, the clock and helping workers, as JavaScript provides them. See `Host` in `pkg/src/engine.ts`.

use super::{from_js, to_js};
use crate::clock::Clock;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Helpers, Output};
use crate::pack::{Entry, Job, Manifest, Store, hex, sha256};
use crate::wiki::{Request, Response, Transport};
use futures::future::LocalBoxFuture;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, AbortSignal};

#[wasm_bindgen]
extern "C" {
    pub type Host;

    #[wasm_bindgen(method, js_name = request)]
    fn js_request(this: &Host, request: JsValue, signal: AbortSignal) -> Promise;
    #[wasm_bindgen(method, js_name = manifest)]
    fn js_manifest(this: &Host) -> Promise;
    #[wasm_bindgen(method, js_name = opened)]
    fn js_opened(this: &Host, manifest: JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = cached)]
    fn js_cached(this: &Host, entry: JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = download)]
    fn js_download(this: &Host, entry: JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = keep)]
    fn js_keep(this: &Host, entry: JsValue, bytes: Uint8Array) -> Promise;
    #[wasm_bindgen(method, js_name = now)]
    fn js_now(this: &Host) -> f64;
    #[wasm_bindgen(method, js_name = sleep)]
    fn js_sleep(this: &Host, milliseconds: f64, signal: AbortSignal) -> Promise;
    #[wasm_bindgen(method, js_name = pause)]
    fn js_pause(this: &Host) -> Promise;

    pub type Pool;

    #[wasm_bindgen(method, getter)]
    pub fn count(this: &Pool) -> usize;
    #[wasm_bindgen(method, js_name = run)]
    fn js_run(this: &Pool, job: JsValue, sequences: JsValue) -> Promise;

    /// A page that is not on HTTPS lacks it.
    #[wasm_bindgen(catch, js_namespace = ["crypto", "subtle"], js_name = digest)]
    fn js_digest(algorithm: &str, bytes: &[u8]) -> std::result::Result<Promise, JsValue>;

    type HostResponse;

    #[wasm_bindgen(method, getter)]
    fn status(this: &HostResponse) -> u16;
    #[wasm_bindgen(method, getter, js_name = retryAfter)]
    fn retry_after(this: &HostResponse) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn body(this: &HostResponse) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn cached(this: &HostResponse) -> Option<bool>;
}

/// Turns the dropping of a Rust future into an abort in JavaScript.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

fn cancellable(start: impl FnOnce(AbortSignal) -> Promise) -> LocalBoxFuture<'static, Result<JsValue>> {
    let guard = AbortOnDrop(AbortController::new().expect("an AbortController"));
    let settled = settled(start(guard.0.signal()));
    Box::pin(async move {
        let _guard = guard;
        settled.await
    })
}

/// The host rejects with objects that have an error's `code` and `message`.
fn settled(promise: Promise) -> impl Future<Output = Result<JsValue>> {
    let future = JsFuture::from(promise);
    let unknown = |thrown: &JsValue| ErrorKind::Internal.because(format!("{thrown:?}"));
    async move { future.await.map_err(|thrown| from_js::<Error>(thrown.clone()).unwrap_or_else(|_| unknown(&thrown))) }
}

fn bytes(array: JsValue) -> Vec<u8> {
    array.unchecked_into::<Uint8Array>().to_vec()
}

impl Transport for Host {
    fn get(&self, request: Request) -> LocalBoxFuture<'static, std::result::Result<Response, String>> {
        let response = cancellable(|signal| self.js_request(to_js(&request), signal));
        Box::pin(async move {
            let response: HostResponse = response.await.map_err(|error| error.to_string())?.unchecked_into();
            Ok(Response {
                status: response.status(),
                retry_after: response.retry_after(),
                body: response.body(),
                is_cached: response.cached().unwrap_or(false),
            })
        })
    }
}

impl Clock for Host {
    fn now(&self) -> f64 {
        self.js_now() / 1000.0
    }

    fn sleep(&self, seconds: f64) -> LocalBoxFuture<'static, ()> {
        let slept = cancellable(|signal| self.js_sleep((seconds * 1000.0).ceil(), signal));
        Box::pin(async move { drop(slept.await) })
    }

    fn pause(&self) -> LocalBoxFuture<'static, ()> {
        let paused = settled(self.js_pause());
        Box::pin(async move { drop(paused.await) })
    }
}

impl Helpers for Pool {
    fn run(&self, job: Job, sequences: &[Vec<u32>]) -> LocalBoxFuture<'static, Result<Vec<Output>>> {
        let outputs = settled(self.js_run(to_js(&job), to_js(&sequences)));
        Box::pin(async move { from_js(outputs.await?) })
    }
}

/// A cache that fails is only a cache that is empty.
impl Store for Host {
    async fn manifest(&self) -> Result<Vec<u8>> {
        settled(self.js_manifest()).await.map(bytes)
    }

    async fn download(&self, entry: &Entry) -> Result<Vec<u8>> {
        settled(self.js_download(to_js(entry))).await.map(bytes)
    }

    async fn opened(&self, manifest: &Manifest) {
        drop(settled(self.js_opened(to_js(manifest))).await);
    }

    async fn sha256(&self, bytes: &[u8]) -> String {
        match async { JsFuture::from(js_digest("SHA-256", bytes)?).await }.await {
            Ok(digest) => hex(&Uint8Array::new(&digest).to_vec()),
            Err(_) => sha256(bytes),
        }
    }

    async fn cached(&self, entry: &Entry) -> Option<Vec<u8>> {
        settled(self.js_cached(to_js(entry))).await.ok().filter(|array| !array.is_undefined()).map(bytes)
    }

    async fn keep(&self, entry: &Entry, bytes: &[u8]) {
        drop(settled(self.js_keep(to_js(entry), bytes.into())).await);
    }
}
