//! A pack on disk, for native programs.

use super::{Entry, MANIFEST, Store};
use crate::error::{ErrorKind, Result};
use std::path::PathBuf;

pub struct Folder(pub PathBuf);

impl Folder {
    fn read(&self, file: &str) -> Result<Vec<u8>> {
        let path = self.0.join(file);
        std::fs::read(&path).map_err(|error| ErrorKind::PackUnavailable.because(format!("{}: {error}", path.display())))
    }
}

impl Store for Folder {
    async fn manifest(&self) -> Result<Vec<u8>> {
        self.read(MANIFEST)
    }

    async fn download(&self, entry: &Entry) -> Result<Vec<u8>> {
        self.read(&entry.file)
    }
}
