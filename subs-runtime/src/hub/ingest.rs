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

/// How many of the entities that routes name are brought into the cache at a time.
const FETCH_AHEAD: usize = 64;

pub(super) struct Ingest<'a> {
    pub descriptors: &'static [Descriptor],
    pub entities: &'a Entities,
    pub groups: &'a Groups,
    pub sessions: &'a Sessions,
    pub page: &'a mut Page,
    pub finished: &'a mut Vec<u8>,
    pub routes: &'a mut Routes,
    pub ledger: &'a mut Ledger,
}

impl Ingest<'_> {
    /// Takes the batches in the order of their workers.
    pub(super) fn run(mut self, batches: &[Batch]) {
        self.routes.clear();
        self.page.reserve(batches.iter().map(|batch| batch.records.len()).sum());
        for batch in batches {
            for drops in &batch.drops {
                self.ledger.count_drops(drops.kind, drops.cause, drops.count);
            }
            self.take(batch, false);
        }
        self.page.end_ordered();
        for batch in batches.iter().filter(|batch| batch.has_snapshots) {
            self.take(batch, true);
        }
        self.routes.seal(self.sessions.slots());
        self.ledger.hub.emitted += self.page.len() as u64;
    }

    fn take(&mut self, batch: &Batch, snapshots: bool) {
        let fits =
            self.page.has_room(batch.bytes.len() + batch.holes.len() * varint::len(u64::MAX));
        let mut fetched = 0;
        for record in &batch.records {
            if let Audience::Seeing { entities, .. } | Audience::Owners { entities } =
                record.audience
                && entities.range().end > fetched
            {
                fetched = batch.entities.len().min(entities.range().end + FETCH_AHEAD);
                self.entities.fetch(&batch.entities[entities.range().start..fetched]);
            }
            let kind = record.kind as usize;
            if batch.has_snapshots
                && (self.descriptors[kind].delivery == Delivery::Unreliable) != snapshots
            {
                continue;
            }
            if !fits {
                self.ledger.count_drops(kind, DropCause::BufferFull, 1);
            } else if !self.route(record, batch) {
                self.ledger.count_drops(kind, DropCause::UnknownEntity, 1);
            } else {
                self.finish(record, batch);
                self.ledger.events[kind].emitted += 1;
            }
        }
    }

    #[inline]
    fn finish(&mut self, record: &Record, batch: &Batch) {
        let bytes = record.bytes.range();
        if record.holes.len == 0 {
            return self.page.push(record.kind, &batch.bytes[bytes.start..], bytes.len());
        }
        self.finished.clear();
        let net_id = |entity| self.entities.wire_id(entity);
        fill_holes(&batch.bytes, bytes, &batch.holes[record.holes.range()], net_id, self.finished);
        self.page.push(record.kind, self.finished, self.finished.len());
    }

    /// Files the page's next event, unless its route names only unknown entities.
    #[inline]
    fn route(&mut self, record: &Record, batch: &Batch) -> bool {
        let event = self.page.len() as u32;
        let (entities, sessions) = (self.entities, self.sessions);
        let hears_private = |session: &SessionId| sessions.hears_private(*session);
        match record.audience {
            Audience::NearPoint { place, radius } => {
                self.routes.add_probe(event, place, radius);
                if sessions.has_spectators {
                    self.routes.add_visible(event);
                }
            }
            Audience::Seeing { entities: named, radius } => {
                let mut known = false;
                for entity in
                    batch.entities[named.range()].iter().filter_map(|&id| entities.get(id))
                {
                    known = true;
                    if let Some(place) = entity.place {
                        self.routes.add_one_of_probes(event, place, radius);
                    }
                }
                if !known {
                    return false;
                }
                if sessions.has_spectators {
                    self.routes.add_visible(event);
                }
            }
            Audience::Owners { entities: named } => {
                let named = batch.entities[named.range()].iter();
                let mut known = named.filter_map(|&id| entities.get(id)).peekable();
                if known.peek().is_none() {
                    return false;
                }
                let owners = known.filter_map(|entity| entity.owner);
                self.routes.add_direct_once(event, owners.filter(hears_private));
            }
            Audience::Group(group) => {
                self.routes.add_direct(event, self.groups.members(&group).filter(hears_private));
            }
            Audience::Session(session) => {
                self.routes.add_direct(event, sessions.contains(session).then_some(session));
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
