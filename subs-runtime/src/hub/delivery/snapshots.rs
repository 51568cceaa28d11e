//! Unreliable events: chosen under their budget, then put in datagrams or in the frame.

use super::Round;
use super::frame::FrameWriter;
use super::tally::Tally;
use crate::hub::seam::Mailbox;
use crate::hub::stats::Traffic;
use crate::wire::block::{self, HEADER_LEN};
use crate::wire::message::{self, DATAGRAM, NUMBERED_LEN};

const DATAGRAM_OVERHEAD: usize = NUMBERED_LEN + HEADER_LEN;

/// A client refuses anything larger than a frame, datagrams included.
fn datagram_cap(round: &Round<'_>) -> usize {
    round.config.max_datagram_bytes.min(round.config.max_frame_bytes)
}

/// One tick's datagrams for one session, end to end.
#[derive(Default)]
pub(crate) struct Datagrams {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Datagrams {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.bytes[start..end])
    }

    /// Packs `events`, each of which fits a datagram by itself.
    fn pack(&mut self, round: &Round<'_>, mut events: &[u32]) {
        while !events.is_empty() {
            let room = datagram_cap(round) - DATAGRAM_OVERHEAD;
            let (count, len) = round.page.prefix_within(events, room);
            self.bytes.extend_from_slice(&message::numbered(DATAGRAM, round.tick as u32));
            self.bytes.extend_from_slice(&block::header(block::SNAPSHOTS, len));
            for &event in &events[..count] {
                self.bytes.extend_from_slice(round.page.bytes_of(event));
            }
            self.ends.push(self.bytes.len());
            events = &events[count..];
        }
    }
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
        round: &Round<'_>,
        events: &[u32],
        rotation: &mut usize,
        mailbox: &Mailbox,
        traffic: &mut Traffic,
        tally: &mut Tally,
    ) {
        let page = round.page;
        let start = *rotation % events.len();
        let rotated = || events[start..].iter().chain(&events[..start]);
        let (count, _) = page.prefix_within(rotated(), round.config.max_snapshot_bytes);
        if count < events.len() {
            *rotation = start + count;
            tally.count(traffic, |traffic| traffic.snapshots_cut += (events.len() - count) as u64);
            rotated().skip(count).for_each(|&event| tally.count_lost(page.kind_of(event)));
        }

        // What wrapped around comes first again, so that the chosen keep the order of emission.
        let wrapped = (start + count).saturating_sub(events.len());
        self.for_datagrams.clear();
        let mut datagram_bytes = 0;
        for &event in events[..wrapped].iter().chain(&events[start..start + count - wrapped]) {
            let len = page.len_of(event);
            if mailbox.has_datagrams && len + DATAGRAM_OVERHEAD <= datagram_cap(round) {
                self.for_datagrams.push(event);
                datagram_bytes += len;
            } else {
                self.for_frame.push(event);
                self.frame_bytes += len;
            }
        }
        if !self.for_datagrams.is_empty() {
            tally.count_fresh(page, &self.for_datagrams, datagram_bytes);
            mailbox.publish_datagrams(|datagrams| {
                datagrams.pack(round, &self.for_datagrams);
                tally.count(traffic, |traffic| {
                    traffic.snapshots_delivered += self.for_datagrams.len() as u64;
                    traffic.bytes += datagrams.bytes.len() as u64;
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
        round: &Round<'_>,
        frame: &mut FrameWriter,
        traffic: &mut Traffic,
        tally: &mut Tally,
    ) {
        frame.push_block(block::SNAPSHOTS, |frame| {
            frame.copy(round.lanes, round.page, &self.for_frame, self.frame_bytes);
        });
        tally.count_fresh(round.page, &self.for_frame, self.frame_bytes);
        tally.count(traffic, |traffic| traffic.snapshots_delivered += self.for_frame.len() as u64);
        self.for_frame.clear();
        self.frame_bytes = 0;
    }

    /// Gives up those that needed the frame of a skipped session.
    pub(super) fn cut(&mut self, round: &Round<'_>, traffic: &mut Traffic, tally: &mut Tally) {
        tally.count(traffic, |traffic| traffic.snapshots_cut += self.for_frame.len() as u64);
        self.for_frame.drain(..).for_each(|event| tally.count_lost(round.page.kind_of(event)));
        self.frame_bytes = 0;
    }
}
