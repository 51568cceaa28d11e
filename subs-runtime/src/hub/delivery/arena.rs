//! Where a shard's frames lie until their links take them.
//!
//! Writing frames end to end is several times quicker than writing each to its session's own
//! buffer, once those no longer fit the cache. A link copies its frame out, on its own thread.

use std::sync::Arc;
use std::task::Waker;

use super::frame::FrameWriter;
use super::tally::Tally;
use crate::hub::growth;
use crate::hub::seam::{Extent, SEATS, Shelf, seats};
use crate::hub::sessions::Session;

/// What a shard knows of one shelf in this tick.
#[derive(Clone, Copy, Default)]
struct Row {
    /// The seats that can take a frame, as read when the first of them needed to know.
    ready: Option<u64>,
    framed: u64,
}

/// One session's frame. Its books are kept at the end, when sessions come in the order of memory.
#[derive(Clone, Copy, Default)]
struct Framed {
    extent: Extent,
    /// How many of this tick's ordered events it has.
    events: usize,
}

#[derive(Default)]
pub(super) struct Arena {
    /// Has the buffer during a tick, as `shared` does between ticks.
    pub writer: FrameWriter,
    shared: Arc<Vec<u8>>,
    rows: Vec<Row>,
    frames: Vec<Framed>,
    /// The shelves that hold `shared`.
    borrowers: Vec<Arc<Shelf>>,
    wakers: Vec<Waker>,
}

impl Arena {
    /// Takes the buffer back from the shelves.
    pub(super) fn reclaim(&mut self) {
        self.borrowers.drain(..).for_each(|shelf| shelf.free_arena());
    }

    pub(super) fn start_tick(&mut self, sessions: usize) {
        self.swap_buffer();
        self.rows.clear();
        self.rows.resize(sessions.div_ceil(SEATS), Row::default());
        growth::at_least(&mut self.frames, sessions);
    }

    /// Whether the link of the session at `index` can take a frame.
    #[inline]
    pub(super) fn is_ready(&mut self, index: usize, sessions: &[Option<Session>]) -> bool {
        let row = &mut self.rows[index / SEATS];
        if row.ready.is_none() {
            row.ready =
                sessions[index].as_ref().map(|session| session.outbox.mailbox.shelf.ready());
        }
        row.ready.is_some_and(|ready| ready >> (index % SEATS) & 1 == 1)
    }

    /// Says that the writer's latest frame, with so many of this tick's `events`, is for the
    /// session at `index`.
    #[inline]
    pub(super) fn end_frame(&mut self, index: usize, events: usize) {
        self.rows[index / SEATS].framed |= 1 << (index % SEATS);
        self.frames[index] =
            Framed { extent: Extent::new(self.writer.start, self.writer.len()), events };
    }

    /// Hands the tick's frames to their links, and wakes only those.
    pub(super) fn publish(
        &mut self,
        tick: u64,
        sessions: &mut [Option<Session>],
        tally: &mut Tally,
    ) {
        self.swap_buffer();
        let shelves =
            self.rows.iter().zip(sessions.chunks_mut(SEATS).zip(self.frames.chunks(SEATS)));
        for (&Row { framed, .. }, (sessions, frames)) in shelves {
            for seat in seats(framed) {
                if let Some(session) = &mut sessions[seat] {
                    session.outbox.book_frame(
                        tick,
                        frames[seat].events,
                        frames[seat].extent.len(),
                        tally,
                    );
                }
            }
            if let Some(Some(session)) = seats(framed).next().map(|seat| &sessions[seat]) {
                let shelf = &session.outbox.mailbox.shelf;
                shelf.publish(&self.shared, framed, |seat| frames[seat].extent, &mut self.wakers);
                self.borrowers.push(Arc::clone(shelf));
                self.wakers.drain(..).for_each(Waker::wake);
            }
        }
    }

    fn swap_buffer(&mut self) {
        std::mem::swap(Arc::make_mut(&mut self.shared), &mut self.writer.buffer);
        (self.writer.start, self.writer.end) = (0, 0);
    }
}
