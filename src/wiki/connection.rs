//! One request to a wiki: its turn, its time-out and its retries.

use super::Site;
use super::reply::Reply;
use crate::clock::Clock;
use crate::error::{Error, ErrorKind, Result};
use async_lock::Semaphore;
use futures::future::{Either, LocalBoxFuture, select};
use serde::Serialize;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

const PARALLEL_REQUESTS: usize = 3;
const TIMEOUT_SECONDS: f64 = 15.0;
const ATTEMPTS: u32 = 3;
/// How long to stay away after a 429 that does not say.
const DEFAULT_RETRY_AFTER: f64 = 5.0;
/// Told to stay away for longer, we fail at once and do not seem to hang.
const LONGEST_WAIT: f64 = 15.0;
const FIRST_BACKOFF: f64 = 0.5;
/// Twenty long leads come to a few hundred kilobytes, and a very long article to two or three megabytes.
const LARGEST_REPLY_BYTES: usize = 4 << 20;
const BUSY_CODES: [&str; 3] = ["cirrussearch-too-busy-error", "cirrussearch-backend-error", "maxlag"];

/// A GET, to be sent with no cookies and no referrer.
#[derive(Serialize)]
pub struct Request {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// Reading may stop once the body is longer than this.
    pub limit: usize,
}

pub struct Response {
    pub status: u16,
    /// The `Retry-After` header, in seconds from now.
    pub retry_after: Option<f64>,
    pub body: Vec<u8>,
    /// The host had it in a cache, so the wiki never saw the request.
    pub is_cached: bool,
}

pub trait Transport {
    /// Fails with the reason when no whole response arrives. Dropping the future abandons the request.
    fn get(&self, request: Request) -> LocalBoxFuture<'static, std::result::Result<Response, String>>;
}

enum Failure {
    /// Worth another try.
    Passing(Error),
    Final(Error),
}

struct Pace {
    /// When the last minute's requests left.
    sent: RefCell<VecDeque<f64>>,
    /// A 429 holds back every request, and not only the one that got it.
    closed_until: Cell<f64>,
}

pub struct Connection {
    site: Rc<Site>,
    transport: Rc<dyn Transport>,
    clock: Rc<dyn Clock>,
    pace: Rc<Pace>,
    slots: Semaphore,
    /// How long a request may wait for room in the allowance.
    patience: f64,
}

impl Connection {
    pub fn new(site: Site, transport: Rc<dyn Transport>, clock: Rc<dyn Clock>) -> Self {
        let pace = Rc::new(Pace { sent: RefCell::default(), closed_until: Cell::new(f64::MIN) });
        Self { site: site.into(), transport, clock, pace, slots: Semaphore::new(PARALLEL_REQUESTS), patience: f64::MAX }
    }

    pub fn fork(&self) -> Self {
        Self {
            site: self.site.clone(),
            transport: self.transport.clone(),
            clock: self.clock.clone(),
            pace: self.pace.clone(),
            slots: Semaphore::new(PARALLEL_REQUESTS),
            patience: LONGEST_WAIT,
        }
    }

    pub async fn get(&self, parameters: &[(&str, &str)]) -> Result<Reply> {
        let huge =
            || ErrorKind::WikiError.because(format!("{} sent over {LARGEST_REPLY_BYTES} bytes.", self.site.host));
        self.get_unless_huge(parameters).await?.ok_or_else(huge)
    }

    pub async fn get_unless_huge(&self, parameters: &[(&str, &str)]) -> Result<Option<Reply>> {
        let url = self.site.query_url(parameters);
        let _slot = self.slots.acquire().await;
        let mut attempt = 1;
        loop {
            self.wait_for_turn().await?;
            match self.attempt(&url).await {
                Ok(reply) => return Ok(reply),
                Err(Failure::Passing(_)) if attempt < ATTEMPTS => {}
                Err(Failure::Passing(error) | Failure::Final(error)) => return Err(error),
            }
            if self.pace.closed_until.get() <= self.clock.now() {
                self.clock.sleep(FIRST_BACKOFF * f64::from(attempt * attempt)).await;
            }
            attempt += 1;
        }
    }

    async fn wait_for_turn(&self) -> Result<()> {
        let started = self.clock.now();
        loop {
            let now = self.clock.now();
            let closed_for = self.pace.closed_until.get() - now;
            if closed_for > LONGEST_WAIT {
                return Err(self.rate_limited(closed_for));
            }
            let wait = if closed_for > 0.0 { closed_for } else { self.take_allowance(now) };
            if wait <= 0.0 {
                return Ok(());
            }
            if now + wait - started > self.patience {
                return Err(self.rate_limited(wait));
            }
            self.clock.sleep(wait).await;
        }
    }

    /// Counts a request against the site's allowance and gives 0, or gives the seconds until there is room.
    fn take_allowance(&self, now: f64) -> f64 {
        let Some(allowance) = self.site.requests_per_minute else { return 0.0 };
        let mut sent = self.pace.sent.borrow_mut();
        sent.retain(|then| then + 60.0 > now);
        if sent.len() >= allowance {
            return sent[0] + 60.0 - now;
        }
        sent.push_back(now);
        0.0
    }

    async fn attempt(&self, url: &str) -> std::result::Result<Option<Reply>, Failure> {
        let host = &self.site.host;
        let request = Request { url: url.to_owned(), headers: self.site.headers.clone(), limit: LARGEST_REPLY_BYTES };
        let response = match select(self.transport.get(request), self.clock.sleep(TIMEOUT_SECONDS)).await {
            Either::Left((Ok(response), _)) => response,
            Either::Left((Err(reason), _)) => {
                return Err(Failure::Passing(
                    ErrorKind::WikiUnreachable.because(format!("Could not reach {host}: {reason}")),
                ));
            }
            Either::Right(_) => {
                let reason = format!("{host} did not answer within {TIMEOUT_SECONDS} seconds.");
                return Err(Failure::Final(ErrorKind::WikiTimeout.because(reason)));
            }
        };
        if response.is_cached {
            self.pace.sent.borrow_mut().pop_back();
        }
        let refusal = |reason: String| ErrorKind::WikiError.because(format!("{host} {reason}"));
        let reply = match (response.status, response.retry_after) {
            (429, _) | (503, Some(_)) => return Err(self.stay_away(response.retry_after)),
            (status @ 500.., _) => return Err(Failure::Passing(refusal(format!("answered with HTTP {status}.")))),
            (200, _) if response.body.len() > LARGEST_REPLY_BYTES => return Ok(None),
            (200, _) => Reply::parse(&response.body).ok_or("did not answer as a MediaWiki api.php does.".into()),
            (status, _) => Err(format!("answered with HTTP {status}.")),
        };
        let reply = reply.map_err(|reason| Failure::Final(refusal(reason)))?;
        // The API reports its own errors with status 200.
        let Some(error) = &reply.error else { return Ok(Some(reply)) };
        let reported = refusal(crate::text::tidy(&format!("reported {:.80}: {:.300}", error.code, error.info)));
        Err(match error.code.as_str() {
            "ratelimited" => self.stay_away(response.retry_after),
            code if BUSY_CODES.contains(&code) => Failure::Passing(reported),
            _ => Failure::Final(reported),
        })
    }

    fn stay_away(&self, retry_after: Option<f64>) -> Failure {
        let seconds =
            retry_after.filter(|seconds| seconds.is_finite()).unwrap_or(DEFAULT_RETRY_AFTER).clamp(0.0, 3600.0);
        self.pace.closed_until.set(self.pace.closed_until.get().max(self.clock.now() + seconds));
        Failure::Passing(self.rate_limited(seconds))
    }

    fn rate_limited(&self, seconds: f64) -> Error {
        let seconds = seconds.ceil();
        let reason = format!("{} is limiting requests. Try again in {seconds} s.", self.site.host);
        ErrorKind::WikiRateLimited.because(reason).with_retry_after(seconds)
    }
}
