//! The border with JavaScript. It only wraps; `pkg/src/engine.ts` is the other side.

mod host;

use crate::checker::{Checker, Limit, Query, Source, Text, index_pages};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Models;
use crate::pack::Job;
use crate::wiki::{Site, Wiki};
use futures::future::{Either, select};
use host::Host;
use js_sys::{JsString, Object, Promise, Reflect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::pin::pin;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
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

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        to_js(&error)
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect("plain data")
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|error| ErrorKind::InvalidInput.because(error.to_string()))
}

/// Refuses an oversized field before it is copied in, because wasm memory never shrinks.
fn check_size(object: &JsValue, field: &str, limit: Limit) -> Result<()> {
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
    limit.check_length(Reflect::get(object, &field.into()).map_or(0, |value| characters(&value)))
}

#[wasm_bindgen]
pub struct Engine(Rc<Checker<Models<Device>>>);

#[wasm_bindgen]
impl Engine {
    /// The settings are checked before any of the pack is fetched.
    pub async fn create(settings: JsValue, host: Host) -> Result<Engine> {
        console_error_panic_hook::set_once();
        let host = Rc::new(host);
        check_size(&settings, "pages", Limit::PAGES)?;
        let Settings { wiki, pages, contact, in_browser } = from_js(settings)?;
        let site = Site::new(wiki.as_deref(), contact.as_deref(), in_browser)?;
        let source = match pages {
            Some(pages) => Source::Pages(index_pages(&pages)?),
            None => Source::Wiki(Wiki::new(site, host.clone(), host.clone())),
        };
        #[cfg(not(feature = "webgpu"))]
        let device = Device;
        #[cfg(feature = "webgpu")]
        let device = Device::new().await?;
        Ok(Self(Rc::new(Checker::new(Models::load(device, &*host, host.clone()).await?, source))))
    }

    pub fn verify(&self, query: JsValue, signal: AbortSignal) -> Promise {
        let checker = self.0.clone();
        future_to_promise(async move {
            for (field, limit) in [("claim", Limit::CLAIM), ("topic", Limit::TOPIC), ("evidence", Limit::EVIDENCE)] {
                check_size(&query, field, limit)?;
            }
            let query: Query = from_js(query)?;
            let aborted = JsFuture::from(Promise::new(&mut |resolve, _| signal.set_onabort(Some(&resolve))));
            match select(aborted, pin!(checker.verify(query))).await {
                Either::Left(_) => Err(ErrorKind::Aborted.because("The check was cancelled.").into()),
                Either::Right((outcome, _)) => Ok(to_js(&outcome?)),
            }
        })
    }

    /// Runs one model on token ids, so that a back end can be compared with PyTorch, or timed.
    pub fn run(&self, job: JsValue, sequences: JsValue) -> Promise {
        let checker = self.0.clone();
        future_to_promise(async move {
            let (job, sequences): (Job, Vec<Vec<u32>>) = (from_js(job)?, from_js(sequences)?);
            Ok(to_js(&checker.reader.run(job, &sequences).await?))
        })
    }
}
