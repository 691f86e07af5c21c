//! Time, as the host provides it.

use futures::future::LocalBoxFuture;

pub trait Clock {
    /// Seconds since some fixed moment.
    fn now(&self) -> f64;

    fn sleep(&self, seconds: f64) -> LocalBoxFuture<'static, ()>;

    /// Lets the host's event loop run, so that a cancellation can arrive between two batches.
    fn pause(&self) -> LocalBoxFuture<'static, ()>;
}

/// For programs with no event loop and nothing to wait for: time stands still.
pub struct Immediate;

impl Clock for Immediate {
    fn now(&self) -> f64 {
        0.0
    }

    fn sleep(&self, _seconds: f64) -> LocalBoxFuture<'static, ()> {
        Box::pin(std::future::pending())
    }

    fn pause(&self) -> LocalBoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
