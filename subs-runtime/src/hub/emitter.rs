//! Where events wait between `emit` and the end of the tick.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::interest::{Place, is_radius};
use super::stats::DropCause;
use crate::codec::{EntityId, Hole, varint};
use crate::schema::{self, Contains, Delivery, GroupKey, NetEvent, Route, ToClients, ToSession};
use crate::sync::lock;
use crate::wire::SessionId;

/// What [`Config::max_emit_bytes`](crate::Config::max_emit_bytes) charges beside an event's bytes.
const RECORD_COST: usize = 64;
const ENTITY_COST: usize = 16;
const _: () = assert!(size_of::<Record>() <= RECORD_COST && size_of::<Hole>() <= ENTITY_COST);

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
    pub(super) fn new(tags: Arc<[u32]>, max_bytes: usize) -> Self {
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
    pub(super) fn take_into(&self, batch: &mut Batch) {
        std::mem::swap(&mut *lock(&self.worker.batch), batch);
    }

    /// Empties `batch`, and trades back if nothing was emitted meanwhile, as it is still in the cache.
    pub(super) fn give_back(&self, batch: &mut Batch) {
        batch.clear();
        let current = &mut *lock(&self.worker.batch);
        if current.records.is_empty() && current.drops.is_empty() {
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
        let batch = &mut *lock(&self.batch);
        let marks = batch.marks();
        match batch.capture(kind, self.tags[kind], event, session) {
            Ok(record) if batch.cost() + RECORD_COST <= self.max_bytes => {
                batch.records.push(record);
                batch.has_snapshots |= E::DESCRIPTOR.delivery == Delivery::Unreliable;
            }
            Ok(_) => batch.drop_event(marks, kind, DropCause::BufferFull),
            Err(cause) => batch.drop_event(marks, kind, cause),
        }
    }
}

/// What one worker emitted in one tick.
#[derive(Default)]
pub(super) struct Batch {
    pub records: Vec<Record>,
    /// Tags and fields, without the net ids.
    pub bytes: Vec<u8>,
    pub holes: Vec<Hole>,
    /// The entities that routes name.
    pub entities: Vec<EntityId>,
    pub drops: Vec<Drops>,
    pub has_snapshots: bool,
}

pub(super) struct Drops {
    pub kind: usize,
    pub cause: DropCause,
    pub count: u64,
}

pub(super) struct Record {
    /// The event's position in its set.
    pub kind: u32,
    pub bytes: Span,
    pub holes: Span,
    pub audience: Audience,
    pub except: EntityId,
}

/// An event's route, with the values that it read.
pub(super) enum Audience {
    /// `radius` is infinite if the route has none.
    NearPoint {
        place: Place,
        radius: f32,
    },
    /// Those who see any of the entities, from within `radius`.
    Seeing {
        entities: Span,
        radius: f32,
    },
    Owners {
        entities: Span,
    },
    Group(GroupKey),
    Session(SessionId),
    Everyone,
}

/// A range in one of the tick's buffers.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline]
    pub(super) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, len: (end - start) as u32 }
    }

    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl Batch {
    fn clear(&mut self) {
        self.records.clear();
        self.drops.clear();
        self.has_snapshots = false;
        self.rewind([0; 3]);
    }

    #[inline]
    fn marks(&self) -> [usize; 3] {
        [self.bytes.len(), self.holes.len(), self.entities.len()]
    }

    fn rewind(&mut self, [bytes, holes, entities]: [usize; 3]) {
        self.bytes.truncate(bytes);
        self.holes.truncate(holes);
        self.entities.truncate(entities);
    }

    #[inline]
    fn cost(&self) -> usize {
        self.bytes.len()
            + self.records.len() * RECORD_COST
            + (self.holes.len() + self.entities.len()) * ENTITY_COST
    }

    #[inline(always)]
    fn capture<E: NetEvent>(
        &mut self,
        kind: usize,
        tag: u32,
        event: &E,
        session: Option<SessionId>,
    ) -> Result<Record, DropCause> {
        let [first_byte, first_hole, first_entity] = self.marks();
        let address = schema::address(event, &mut self.entities);
        if address.radius.is_some_and(|radius| !is_radius(radius)) {
            return Err(DropCause::BadRadius);
        }
        let radius = address.radius.unwrap_or(f32::INFINITY);
        let entities = Span::new(first_entity, address.entities.len());
        let audience = match (E::DESCRIPTOR.route, address.point, address.group, session) {
            (_, _, _, Some(session)) => Audience::Session(session),
            (_, _, Some(group), _) => Audience::Group(group),
            (_, Some(at), _, _) => {
                let place = Place { space: address.space, at };
                if !place.is_finite() {
                    return Err(DropCause::BadPoint);
                }
                Audience::NearPoint { place, radius }
            }
            (Route::Owner, ..) => Audience::Owners { entities },
            (Route::Broadcast, ..) => Audience::Everyone,
            _ => Audience::Seeing { entities, radius },
        };
        let except = address.except;

        varint::write(&mut self.bytes, tag.into());
        schema::encode(event, &mut self.bytes, &mut self.holes)
            .map_err(|error| DropCause::Unfit { field: error.field(), cause: error.cause() })?;
        Ok(Record {
            kind: kind as u32,
            bytes: Span::new(first_byte, self.bytes.len()),
            holes: Span::new(first_hole, self.holes.len()),
            audience,
            except,
        })
    }

    #[cold]
    fn drop_event(&mut self, marks: [usize; 3], kind: usize, cause: DropCause) {
        self.rewind(marks);
        match self.drops.iter_mut().find(|drops| drops.kind == kind && drops.cause == cause) {
            Some(drops) => drops.count += 1,
            None => self.drops.push(Drops { kind, cause, count: 1 }),
        }
    }
}
