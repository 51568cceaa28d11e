//! Frames that wait for the game. They stay bytes until it asks, so their size is the inbox's size.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};

use crate::codec::{EntityId, varint};
use crate::schema::{EventSet, Translation};
use crate::wire::{Malformed, block};

/// What a frame counts for beside its bytes.
const FRAME_COST: usize = 64;

/// Something that the server sent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Incoming<Events> {
    /// An event. Its entity ids hold net ids.
    #[non_exhaustive]
    Event {
        /// The tick that emitted it.
        tick: u64,
        /// The event.
        event: Events,
    },
    /// What the game wrote in [`Hub::tick_with_state`](crate::Hub::tick_with_state).
    #[non_exhaustive]
    State {
        /// The tick that wrote it.
        tick: u64,
        /// The block.
        bytes: Bytes,
    },
    /// This client was too slow for some events.
    Lost(EventsLost),
}

/// Says that events were meant for this client and will never arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventsLost {
    /// Exactly how many, since the last such notice.
    pub count: u64,
}

/// Totals for one client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Frames received.
    pub frames: u64,
    /// Datagrams received.
    pub datagrams: u64,
    /// Bytes in those, without the link's own framing.
    pub bytes: u64,
    /// Events given to the game, snapshots apart.
    pub events: u64,
    /// Snapshots, which are `#[net(unreliable)]` events, given to the game.
    pub snapshots: u64,
    /// The sum of the [`EventsLost`] given to the game.
    pub lost: u64,
    /// Events passed over because only the server knows their type.
    pub unknown_events: u64,
    /// Snapshots passed over because a newer one of their type had come.
    pub stale_snapshots: u64,
    /// Datagrams dropped because the inbox was full.
    pub datagrams_dropped: u64,
    /// What the inbox holds now, as its limit counts it.
    pub inbox_bytes: usize,
    /// The smoothed round-trip time, once a ping has been answered.
    pub round_trip: Option<Duration>,
}

/// Bytes that belong to one tick.
#[derive(Default)]
struct Stamped {
    tick: u64,
    bytes: Bytes,
}

/// The kind of message that brought some blocks.
#[derive(Clone, Copy)]
pub(super) enum Carrier {
    Frame,
    Datagram,
}

#[derive(Default)]
pub(super) struct Inbox {
    pub stats: ClientStats,
    /// Reused once the frames cut from it are gone, so that a steady stream does not allocate.
    arena: BytesMut,
    frames: VecDeque<(Carrier, Stamped)>,
    /// The rest of the frame, and the rest of the block, that are being read.
    blocks: Stamped,
    events: Stamped,
    reading_snapshots: bool,
    /// The lowest of the known kinds that the next block may have: they come in order of kind.
    next_kind: u8,
    /// By tag, the tick of the newest snapshot.
    newest_snapshot: Vec<u64>,
}

impl Inbox {
    pub(super) fn push(&mut self, carrier: Carrier, tick: u64, blocks: &[u8]) {
        self.arena.extend_from_slice(blocks);
        let bytes = self.arena.split().freeze();
        self.frames.push_back((carrier, Stamped { tick, bytes }));
        self.stats.inbox_bytes += blocks.len() + FRAME_COST;
    }

    /// Forgets all that waits: nothing after a malformed byte can be trusted.
    pub(super) fn discard(&mut self) {
        *self = Self { stats: ClientStats { inbox_bytes: 0, ..self.stats }, ..Self::default() };
    }

    pub(super) fn next<Events: EventSet>(
        &mut self,
        translation: &Translation,
        resolve: &dyn Fn(u64) -> EntityId,
    ) -> Result<Option<Incoming<Events>>, String> {
        loop {
            let incoming = if !self.events.bytes.is_empty() {
                self.read_event(translation, resolve)?
            } else if !self.blocks.bytes.is_empty() {
                self.read_block().map_err(|malformed| malformed.to_string())?
            } else if let Some((carrier, frame)) = self.frames.pop_front() {
                self.stats.inbox_bytes -= frame.bytes.len() + FRAME_COST;
                self.blocks = frame;
                self.next_kind = match carrier {
                    Carrier::Frame => block::LOST,
                    Carrier::Datagram => block::SNAPSHOTS,
                };
                None
            } else {
                // Lets go of the arena.
                (self.blocks, self.events) = Default::default();
                return Ok(None);
            };
            if incoming.is_some() {
                return Ok(incoming);
            }
        }
    }

    fn read_event<Events: EventSet>(
        &mut self,
        translation: &Translation,
        resolve: &dyn Fn(u64) -> EntityId,
    ) -> Result<Option<Incoming<Events>>, String> {
        let (tick, mut rest) = (self.events.tick, &self.events.bytes[..]);
        let (tag, event) =
            translation.read_event(&mut rest, resolve).map_err(|error| error.to_string())?;
        self.events.bytes.advance(self.events.bytes.len() - rest.len());
        let Some(event) = event else {
            self.stats.unknown_events += 1;
            return Ok(None);
        };
        if self.reading_snapshots {
            self.newest_snapshot.resize(translation.event_count(), 0);
            if tick < self.newest_snapshot[tag] {
                self.stats.stale_snapshots += 1;
                return Ok(None);
            }
            self.newest_snapshot[tag] = tick;
            self.stats.snapshots += 1;
        } else {
            self.stats.events += 1;
        }
        Ok(Some(Incoming::Event { tick, event }))
    }

    fn read_block<Events>(&mut self) -> Result<Option<Incoming<Events>>, Malformed> {
        let Stamped { tick, bytes: frame } = std::mem::take(&mut self.blocks);
        let mut rest = &frame[..];
        let (kind, mut contents) = block::read(&mut rest)?;
        self.blocks = Stamped { tick, bytes: frame.slice_ref(rest) };
        if (block::CATALOG..=block::SNAPSHOTS).contains(&kind) {
            if kind < self.next_kind {
                return Err(Malformed::OutOfPlace(kind));
            }
            self.next_kind = kind + u8::from(kind != block::EVENTS);
        }
        match kind {
            block::LOST => {
                let count = varint::read(&mut contents)
                    .map_err(|_| Malformed::Invalid("the count of lost events"))?;
                self.stats.lost = self.stats.lost.saturating_add(count);
                return Ok(Some(Incoming::Lost(EventsLost { count })));
            }
            block::STATE => {
                return Ok(Some(Incoming::State { tick, bytes: frame.slice_ref(contents) }));
            }
            block::EVENTS => {
                let tick = (varint::read(&mut contents).ok())
                    .and_then(|age| tick.checked_sub(age))
                    .ok_or(Malformed::Invalid("the age of a block of events"))?;
                self.events = Stamped { tick, bytes: frame.slice_ref(contents) };
            }
            block::SNAPSHOTS => self.events = Stamped { tick, bytes: frame.slice_ref(contents) },
            _ => {}
        }
        self.reading_snapshots = kind == block::SNAPSHOTS;
        Ok(None)
    }
}
