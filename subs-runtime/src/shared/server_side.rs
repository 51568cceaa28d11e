//! What only a server's connection does with the shared types.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::task::{Context, Poll};
use std::time::Duration;

use super::datagrams::Datagrams;
use super::hub::HubShared;
use super::running_tick::RunningTick;
use super::session::SessionShared;
use crate::util::{lock, register};
use crate::wire::CloseCode;

impl<Auth> HubShared<Auth> {
    pub(crate) fn count_failed_handshake(&self, code: CloseCode) {
        self.failed_handshakes.fetch_add(1, Relaxed);
        let queue = &mut lock(&self.registry).queue;
        *queue.failed_handshakes.entry(code.get()).or_default() += 1;
    }
}

impl RunningTick {
    /// Ready once no tick is running that started before this call. Any later one sees what the
    /// caller wrote before it.
    pub(crate) fn ended(&self) -> impl Future<Output = ()> {
        let awaited = lock(&self.0).started;
        std::future::poll_fn(move |context| {
            let mut progress = lock(&self.0);
            if progress.ended >= awaited {
                return Poll::Ready(());
            }
            if !progress.waiters.iter().any(|waiter| waiter.will_wake(context.waker())) {
                progress.waiters.push(context.waker().clone());
            }
            Poll::Pending
        })
    }
}

impl SessionShared {
    /// Gives up the final frames that are left, and says how many events the client will have
    /// missed without being told.
    pub(crate) fn last_losses(&self) -> u64 {
        let cut: u64 = lock(&self.control).final_frames.drain(..).map(|(_, events)| events).sum();
        cut + self.untold_losses.load(Relaxed)
    }

    pub(crate) fn set_round_trip(&self, round_trip: Duration) {
        self.round_trip_nanos.store(round_trip.as_nanos() as u64, Relaxed);
    }

    /// Ready while the game has taken enough of this session's commands for more to be read.
    pub(crate) fn poll_queue_room(&self, context: &Context<'_>, limit: usize) -> Poll<()> {
        let has_room = || self.queued.load(SeqCst) < limit;
        if !has_room() {
            register(&mut lock(&self.control).queue_waker, context.waker());
        }
        if has_room() { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl Datagrams {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.bytes[start..end])
    }
}
