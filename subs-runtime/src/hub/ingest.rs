//! The first stage of a tick: finishes each event's one encoding, and resolves its route.

use super::emitter::{Audience, Batch, Record};
use super::entities::Entities;
use super::groups::Groups;
use super::ledger::Ledger;
use super::log::Page;
use super::routing::Routes;
use super::sessions::Sessions;
use super::stats::DropCause;
use crate::codec::{EntityId, varint};
use crate::schema::{Delivery, Descriptor};
use crate::wire::{SessionId, fill_holes};

/// Offsets in a page are 32 bits wide, however many workers fill it.
const MAX_PAGE_BYTES: usize = 1 << 31;

pub(super) struct Ingest<'a> {
    pub descriptors: &'static [Descriptor],
    pub entities: &'a Entities,
    pub groups: &'a Groups,
    pub sessions: &'a Sessions,
    pub page: &'a mut Page,
    pub routes: &'a mut Routes,
    pub ledger: &'a mut Ledger,
}

impl Ingest<'_> {
    /// Takes the batches in the order of their workers.
    pub(super) fn run(mut self, batches: &[Batch]) {
        self.routes.clear();
        for batch in batches {
            for drops in &batch.drops {
                self.ledger
                    .count_drops(drops.kind, drops.cause, drops.count);
            }
            self.take(batch, false);
        }
        self.page.first_snapshot = self.page.spans.len() as u32;
        for batch in batches.iter().filter(|batch| batch.has_snapshots) {
            self.take(batch, true);
        }
        self.page.seal();
        self.routes.seal(self.sessions.slots());
        self.ledger.hub.emitted += self.page.spans.len() as u64;
    }

    fn take(&mut self, batch: &Batch, snapshots: bool) {
        for record in &batch.records {
            let kind = record.kind as usize;
            if batch.has_snapshots
                && (self.descriptors[kind].delivery == Delivery::Unreliable) != snapshots
            {
                continue;
            }
            let start = self.page.bytes.len();
            let largest =
                record.bytes.len as usize + record.holes.len as usize * varint::len(u64::MAX);
            if start + largest > MAX_PAGE_BYTES {
                self.ledger.count_drops(kind, DropCause::BufferFull, 1);
            } else if !self.route(record, batch) {
                self.ledger.count_drops(kind, DropCause::UnknownEntity, 1);
            } else {
                let holes = &batch.holes[record.holes.range()];
                let net_id = |entity| self.entities.wire_id(entity);
                fill_holes(
                    &batch.bytes,
                    record.bytes.range(),
                    holes,
                    net_id,
                    &mut self.page.bytes,
                );
                self.page.finish_event(record.kind, start);
                self.ledger.events[kind].emitted += 1;
            }
        }
    }

    /// Files the page's next event, unless its route names only unknown entities.
    #[inline]
    fn route(&mut self, record: &Record, batch: &Batch) -> bool {
        let event = self.page.spans.len() as u32;
        let (entities, sessions) = (self.entities, self.sessions);
        let hears_private = |session: &SessionId| sessions.hears_private(*session);
        match record.audience {
            Audience::NearPoint { place, radius } => {
                self.routes.add_probe(event, place, radius);
                self.routes.add_visible(event);
            }
            Audience::Seeing {
                entities: named,
                radius,
            } => {
                let mut known = false;
                for entity in batch.entities[named.range()]
                    .iter()
                    .filter_map(|&id| entities.get(id))
                {
                    known = true;
                    if let Some(place) = entity.place {
                        self.routes.add_probe(event, place, radius);
                    }
                }
                if !known {
                    return false;
                }
                self.routes.add_visible(event);
            }
            Audience::Owners { entities: named } => {
                let named = batch.entities[named.range()].iter();
                let mut known = named.filter_map(|&id| entities.get(id)).peekable();
                if known.peek().is_none() {
                    return false;
                }
                let owners = known.filter_map(|entity| entity.owner);
                self.routes
                    .add_direct_once(event, owners.filter(hears_private));
            }
            Audience::Group(group) => {
                self.routes
                    .add_direct(event, self.groups.members(&group).filter(hears_private));
            }
            Audience::Session(session) => {
                self.routes
                    .add_direct(event, sessions.contains(session).then_some(session));
            }
            Audience::Everyone => self.routes.add_broadcast(event),
        }
        if record.except != EntityId::NONE
            && let Some(owner) = entities.get(record.except).and_then(|entity| entity.owner)
            && sessions.contains(owner)
        {
            self.routes.exclude(event, owner);
        }
        true
    }
}
