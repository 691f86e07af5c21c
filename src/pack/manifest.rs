//! The list of a pack's files.

use super::damaged;
use crate::error::{ErrorKind, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub const FORMAT: u32 = 1;
pub const MANIFEST: &str = "manifest.json";
pub const MAX_FILE_BYTES: usize = 20_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// Changes whenever any file does.
    pub version: String,
    pub files: Vec<Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// What the file is for, such as `layer-03`.
    pub name: String,
    /// It holds part of the hash, so a file of this name never changes and may be cached for ever.
    pub file: String,
    pub bytes: usize,
    pub sha256: String,
    /// Not needed until its job is first asked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lazy: bool,
}

/// A digest as the manifest writes it.
pub fn hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

impl Manifest {
    pub fn new(files: Vec<Entry>) -> Self {
        let hashes: String = files.iter().map(|entry| entry.sha256.as_str()).collect();
        Self { format: FORMAT, version: sha256(hashes.as_bytes())[..12].to_owned(), files }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let unreadable = |error| damaged(format!("{MANIFEST} is not a pack's manifest ({error})"));
        let Header { format } = serde_json::from_slice(bytes).map_err(unreadable)?;
        if format != FORMAT {
            let reason =
                format!("The model pack has format {format}, and this version of Dubito reads format {FORMAT}.");
            return Err(ErrorKind::PackUnsupported.because(reason));
        }
        let manifest: Self = serde_json::from_slice(bytes).map_err(unreadable)?;
        match manifest.files.iter().find(|entry| !entry.is_plausible()) {
            Some(entry) => Err(damaged(format!("{MANIFEST} has a bad entry for {:?}", entry.name))),
            None => Ok(manifest),
        }
    }

    pub fn entry(&self, name: &str) -> Result<&Entry> {
        self.files
            .iter()
            .find(|entry| entry.name == name)
            .ok_or_else(|| damaged(format!("{MANIFEST} does not list {name}")))
    }
}

impl Entry {
    pub fn new(name: &str, extension: &str, bytes: &[u8]) -> Self {
        let sha256 = sha256(bytes);
        Self {
            name: name.to_owned(),
            file: format!("{name}.{}.{extension}", &sha256[..12]),
            bytes: bytes.len(),
            sha256,
            lazy: false,
        }
    }

    /// A plain name cannot lead out of the pack's folder.
    fn is_plausible(&self) -> bool {
        let plain = self.file.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte));
        plain && self.file.starts_with(char::is_alphanumeric) && self.bytes <= MAX_FILE_BYTES
    }

    pub fn check(&self, length: usize, sha256: &str) -> Result<()> {
        if length != self.bytes {
            return Err(damaged(format!("{} has {length} bytes and should have {}", self.file, self.bytes)));
        }
        if sha256 != self.sha256 {
            return Err(damaged(format!("{} does not match its hash", self.file)));
        }
        Ok(())
    }
}
