//! Only the copying: events come encoded, recipients come given, and the length is a constant.
//! The frames lie end to end in one buffer.

use super::{Plain, Recipients};
use crate::workload::events::BlastBytes;

pub struct Floor<'w> {
    recipients: &'w Recipients,
    tick: usize,
    frames: Vec<BlastBytes>,
}

impl<'w> Floor<'w> {
    pub fn new(recipients: &'w Recipients) -> Self {
        Self { recipients, tick: 0, frames: Vec::new() }
    }
}

impl Plain for Floor<'_> {
    fn sessions(&self) -> usize {
        self.recipients.sessions
    }

    fn play(&mut self, mut send: impl FnMut(usize, &[u8])) {
        let scene = self.recipients.scene(self.tick);
        self.tick += 1;
        let events: &[BlastBytes] = &scene.events;
        self.frames.clear();
        for (session, heard) in scene.by_session.iter().enumerate() {
            let start = self.frames.len();
            self.frames.extend(heard.iter().map(|&event| events[event as usize]));
            send(session, self.frames[start..].as_flattened());
        }
    }
}
