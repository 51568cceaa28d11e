//! What a session that can reattach keeps: its frames, until they are acknowledged.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::shared::{Port, ReturnEntry};
use crate::wire::replay::Replay;

/// A buffer is cut down once it has been mostly empty before this many `ACK`s: about ten seconds'.
const SHRINK_AFTER_ACKS: u8 = 50;

pub(super) struct Kept {
    pub entry: Arc<ReturnEntry>,
    pub frames: Replay,
    /// Whether the client has yet to show that it has the newest secret.
    pub is_secret_new: bool,
    roomy_acks: u8,
}

fn is_hub_full<Auth>(port: &Port<Auth>) -> bool {
    port.hub.replay_bytes.load(Relaxed) > port.hub.config.max_total_replay_bytes
}

impl Kept {
    pub(super) fn new(entry: Arc<ReturnEntry>) -> Self {
        Self { entry, frames: Replay::default(), is_secret_new: false, roomy_acks: 0 }
    }

    /// Whether the session must wait for an `ACK` before its next frame.
    pub(super) fn is_full<Auth>(&self, port: &Port<Auth>) -> bool {
        let len = self.frames.len();
        len >= port.hub.config.max_replay_bytes || len > 0 && is_hub_full(port)
    }

    pub(super) fn push<Auth>(&mut self, port: &Port<Auth>, frame: &[u8]) {
        self.frames.push(frame);
        port.hub.set_replay_bytes(&port.shared, self.frames.capacity());
    }

    pub(super) fn acknowledge<Auth>(&mut self, port: &Port<Auth>, frames: u32) {
        let is_roomy = self.frames.capacity() > (4 * self.frames.len()).max(1 << 10);
        self.roomy_acks = if is_roomy { self.roomy_acks + 1 } else { 0 };
        self.frames.acknowledge(frames);
        if self.roomy_acks == SHRINK_AFTER_ACKS || is_hub_full(port) {
            self.shrink(port);
        }
    }

    pub(super) fn shrink<Auth>(&mut self, port: &Port<Auth>) {
        self.frames.shrink();
        self.roomy_acks = 0;
        port.hub.set_replay_bytes(&port.shared, self.frames.capacity());
    }
}
