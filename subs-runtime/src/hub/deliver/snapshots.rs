//! Unreliable events: chosen under their budget, then put in datagrams or in the frame.

use std::sync::atomic::Ordering::Relaxed;

use super::context::TickContext;
use super::frame::FrameWriter;
use super::shard_counters::ShardCounters;
use crate::shared::{Datagrams, SessionShared};
use crate::stats::Traffic;
use crate::wire::block::{self, HEADER_LEN};
use crate::wire::message::{self, DATAGRAM, NUMBERED_LEN};

const DATAGRAM_OVERHEAD: usize = NUMBERED_LEN + HEADER_LEN;

/// A client refuses anything larger than a frame, datagrams included.
fn datagram_cap(context: &TickContext<'_>) -> usize {
    context.config.max_datagram_bytes.min(context.config.max_frame_bytes)
}

/// Packs `events`, each of which fits a datagram by itself, and says how many bytes that took.
fn pack(context: &TickContext<'_>, mut events: &[u32], datagrams: &mut Datagrams) -> usize {
    let mut total = 0;
    while !events.is_empty() {
        let room = datagram_cap(context) - DATAGRAM_OVERHEAD;
        let (count, len) = context.events.prefix_within(events, room);
        datagrams.push(|bytes| {
            bytes.extend_from_slice(&message::numbered(DATAGRAM, context.tick as u32));
            bytes.extend_from_slice(&block::header(block::SNAPSHOTS, len));
            for &event in &events[..count] {
                bytes.extend_from_slice(context.events.bytes_of(event));
            }
        });
        total += DATAGRAM_OVERHEAD + len;
        events = &events[count..];
    }
    total
}

/// The snapshots that one session gets in this tick.
#[derive(Default)]
pub(super) struct Selection {
    for_datagrams: Vec<u32>,
    for_frame: Vec<u32>,
    frame_bytes: usize,
}

impl Selection {
    /// Chooses among `events`, and sends at once those that go as datagrams.
    ///
    /// When the budget cuts some, `rotation` moves on, so that the next tick cuts others.
    pub(super) fn choose(
        &mut self,
        context: &TickContext<'_>,
        events: &[u32],
        rotation: &mut usize,
        shared: &SessionShared,
        traffic: &mut Traffic,
        counters: &mut ShardCounters,
    ) {
        let logged = context.events;
        let start = *rotation % events.len();
        let rotated = || events[start..].iter().chain(&events[..start]);
        let (count, _) = logged.prefix_within(rotated(), context.config.max_snapshot_bytes);
        if count < events.len() {
            *rotation = start + count;
            counters
                .count(traffic, |traffic| traffic.snapshots_cut += (events.len() - count) as u64);
            rotated().skip(count).for_each(|&event| counters.count_lost(logged.kind_of(event)));
        }

        // What wrapped around comes first again, so that the chosen keep the order of emission.
        let wrapped = (start + count).saturating_sub(events.len());
        self.for_datagrams.clear();
        let (mut datagram_bytes, has_datagrams) = (0, shared.has_datagrams.load(Relaxed));
        for &event in events[..wrapped].iter().chain(&events[start..start + count - wrapped]) {
            let len = logged.len_of(event);
            if has_datagrams && len + DATAGRAM_OVERHEAD <= datagram_cap(context) {
                self.for_datagrams.push(event);
                datagram_bytes += len;
            } else {
                self.for_frame.push(event);
                self.frame_bytes += len;
            }
        }
        if !self.for_datagrams.is_empty() {
            counters.count_fresh(logged, &self.for_datagrams, datagram_bytes);
            shared.publish_datagrams(context.tick, |datagrams| {
                let bytes = pack(context, &self.for_datagrams, datagrams);
                counters.count(traffic, |traffic| {
                    traffic.snapshots_delivered += self.for_datagrams.len() as u64;
                    traffic.bytes += bytes as u64;
                });
            });
        }
    }

    /// The room that the frame must keep for its snapshots; 0 if it has none.
    #[inline]
    pub(super) fn block_len(&self) -> usize {
        if self.for_frame.is_empty() { 0 } else { HEADER_LEN + self.frame_bytes }
    }

    pub(super) fn write(
        &mut self,
        context: &TickContext<'_>,
        frame: &mut FrameWriter,
        traffic: &mut Traffic,
        counters: &mut ShardCounters,
    ) {
        frame.push_block(block::SNAPSHOTS, |frame| {
            frame.copy(context.lanes, context.events, &self.for_frame, self.frame_bytes);
        });
        counters.count_fresh(context.events, &self.for_frame, self.frame_bytes);
        counters
            .count(traffic, |traffic| traffic.snapshots_delivered += self.for_frame.len() as u64);
        self.for_frame.clear();
        self.frame_bytes = 0;
    }

    /// Gives up those that needed the frame of a skipped session.
    pub(super) fn cut(
        &mut self,
        context: &TickContext<'_>,
        traffic: &mut Traffic,
        counters: &mut ShardCounters,
    ) {
        counters.count(traffic, |traffic| traffic.snapshots_cut += self.for_frame.len() as u64);
        self.for_frame
            .drain(..)
            .for_each(|event| counters.count_lost(context.events.kind_of(event)));
        self.frame_bytes = 0;
    }
}
