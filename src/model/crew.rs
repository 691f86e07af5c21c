//! Shares batches between this thread and helpers that hold the same models. A sequence's output depends on nothing
//! but the sequence, so it makes no difference who computes it.

use super::Output;
use crate::error::Result;
use crate::pack::Job;
use async_lock::{Mutex, Semaphore};
use futures::future::{Either, LocalBoxFuture, select};
use std::pin::pin;
use std::rc::Rc;

/// This thread hands out no work while it computes, so each helper has some in reserve.
const BATCHES_PER_HELPER: usize = 3;

pub trait Helpers {
    /// On the least busy one.
    fn run(&self, job: Job, sequences: &[Vec<u32>]) -> LocalBoxFuture<'static, Result<Vec<Output>>>;
}

pub struct Crew {
    helpers: Rc<dyn Helpers>,
    pub(super) threads: usize,
    own_place: Mutex<()>,
    other_places: Semaphore,
}

impl Crew {
    pub fn new(helpers: Rc<dyn Helpers>, count: usize) -> Self {
        let other_places = Semaphore::new(count * BATCHES_PER_HELPER);
        Self { helpers, threads: count + 1, own_place: Mutex::new(()), other_places }
    }

    /// `own` computes the batch here, and is not started if a helper does. A helper that fails costs only time.
    pub(super) async fn share(
        &self,
        job: Job,
        batch: &[Vec<u32>],
        own: impl Future<Output = Result<Vec<Output>>>,
    ) -> Result<Vec<Output>> {
        let place = match select(pin!(self.own_place.lock()), pin!(self.other_places.acquire())).await {
            Either::Left((place, _)) => Either::Left(place),
            Either::Right((place, _)) => Either::Right(place),
        };
        if matches!(place, Either::Right(_))
            && let Ok(outputs) = self.helpers.run(job, batch).await
        {
            return Ok(outputs);
        }
        own.await
    }
}
