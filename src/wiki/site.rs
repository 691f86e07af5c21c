//! Where a wiki is, and the manners that it expects.

use crate::error::{ErrorKind, Result};

const WIKIPEDIA: &str = "https://en.wikipedia.org/w/api.php";
const WIKIMEDIA_DOMAINS: [&str; 11] = [
    "mediawiki.org",
    "wikibooks.org",
    "wikidata.org",
    "wikimedia.org",
    "wikinews.org",
    "wikipedia.org",
    "wikiquote.org",
    "wikisource.org",
    "wikiversity.org",
    "wikivoyage.org",
    "wiktionary.org",
];
const LONGEST_CONTACT: usize = 200;

pub struct Site {
    api: String,
    pub(super) host: String,
    pub(super) headers: Vec<(String, String)>,
    /// Wikimedia's allowance. Other wikis say when it is enough, with a 429.
    pub(super) requests_per_minute: Option<usize>,
}

impl Site {
    /// `api` is an absolute URL in the normal form that a URL parser gives, and English Wikipedia's by default.
    pub fn new(api: Option<&str>, contact: Option<&str>, in_browser: bool) -> Result<Self> {
        let api = api.unwrap_or(WIKIPEDIA);
        let rest = api.strip_prefix("https://").or_else(|| api.strip_prefix("http://"));
        let host = rest.and_then(|rest| rest.split('/').next()).filter(|host| !host.is_empty() && !host.contains('@'));
        let Some(host) = host.filter(|_| !api.contains(['?', '#'])) else {
            let reason = format!(
                "`wiki` must be the http(s) URL of an api.php, with no password or query, such as {WIKIPEDIA}."
            );
            return Err(ErrorKind::InvalidOption.because(reason));
        };

        let product = concat!("Dubito/", env!("CARGO_PKG_VERSION"));
        let headers = match (contact.map(str::trim), in_browser) {
            (Some(contact), _) if !is_contact(contact) => {
                return Err(
                    ErrorKind::InvalidOption.because("`contact` must be an e-mail address or a URL, in plain ASCII.")
                );
            }
            (Some(contact), true) => vec![("Api-User-Agent".into(), format!("{product} ({contact})"))],
            (Some(contact), false) => vec![("User-Agent".into(), format!("{product} ({contact})"))],
            // Any header of ours would cost a browser a preflight for each request.
            (None, true) => Vec::new(),
            // No contact is built in, because all its users would share one allowance.
            (None, false) => vec![("User-Agent".into(), product.into())],
        };

        let is_within =
            |domain: &&str| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        let allowance = if in_browser || contact.is_some() { 200 } else { 10 };
        let requests_per_minute = WIKIMEDIA_DOMAINS.iter().any(is_within).then_some(allowance);
        Ok(Self { api: api.to_owned(), host: host.to_owned(), headers, requests_per_minute })
    }

    /// `origin=*` makes the request anonymous, and readable from any page.
    pub(super) fn query_url(&self, parameters: &[(&str, &str)]) -> String {
        let always = [("format", "json"), ("formatversion", "2"), ("origin", "*")];
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(always).extend_pairs(parameters).finish();
        format!("{}?{query}", self.api)
    }
}

/// It goes between brackets in a header.
fn is_contact(contact: &str) -> bool {
    let is_plain = contact.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !b"()\\".contains(&byte));
    is_plain && contact.len() <= LONGEST_CONTACT && (contact.contains('@') || contact.contains("://"))
}
