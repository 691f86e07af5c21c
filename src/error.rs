//! The one error type. Its kind becomes `DubitoError.code` in JavaScript.

use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    InvalidOption,
    InvalidInput,
    InputTooLarge,
    NotEnglish,
    PageNotFound,
    Aborted,
    PackUnavailable,
    PackDamaged,
    PackUnsupported,
    DeviceUnavailable,
    DeviceFailed,
    WikiUnreachable,
    WikiTimeout,
    WikiRateLimited,
    WikiError,
    Internal,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[error("{message}")]
pub struct Error {
    #[serde(rename = "code")]
    kind: ErrorKind,
    message: String,
    /// Seconds until a rate-limited wiki takes requests again.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<f64>,
}

impl ErrorKind {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into(), retry_after: None }
    }
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn retry_after(&self) -> Option<f64> {
        self.retry_after
    }

    /// For a text that was held to a claim's limits, and has another name.
    pub fn about(self, name: &str) -> Self {
        Self { message: self.message.replacen("The claim", name, 1), ..self }
    }

    pub fn with_retry_after(self, seconds: f64) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }
}
