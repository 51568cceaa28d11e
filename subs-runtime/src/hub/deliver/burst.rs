//! A tick's events that a link makes into frames by itself, as fast as it can send them.
//!
//! They stay in the log's one copy, however many sessions they are for.

use std::sync::Arc;

use crate::codec::varint;
use crate::hub::log::TickEvents;
use crate::shared::QueuedFrames;
use crate::util::growth;
use crate::wire::block::{self, HEADER_LEN};
use crate::wire::message::{self, NUMBERED_LEN, TICK};

pub(super) struct Burst {
    pub logged: Arc<TickEvents>,
    pub events: std::vec::IntoIter<u32>,
    /// The tick of its frames, and how much older the events are.
    pub tick: u64,
    pub age: u64,
    pub max_frame_bytes: usize,
}

impl Burst {
    /// How many of `events` the next frame has, and its length.
    fn cut(&self, events: &[u32]) -> (usize, usize) {
        let opening = NUMBERED_LEN + HEADER_LEN + varint::len(self.age);
        let (count, bytes) = self.logged.prefix_within(events, self.max_frame_bytes - opening);
        (count, opening + bytes)
    }

    /// The length of each frame.
    pub(super) fn frame_lens(&self) -> impl Iterator<Item = usize> {
        let mut events = self.events.as_slice();
        std::iter::from_fn(move || {
            let (count, len) = self.cut(events);
            events = &events[count..];
            (count > 0).then_some(len)
        })
    }
}

impl QueuedFrames for Burst {
    fn write_next(&mut self, out: &mut Vec<u8>) -> bool {
        let (count, len) = self.cut(self.events.as_slice());
        growth::reserve(out, len);
        out.extend_from_slice(&message::numbered(TICK, self.tick as u32));
        out.extend_from_slice(&block::header(block::EVENTS, len - NUMBERED_LEN - HEADER_LEN));
        varint::write(out, self.age);
        for event in self.events.by_ref().take(count) {
            out.extend_from_slice(self.logged.bytes_of(event));
        }
        self.events.len() > 0
    }

    #[cfg(feature = "tcp")]
    fn events(&self) -> u64 {
        self.events.len() as u64
    }
}
