//! The border with JavaScript. It only wraps; `pkg/src/engine.ts` is the other side.

mod host;

use crate::checker::{Checker, Findings, Limit, Source, Text, index_pages};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Crew, Models};
use crate::pack::Job;
use crate::wiki::{Site, Wiki};
use async_lock::Mutex;
use futures::future::{Either, RemoteHandle, select};
use futures::{FutureExt, StreamExt};
use host::{Host, Pool};
use js_sys::{JsString, Object, Promise, Reflect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::pin::pin;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise, spawn_local};
use web_sys::AbortSignal;

#[cfg(not(feature = "webgpu"))]
use crate::engine::cpu::Cpu as Device;
#[cfg(feature = "webgpu")]
use crate::engine::gpu::Gpu as Device;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    wiki: Option<String>,
    pages: Option<Vec<Text>>,
    contact: Option<String>,
    in_browser: bool,
}

#[derive(Deserialize)]
struct Feed {
    posts: Vec<String>,
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        to_js(&error)
    }
}

/// A struct with a flattened field is a map to serde, and must be a plain object too.
fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true)).expect("plain data")
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|error| ErrorKind::InvalidInput.because(error.to_string()))
}

/// Refuses an oversized field before it is copied in, because wasm memory never shrinks.
fn within<T: DeserializeOwned>(object: JsValue, limits: &[(&str, Limit)]) -> Result<T> {
    fn characters(value: &JsValue) -> usize {
        match value.dyn_ref::<JsString>() {
            Some(text) => text.length() as usize,
            None if value.is_object() => Object::values(value.unchecked_ref::<Object>())
                .iter()
                .map(|part| characters(&part))
                .fold(0, usize::saturating_add),
            None => 0,
        }
    }
    for (field, limit) in limits {
        limit.check_length(Reflect::get(&object, &(*field).into()).map_or(0, |value| characters(&value)))?;
    }
    from_js(object)
}

/// Drops `work` when the signal fires.
fn cancellable<T: Serialize>(signal: AbortSignal, work: impl Future<Output = Result<T>> + 'static) -> Promise {
    let aborted = JsFuture::from(Promise::new(&mut |resolve, _| signal.set_onabort(Some(&resolve))));
    future_to_promise(async move {
        match select(aborted, pin!(work)).await {
            Either::Left(_) => Err(ErrorKind::Aborted.because("The call was cancelled.").into()),
            Either::Right((outcome, _)) => Ok(to_js(&outcome?)),
        }
    })
}

#[wasm_bindgen]
pub struct Engine(Rc<Checker<Models<Device, Host>>>);

#[wasm_bindgen]
impl Engine {
    /// The settings are checked before any of the pack is fetched.
    pub async fn create(settings: JsValue, host: Host) -> Result<Engine> {
        console_error_panic_hook::set_once();
        let host = Rc::new(host);
        let Settings { wiki, pages, contact, in_browser } = within(settings, &[("pages", Limit::PAGES)])?;
        let site = Site::new(wiki.as_deref(), contact.as_deref(), in_browser)?;
        let source = match pages {
            Some(pages) => Source::Pages(index_pages(&pages)?),
            None => Source::Wiki(Wiki::new(site, host.clone(), host.clone())),
        };
        #[cfg(not(feature = "webgpu"))]
        let device = Device;
        #[cfg(feature = "webgpu")]
        let device = Device::new().await?;
        Ok(Self(Rc::new(Checker::new(Models::load(device, host.clone(), host).await?, source))))
    }

    pub fn fork(&self) -> Engine {
        Self(Rc::new(self.0.fork()))
    }

    /// Shares the models' work with the pool from now on.
    pub fn enlist(&self, pool: Pool) {
        let count = pool.count();
        self.0.reader.set_crew((count > 0).then(|| Crew::new(Rc::new(pool), count)));
    }

    pub fn verify(&self, query: JsValue, signal: AbortSignal) -> Promise {
        let limits = [("claim", Limit::CLAIM), ("topic", Limit::TOPIC), ("evidence", Limit::EVIDENCE)];
        let checker = self.0.clone();
        cancellable(signal, async move { checker.verify(within(query, &limits)?).await })
    }

    pub fn check(&self, query: JsValue) -> Result<Check> {
        let (work, findings) = self.0.check(within(query, &[("text", Limit::TEXT), ("topic", Limit::TOPIC)])?)?;
        let (work, _stop_on_drop) = work.remote_handle();
        spawn_local(work);
        Ok(Check { findings: Rc::new(Mutex::new(findings)), _stop_on_drop })
    }

    pub fn extract(&self, query: JsValue, signal: AbortSignal) -> Promise {
        let limits = [("text", Limit::TEXT), ("subject", Limit::SUBJECT), ("properties", Limit::PROPERTIES)];
        let checker = self.0.clone();
        cancellable(signal, async move { checker.extract(within(query, &limits)?).await })
    }

    #[wasm_bindgen(js_name = extractPage)]
    pub fn extract_page(&self, query: JsValue, signal: AbortSignal) -> Promise {
        let (checker, limits) = (self.0.clone(), [("title", Limit::TITLE), ("properties", Limit::PROPERTIES)]);
        cancellable(signal, async move { checker.extract_page(within(query, &limits)?).await })
    }

    pub fn compare(&self, query: JsValue, signal: AbortSignal) -> Promise {
        let (checker, limits) = (self.0.clone(), [("text", Limit::COMPARED), ("hypothesis", Limit::HYPOTHESIS)]);
        cancellable(signal, async move { checker.compare(within(query, &limits)?).await })
    }

    pub fn conflicts(&self, query: JsValue, signal: AbortSignal) -> Promise {
        let checker = self.0.clone();
        cancellable(signal, async move {
            checker.conflicts(&within::<Feed>(query, &[("posts", Limit::POSTS)])?.posts).await
        })
    }

    /// Runs one model on token ids, for a helper, and so that a back end can be compared with PyTorch or timed.
    pub fn run(&self, job: JsValue, sequences: JsValue) -> Promise {
        let checker = self.0.clone();
        future_to_promise(async move {
            let (job, sequences): (Job, Vec<Vec<u32>>) = (from_js(job)?, from_js(sequences)?);
            Ok(to_js(&checker.reader.run(job, &sequences).await?))
        })
    }
}

/// A text that is being checked. Freeing it ends the work.
#[wasm_bindgen]
pub struct Check {
    findings: Rc<Mutex<Findings>>,
    _stop_on_drop: RemoteHandle<()>,
}

#[wasm_bindgen]
impl Check {
    /// The next finding, or `undefined` after the last.
    pub fn next(&self, signal: AbortSignal) -> Promise {
        let findings = self.findings.clone();
        cancellable(signal, async move { findings.lock().await.next().await.transpose() })
    }
}

#[wasm_bindgen]
pub fn wikitext(facts: JsValue) -> Result<String> {
    Ok(crate::facts::wikitext(&from_js::<Vec<_>>(facts)?))
}

#[wasm_bindgen]
pub fn pairs(query: JsValue) -> Result<String> {
    crate::posts::pairs(&within(query, &[("posts", Limit::POSTS), ("conflicts", Limit::POSTS)])?)
}

/// The posts of a CSV or JSON Lines file, each with its line.
#[wasm_bindgen(js_name = readPosts)]
pub fn read_posts(file: JsValue, column: &str) -> Result<JsValue> {
    let file: crate::posts::File = within(file, &[("text", Limit::POSTS)])?;
    let rows = file.rows()?;
    Ok(to_js(&rows.iter().map(|row| Ok((row.line, row.required(&[column])?))).collect::<Result<Vec<_>>>()?))
}
