//! The handle through which a worker emits.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use super::batch::Batch;
use crate::schema::{Contains, NetEvent, ToClients, ToSession};
use crate::util::lock;
use crate::wire::SessionId;

/// One worker's way to emit events, from any thread. Get it from
/// [`Hub::emitter`](crate::Hub::emitter).
///
/// It has its own buffer and shares no lock with other workers. Clones are the same worker.
pub struct Emitter<Events> {
    worker: Arc<Worker>,
    events: PhantomData<fn() -> Events>,
}

/// Aligned so that two workers never share a cache line.
#[repr(align(128))]
struct Worker {
    batch: Mutex<Batch>,
    tags: Arc<[u32]>,
    max_bytes: usize,
}

impl<Events> Emitter<Events> {
    pub(crate) fn new(tags: Arc<[u32]>, max_bytes: usize) -> Self {
        let worker = Arc::new(Worker { batch: Mutex::default(), tags, max_bytes });
        Self { worker, events: PhantomData }
    }

    /// Sends `event`, at the end of this tick, to the sessions that its route names.
    ///
    /// An event that cannot be sent is dropped and counted; see [`Hub::drop_stats`](crate::Hub::drop_stats).
    #[inline]
    pub fn emit<E: ToClients>(&self, event: &E)
    where
        Events: Contains<E>,
    {
        self.worker.push(Events::INDEX, event, None);
    }

    /// Sends a `#[route_to_session]` event to `session` at the end of this tick.
    #[inline]
    pub fn emit_to<E: ToSession>(&self, session: SessionId, event: &E)
    where
        Events: Contains<E>,
    {
        self.worker.push(Events::INDEX, event, Some(session));
    }

    /// Trades what was emitted for the empty `batch`, so that the worker need not wait for the tick.
    pub(crate) fn take_into(&self, batch: &mut Batch) {
        std::mem::swap(&mut *lock(&self.worker.batch), batch);
    }

    /// Empties `batch`, and trades back if nothing was emitted meanwhile, as it is still in the cache.
    pub(crate) fn give_back(&self, batch: &mut Batch) {
        batch.clear();
        let current = &mut *lock(&self.worker.batch);
        if current.is_empty() {
            std::mem::swap(current, batch);
        }
    }
}

impl<Events> Clone for Emitter<Events> {
    fn clone(&self) -> Self {
        Self { worker: Arc::clone(&self.worker), events: PhantomData }
    }
}

impl<Events> fmt::Debug for Emitter<Events> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Emitter").finish_non_exhaustive()
    }
}

impl Worker {
    #[inline]
    fn push<E: NetEvent>(&self, kind: usize, event: &E, session: Option<SessionId>) {
        lock(&self.batch).push(kind, self.tags[kind], event, session, self.max_bytes);
    }
}
