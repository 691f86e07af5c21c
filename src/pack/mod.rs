//! Model packs: a manifest, and the hashed files that it lists. `docs/packs.md` describes the format.

pub mod codes;
#[cfg(not(target_arch = "wasm32"))]
mod folder;
mod manifest;
mod spec;
mod tensors;

#[cfg(not(target_arch = "wasm32"))]
pub use folder::Folder;
pub use manifest::{Entry, FORMAT, MANIFEST, MAX_FILE_BYTES, Manifest, hex, sha256};
pub use spec::{AdapterSpec, BackboneSpec, EMBEDDING_ROWS, Job, Probe, Spec};
pub use tensors::Tensors;

use crate::error::{Error, ErrorKind, Result};
use futures::{Stream, StreamExt, stream};
use std::rc::Rc;

/// Files on their way at once. Each waits in memory until its turn.
const PARALLEL_FILES: usize = 3;

/// Where a pack's files come from. Only a file that matched its hash is ever kept.
pub trait Store {
    /// The bytes of [`MANIFEST`].
    fn manifest(&self) -> impl Future<Output = Result<Vec<u8>>>;
    fn download(&self, entry: &Entry) -> impl Future<Output = Result<Vec<u8>>>;

    /// Told of a sound manifest, before any of its files is asked for.
    fn opened(&self, _manifest: &Manifest) -> impl Future<Output = ()> {
        async {}
    }

    /// In hexadecimal. A host may have a faster one than ours.
    fn sha256(&self, bytes: &[u8]) -> impl Future<Output = String> {
        async { sha256(bytes) }
    }

    fn cached(&self, _entry: &Entry) -> impl Future<Output = Option<Vec<u8>>> {
        async { None }
    }

    fn keep(&self, _entry: &Entry, _bytes: &[u8]) -> impl Future<Output = ()> {
        async {}
    }
}

pub struct Pack<S> {
    store: Rc<S>,
    manifest: Manifest,
}

impl<S: Store> Pack<S> {
    pub async fn open(store: Rc<S>) -> Result<Self> {
        let manifest = Manifest::parse(&store.manifest().await?)?;
        store.opened(&manifest).await;
        Ok(Self { store, manifest })
    }

    /// A file's checked bytes. A damaged copy in the cache is replaced.
    pub async fn read(&self, name: &str) -> Result<Vec<u8>> {
        let entry = self.manifest.entry(name)?;
        let check = async |bytes: &[u8]| entry.check(bytes.len(), &self.store.sha256(bytes).await);
        if let Some(bytes) = self.store.cached(entry).await
            && check(&bytes).await.is_ok()
        {
            return Ok(bytes);
        }
        let bytes = self.store.download(entry).await?;
        check(&bytes).await?;
        self.store.keep(entry, &bytes).await;
        Ok(bytes)
    }

    /// The named files in order, fetched a few ahead.
    pub fn tensors(&self, names: Vec<String>) -> impl Stream<Item = Result<Tensors>> {
        stream::iter(names)
            .map(move |name| async move { Tensors::parse(self.read(&name).await?) })
            .buffered(PARALLEL_FILES)
    }
}

pub(crate) fn damaged(reason: impl std::fmt::Display) -> Error {
    ErrorKind::PackDamaged.because(format!("The model pack is damaged: {reason}."))
}
