//! Gives sessions their turns when the set has states.

use super::context::TickContext;
use super::dispatch::{Dispatcher, RowPlan, visit};
use super::fast_frames::FastFrames;
use super::noted::NotedEvents;
use super::sessions::Visit;
use crate::hub::replicate::{Comparison, Holdings, RawState, Replication, StateTurn, Turns};
use crate::hub::world::Sight;
use crate::util::simd::{Wide, prefetch, prefetch_all};
use crate::util::{ROW_LEN, bit};

/// Sessions come in the order of their places, which is none that the processor could guess. So
/// each is brought into the cache in steps, this many turns ahead.
const FETCH_AHEAD: [usize; 3] = [3, 2, 1];
/// How much of what it holds, in cache lines. The processor finds the rest by itself.
const LINES_AHEAD: usize = 40;

/// What every turn reads.
pub(super) struct StateStage<'a> {
    pub context: &'a TickContext<'a>,
    pub replication: &'a Replication<'a>,
    pub plans: &'a [RowPlan],
    pub noted: &'a NotedEvents,
}

impl StateStage<'_> {
    pub(super) fn dispatch(
        &self,
        dispatcher: &mut Dispatcher,
        comparison: &mut Comparison,
        slots: &mut dyn Visit,
        mut turns: Turns<'_, '_>,
    ) {
        self.context.lanes.run_widest(
            #[inline(always)]
            |wide| {
                let fast = FastFrames::new(self.context);
                let mut groups = turns.groups();
                // Each group's cells are fetched during the turns of the one before.
                let mut places = 0..0;
                loop {
                    let next = groups.next();
                    if let Some((scope, _)) = next {
                        comparison.prepare(wide, self.replication, scope);
                    }
                    for place in places {
                        self.fetch(wide, &mut turns, place);
                        let session = (turns.slot(place), turns.holdings(place));
                        self.give_turn(wide, &fast, session, dispatcher, comparison, slots);
                    }
                    let Some(next) = next else { return };
                    comparison.gather(wide, self.replication);
                    places = next.1;
                }
            },
        );
    }

    #[inline(always)]
    fn give_turn(
        &self,
        wide: Option<Wide>,
        fast: &FastFrames<'_>,
        (slot, holdings): (usize, &mut Holdings),
        Dispatcher { merge_space, scratch }: &mut Dispatcher,
        comparison: &mut Comparison,
        slots: &mut dyn Visit,
    ) {
        let &Self { context, replication, plans, noted } = self;
        let view = &context.views[slot];
        let Some(session) = view.session(slot) else { return };
        let seen =
            if view.sight == Sight::World { context.routes.visible() } else { noted.of(slot) };
        let heard = context.routes.heard(slot, seen, merge_space);
        let (plan, raw) = (&plans[slot / ROW_LEN], context.raw_states.of(slot));

        // It is known to have news, and that it cannot take them.
        if holdings.is_owed() && plan.ready & bit(slot) == 0 && !matches!(raw, RawState::Written(_))
        {
            holdings.skip(replication.store, context.tick, view.sight != Sight::None);
            return visit(context, slots, slot, heard, RawState::Skipped, None, scratch);
        }
        let mut turn = StateTurn::start(wide, replication, session, comparison, holdings);
        let is_sent = plan.fast & bit(slot) != 0
            && match &mut turn {
                Some(turn) => fast.try_send_with(wide, slot, heard, turn, scratch),
                None => fast.try_send(wide, slot, heard, scratch),
            };
        if !is_sent {
            visit(context, slots, slot, heard, raw, turn.as_mut(), scratch);
        }
        if let Some(turn) = turn {
            turn.end();
        }
    }

    #[inline(always)]
    fn fetch(&self, wide: Option<Wide>, turns: &mut Turns<'_, '_>, place: usize) {
        let places @ [far, _, next] = FETCH_AHEAD.map(|ahead| (place + ahead).min(turns.len() - 1));
        let slots = places.map(|place| turns.slot(place));
        self.replication.store.fetch_owned(wide, slots);
        prefetch(wide, &self.context.views[slots[0]]);
        self.noted.fetch(wide, slots[0]);
        prefetch_all::<Holdings>(wide, turns.holdings(far));
        let next = turns.holdings(next);
        for line in next.plain().chunks(64 / size_of::<u32>()).take(LINES_AHEAD) {
            prefetch(wide, &line[0]);
        }
        next.fetch_tracked(wide);
    }
}
