//! Works on several items at once, and gives the results in order.

use futures::stream::{self, FuturesOrdered};
use futures::{Stream, StreamExt};

/// More items for each helping thread, so that it has work while one slow item holds up the results.
const PER_HELPER: usize = 13;

/// `alone` items are under way on a single thread. `threads` is asked each time, since helpers may join at any time.
pub fn ahead<F: Future>(
    mut work: impl Iterator<Item = F>,
    alone: usize,
    threads: impl Fn() -> usize,
) -> impl Stream<Item = F::Output> {
    let mut started = FuturesOrdered::new();
    stream::poll_fn(move |context| {
        let room = (alone + PER_HELPER * (threads() - 1)).saturating_sub(started.len());
        started.extend(work.by_ref().take(room));
        started.poll_next_unpin(context)
    })
}
