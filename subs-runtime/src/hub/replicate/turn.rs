//! One session's turn: a comparison, and then either its part of a frame or a skip.

use super::budget;
use super::comparison::Comparison;
use super::context::Replication;
use super::holdings::{Holdings, Sent, Tracked};
use super::item::Item;
use crate::codec::varint;
use crate::hub::log::TickEvents;
use crate::hub::world::Sight;
use crate::util::simd::Wide;
use crate::wire::SessionId;
use crate::wire::block::HEADER_LEN;

/// What goes before a frame's events.
pub(crate) struct Opening<'a> {
    pub entered: &'a [u8],
    /// The block of changes is these bytes, and then the `updates`, which are among the `logged`.
    pub changed: &'a [u8],
    pub updates: &'a [u32],
    pub logged: &'a TickEvents,
    /// The most that the updates take.
    pub at_most: usize,
}

/// What goes after them.
pub(crate) struct Closing<'a> {
    pub exited: &'a [u8],
    pub is_view_complete: bool,
}

/// Call `open` and then `close` if the session gets a frame, and `end` in any case.
pub(crate) struct StateTurn<'a> {
    context: &'a Replication<'a>,
    session: SessionId,
    comparison: &'a mut Comparison,
    holdings: &'a mut Holdings,
    is_open: bool,
    /// What is kept for the block of exits.
    exit_room: usize,
    is_view_complete: bool,
    sent: Sent,
}

impl<'a> StateTurn<'a> {
    /// Gives `None` if the session is due nothing, which needs no frame to be settled.
    #[inline(always)]
    pub(crate) fn start(
        wide: Option<Wide>,
        context: &'a Replication<'a>,
        session: SessionId,
        comparison: &'a mut Comparison,
        holdings: &'a mut Holdings,
    ) -> Option<Self> {
        let has_news = comparison.compare(wide, context, session, holdings);
        let mut turn = Self {
            context,
            session,
            comparison,
            holdings,
            is_open: false,
            exit_room: 0,
            is_view_complete: false,
            sent: Sent::default(),
        };
        if !has_news {
            turn.commit();
            turn.holdings.is_complete &= turn.has_interest();
            // Frames without state may carry those events away.
            turn.holdings.blocked_from = None;
        }
        has_news.then_some(turn)
    }

    #[inline(always)]
    fn has_interest(&self) -> bool {
        self.context.views.by_slot()[self.session.slot()].sight != Sight::None
    }

    /// Chooses what the frame carries, and has `write` write it and say how many bytes the updates
    /// took. Says how many bytes to keep for `close`.
    #[inline(always)]
    pub(crate) fn open(
        &mut self,
        wide: Option<Wide>,
        write: impl FnOnce(Opening<'_>) -> usize,
    ) -> usize {
        self.is_open = true;
        let (context, store) = (self.context, self.context.store);
        self.exit_room = self.room_for_exits();
        let mut updates = self.select_updates(wide);
        if !self.holdings.exits.is_empty() {
            self.sent.held_back = self.hold_back_returns();
        }
        let mut waits = self.sent.held_back > 0;
        if !self.fits(updates) {
            updates = 0;
            self.comparison.itemize_updates(context, self.session, self.holdings);
            let (items, room) = (&mut self.comparison.items, context.budget - self.exit_room);
            budget::choose(
                context,
                self.session.slot(),
                items,
                room,
                &mut self.holdings.cut_frames,
            );
            self.sent.held_back += items.iter().filter(|item| !item.is_sent).count() as u64;
            if items.iter().any(|item| item.is_entry() && !item.is_sent) {
                (waits, self.holdings.is_complete) = (true, false);
            }
        }
        let has_interest = self.has_interest();
        self.is_view_complete = has_interest && !waits && !self.holdings.is_complete;
        self.holdings.is_complete = has_interest && (self.holdings.is_complete || !waits);

        let Comparison { items, blocks, selected, counters, .. } = &mut *self.comparison;
        blocks.iter_mut().for_each(Vec::clear);
        for item in items.iter().filter(|item| item.is_sent) {
            let (record, out) =
                (&store.records[item.slot as usize], &mut blocks[usize::from(item.is_entry())]);
            record.write(item.needs, item.removed(), out, |kind, len| counters.count(kind, 1, len));
            self.sent.entries += u64::from(item.is_entry());
            self.sent.changes += u64::from(!item.is_entry());
        }
        let updates = &bytemuck::cast_slice(selected)[..updates];
        let at_most = context.budget.min(updates.len() * store.updates.longest());
        let bytes = write(Opening {
            entered: &blocks[1],
            changed: &blocks[0],
            updates,
            logged: &store.updates,
            at_most,
        });
        counters.count_updates(store, updates, bytes);
        self.sent.changes += updates.len() as u64;
        self.commit();
        self.exit_room + HEADER_LEN
    }

    /// Exits go first. But those that waited behind events in the last frame may well do so again,
    /// and must not keep the budget from all else meanwhile.
    #[inline(always)]
    fn room_for_exits(&self) -> usize {
        let fresh = self.comparison.exits.iter().map(|&exit| (self.context.tick, exit));
        let mut room = HEADER_LEN;
        for (tick, exit) in self.holdings.exits.iter().copied().chain(fresh) {
            let is_blocked = self.holdings.blocked_from.is_some_and(|from| tick >= from);
            if is_blocked || room + varint::len(exit.0) > self.context.budget {
                break;
            }
            room += varint::len(exit.0);
        }
        if room == HEADER_LEN { 0 } else { room }
    }

    /// Puts the updates of the plain holdings in `selected`, and says how many they are.
    #[inline(always)]
    fn select_updates(&mut self, wide: Option<Wide>) -> usize {
        let Comparison { masks, candidates, selected, .. } = &mut *self.comparison;
        masks
            .select(
                wide,
                &candidates.updates,
                |index, word| word.held & candidates.updated[index],
                selected,
            )
            .len()
    }

    #[inline(always)]
    fn fits(&self, updates: usize) -> bool {
        let (logged, Comparison { items, selected, .. }) =
            (&self.context.store.updates, &*self.comparison);
        let taken = self.exit_room
            + 2 * HEADER_LEN
            + items.iter().map(|item| item.len as usize).sum::<usize>();
        let updates = &bytemuck::cast_slice(selected)[..updates];
        self.context.budget.checked_sub(taken).is_some_and(|room| {
            updates.len() * logged.longest() <= room
                || logged.prefix_within(updates, room).0 == updates.len()
        })
    }

    /// An entity whose exit has not been sent cannot enter again yet. Says how many there are.
    fn hold_back_returns(&mut self) -> u64 {
        let Comparison { items, leaving, .. } = &mut *self.comparison;
        leaving.clear();
        leaving.extend(self.holdings.exits.iter().map(|(_, exit)| exit.net_id()));
        leaving.sort_unstable();
        let (records, len) = (&self.context.store.records, items.len());
        items.retain(|item| leaving.binary_search(&records[item.slot as usize].net_id).is_err());
        (len - items.len()) as u64
    }

    /// Makes the holdings what the client has once it gets the items that are sent.
    #[inline(always)]
    fn commit(&mut self) {
        let Comparison { items, plain, tracked, vacated, .. } = &mut *self.comparison;
        for &Item { slot, has, should, from, is_plain, is_sent, .. } in &*items {
            match (is_sent, is_plain) {
                (true, true) => plain.push(slot),
                (true, false) => tracked.push(Tracked::new(slot, should, self.context.tick + 1)),
                (false, _) => tracked.push(Tracked::new(slot, has, from)),
            }
        }
        let holdings = &mut *self.holdings;
        holdings.replace_plain(vacated, plain);
        if !(tracked.is_empty() && holdings.tracked.is_empty()) {
            holdings.tracked.clone_from(tracked);
        }
        holdings.is_owed = false;
    }

    /// Gives the exits that no event waits before. `oldest_waiting` is the tick of the oldest that
    /// this frame leaves waiting.
    #[inline(always)]
    pub(crate) fn close(&mut self, oldest_waiting: Option<u64>) -> Closing<'_> {
        let Comparison { exits, blocks: [out, _], counters, .. } = &mut *self.comparison;
        let (tick, queue) = (self.context.tick, &mut self.holdings.exits);
        out.clear();
        let mut try_write = |decided: u64, exit: u64| {
            let is_due = oldest_waiting.is_none_or(|oldest| decided < oldest);
            let is_written = is_due && HEADER_LEN + out.len() + varint::len(exit) <= self.exit_room;
            if is_written {
                varint::write(out, exit);
                self.sent.exits += 1;
            }
            is_written
        };
        while queue.pop_front_if(|(decided, exit)| try_write(*decided, exit.0)).is_some() {}
        for &exit in &*exits {
            if !(queue.is_empty() && try_write(tick, exit.0)) {
                queue.push_back((tick, exit));
            }
        }
        self.holdings.blocked_from = oldest_waiting;
        self.holdings.sent.add(&self.sent);
        counters.sent.add(&self.sent);
        Closing { exited: out, is_view_complete: self.is_view_complete }
    }

    #[inline(always)]
    pub(crate) fn end(self) {
        if !self.is_open {
            let has_interest = self.has_interest();
            self.holdings.skip(self.context.store, self.context.tick, has_interest);
        }
    }
}
