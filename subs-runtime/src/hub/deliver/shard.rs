//! Gives each session in a range of slots its one turn in a tick.

use super::context::TickContext;
use super::dispatch::Dispatcher;
use super::dispatch_state::StateDispatcher;
use super::scratch::Scratch;
use super::sessions::{Session, Slots};
use crate::hub::replicate::Holdings;
use crate::hub::route::Nearby;
use crate::stats::{Metrics, Traffic};

/// Routes and delivers for one range of slots. Shards share nothing that they write, so a
/// parallel tick is the same code on several of them.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Shard {
    nearby: Nearby,
    dispatcher: Dispatcher,
    /// Made for a set that has states.
    with_state: Option<Box<StateDispatcher>>,
}

impl Shard {
    pub(crate) fn run(
        &mut self,
        context: &TickContext<'_>,
        mut slots: Slots<'_>,
        holdings: &mut [Holdings],
    ) {
        let Self { nearby, dispatcher, with_state } = self;
        dispatcher.start(context, &slots);
        if let Some(replication) = &context.replication {
            let with_state = with_state.get_or_insert_default();
            with_state.note_events(context, slots.views, nearby);
            with_state.dispatch(context, replication, dispatcher, &mut slots, holdings);
        } else {
            nearby.search(slots.views, context.routes, context.lanes, &mut |matches| {
                dispatcher.dispatch(context, &mut slots, matches.iter());
            });
            dispatcher.dispatch_rest(context, &mut slots);
        }

        let Scratch { arena, counters, unfinished, .. } = &mut dispatcher.scratch;
        counters.add(&arena.publish(context.tick, slots.rows, slots.sent).traffic());
        for index in unfinished.drain(..) {
            if let Some(Session { outbox, .. }) = &mut slots.sessions[index] {
                outbox.finish(context, counters);
            }
        }
        counters.settle(context.events);
    }

    /// Takes back the frames of the last `run`. Every shard must have before any runs again.
    pub(crate) fn reclaim(&mut self) {
        self.dispatcher.scratch.arena.reclaim();
    }

    /// Adds what the last `run` counted to the totals.
    pub(crate) fn report(
        &mut self,
        context: &TickContext<'_>,
        traffic: &mut Traffic,
        metrics: &mut Metrics,
    ) {
        self.dispatcher.scratch.counters.report(traffic, &mut metrics.events);
        if let Some((with_state, replication)) = self.with_state.as_mut().zip(context.replication) {
            with_state.comparison.report(replication.store, traffic, &mut metrics.events);
        }
    }
}
