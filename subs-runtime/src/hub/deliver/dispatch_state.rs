//! Gives sessions their turns when the set has states.
//!
//! Events and entities each have a grid, and each grid its own order of sessions. So what each
//! session sees of the events is noted first, and the frames are written in the entities' order.

use super::context::TickContext;
use super::dispatch::{Dispatcher, visit};
use super::fast_frames::FastFrames;
use super::sessions::Slots;
use crate::hub::replicate::{Comparison, Holdings, RawState, Replication, StateTurn, ViewerGroups};
use crate::hub::route::Nearby;
use crate::hub::world::{Sight, View};
use crate::util::simd::{Wide, prefetch, prefetch_all};
use crate::util::{ROW_LEN, bit};

/// Sessions come in the order of their places, which is none that the processor could guess. So
/// each is brought into the cache in steps, this many turns ahead.
const FETCH_AHEAD: [usize; 3] = [3, 2, 1];
/// How much of what it holds, in cache lines. The processor finds the rest by itself.
const LINES_AHEAD: usize = 40;

#[derive(Default)]
pub(super) struct StateDispatcher {
    pub comparison: Comparison,
    groups: ViewerGroups,
    /// The events that each session sees, and by its position where they lie. Empty if none does.
    seen: Vec<u32>,
    extents: Vec<std::ops::Range<usize>>,
}

impl StateDispatcher {
    pub(super) fn note_events(
        &mut self,
        context: &TickContext<'_>,
        views: &[View],
        nearby: &mut Nearby,
    ) {
        self.seen.clear();
        self.extents.clear();
        nearby.search(views, context.routes, context.lanes, &mut |matches| {
            self.extents.resize(views.len(), 0..0);
            for (index, events) in matches.iter() {
                self.extents[index] = self.seen.len()..self.seen.len() + events.len();
                self.seen.extend_from_slice(events);
            }
        });
    }

    pub(super) fn dispatch(
        &mut self,
        context: &TickContext<'_>,
        replication: &Replication<'_>,
        Dispatcher { rows, merge_space, scratch }: &mut Dispatcher,
        slots: &mut Slots<'_>,
        holdings: &mut [Holdings],
    ) {
        let Self { comparison, groups, seen, extents } = self;
        comparison.start_tick(replication.store, context.descriptors.len());
        let (fast, first, views) = (FastFrames::new(context), slots.first, slots.views);
        context.lanes.run(
            #[inline(always)]
            |wide| groups.arrange(wide, replication, first..first + views.len()),
        );
        let order = groups.order();
        context.lanes.run(
            #[inline(always)]
            |wide| {
                let mut groups = groups.iter().peekable();
                let mut is_started = false;
                loop {
                    let places = if std::mem::replace(&mut is_started, true) {
                        let Some((_, places)) = groups.next() else { return };
                        comparison.gather(wide, replication);
                        places
                    } else {
                        0..0
                    };
                    if let Some((scope, _)) = groups.peek() {
                        comparison.prepare(wide, replication, scope);
                    }
                    for place in places {
                        let ahead = FETCH_AHEAD
                            .map(|turns| order[(place + turns).min(order.len() - 1)] as usize);
                        replication.store.fetch_owned(wide, ahead.map(|index| first + index));
                        scratch.arena.fetch(wide, ahead[0]);
                        prefetch(wide, &views[ahead[0]]);
                        if let Some(extent) = extents.get(ahead[0]) {
                            prefetch(wide, extent);
                        }
                        fetch(wide, &holdings[ahead[0]], &holdings[ahead[2]]);
                        let index = order[place] as usize;
                        let slot = slots.first + index;
                        let Some(session) = views[index].session(slot) else { continue };
                        let seen = match views[index].sight {
                            Sight::World => context.routes.visible(),
                            _ => extents.get(index).map_or(&[][..], |at| &seen[at.clone()]),
                        };
                        let heard = context.routes.heard(slot, seen, merge_space);
                        let (row, holdings) = (&rows[index / ROW_LEN], &mut holdings[index]);
                        let (raw, is_fast) =
                            (context.raw_states.of(slot), row.fast & bit(index) != 0);

                        // It is known to have news, and that it cannot take them.
                        if holdings.is_owed()
                            && row.ready & bit(index) == 0
                            && !matches!(raw, RawState::Written(_))
                        {
                            let has_interest = views[index].sight != Sight::None;
                            holdings.skip(replication.store, context.tick, has_interest);
                            visit(
                                context,
                                slots.visited(index),
                                heard,
                                RawState::Skipped,
                                None,
                                scratch,
                            );
                            continue;
                        }
                        let mut turn =
                            StateTurn::start(wide, replication, session, comparison, holdings);
                        let is_sent = is_fast
                            && match &mut turn {
                                Some(turn) => fast.try_send_with(wide, index, heard, turn, scratch),
                                None => fast.try_send(wide, index, heard, scratch),
                            };
                        if !is_sent {
                            visit(
                                context,
                                slots.visited(index),
                                heard,
                                raw,
                                turn.as_mut(),
                                scratch,
                            );
                        }
                        if let Some(turn) = turn {
                            turn.end();
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn fetch(wide: Option<Wide>, far: &Holdings, next: &Holdings) {
    prefetch_all(wide, far);
    for line in next.plain().chunks(64 / size_of::<u32>()).take(LINES_AHEAD) {
        prefetch(wide, &line[0]);
    }
    next.fetch_tracked(wide);
}
