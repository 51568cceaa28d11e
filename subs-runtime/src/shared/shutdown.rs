//! Waiting for every link to end, on any executor.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use crate::util::{add_waiter, lock};

#[derive(Debug, Default)]
pub(super) struct LinkCount(Mutex<Links>);

#[derive(Debug, Default)]
struct Links {
    open: usize,
    waiters: Vec<Waker>,
}

impl LinkCount {
    pub(super) fn enter(self: &Arc<Self>) -> LinkGuard {
        lock(&self.0).open += 1;
        LinkGuard(Arc::clone(self))
    }
}

/// Counts as one open link until it is dropped.
pub(super) struct LinkGuard(Arc<LinkCount>);

impl Drop for LinkGuard {
    fn drop(&mut self) {
        let mut links = lock(&self.0.0);
        links.open -= 1;
        let waiters = if links.open == 0 { std::mem::take(&mut links.waiters) } else { Vec::new() };
        drop(links);
        waiters.into_iter().for_each(Waker::wake);
    }
}

/// Ready when every session's link has ended; see [`Hub::shutdown`](crate::Hub::shutdown).
///
/// It works on any executor. The links close whether or not it is awaited.
#[derive(Debug)]
#[must_use = "await this, or the process may exit before clients are told"]
pub struct Shutdown(Arc<LinkCount>);

impl Shutdown {
    pub(crate) const REASON: &str = "the server is shutting down";

    pub(super) fn new(links: Arc<LinkCount>) -> Self {
        Self(links)
    }
}

impl Future for Shutdown {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut links = lock(&self.0.0);
        if links.open == 0 {
            return Poll::Ready(());
        }
        add_waiter(&mut links.waiters, context.waker());
        Poll::Pending
    }
}
