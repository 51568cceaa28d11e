//! A closing session's last frames, which its link sends with no further tick.

use std::collections::VecDeque;

use super::frame::Frame;
use crate::wire::message;

#[derive(Default)]
pub(crate) struct FinalFrames {
    tick: u64,
    /// Each with the number of events that it carries or reports lost.
    frames: VecDeque<(Frame, u64)>,
}

impl FinalFrames {
    pub(crate) fn new(tick: u64) -> Self {
        Self { tick, frames: VecDeque::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.frames.len()
    }

    pub(crate) fn push(&mut self, frame: Frame, events: u64) {
        self.frames.push_back((frame, events));
    }

    pub(crate) fn next_frame(&mut self) -> Option<Frame> {
        self.frames.pop_front().map(|(frame, _)| frame)
    }

    /// Gives up the frames that are left, for a small one that reports their events lost.
    #[cfg_attr(not(feature = "tcp"), expect(dead_code))]
    pub(crate) fn cut_short(&mut self) -> Option<Frame> {
        let lost: u64 = self.frames.drain(..).map(|(_, events)| events).sum();
        (lost > 0).then(|| Frame(message::losses(self.tick, lost)))
    }
}
