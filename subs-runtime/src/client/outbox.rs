//! Commands that wait for the link.

use std::collections::VecDeque;

use bytes::{Buf, BytesMut};

use crate::codec::{EncodeError, EntityId, Hole, varint};
use crate::schema::{self, NetEvent, Translation};
use crate::wire::message::COMMANDS;
use crate::wire::{Closed, fill_holes};

/// Why a command was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// A field holds a value that its codec cannot carry.
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// The server is older, and has no such command.
    #[error("the server has no command `{name}`")]
    #[non_exhaustive]
    Unknown {
        /// The command's wire name.
        name: &'static str,
    },
    /// The link is behind; see
    /// [`ClientBuilder::max_outbox_bytes`](super::ClientBuilder::max_outbox_bytes).
    #[error("too many commands are waiting for the link")]
    Full,
    /// A [`ClientCore`](super::ClientCore) has not had its `WELCOME`.
    #[error("the server has not welcomed this client yet")]
    NotWelcomed,
    /// The connection has ended.
    #[error(transparent)]
    Closed(Closed),
}

#[derive(Default)]
pub(super) struct Outbox {
    bytes: BytesMut,
    lens: VecDeque<usize>,
    // Room to encode one command.
    fields: Vec<u8>,
    holes: Vec<Hole>,
    finished: Vec<u8>,
}

impl Outbox {
    pub(super) fn push<C: NetEvent>(
        &mut self,
        index: usize,
        command: &C,
        translation: &Translation,
        net_id: impl Fn(EntityId) -> u64,
        max_bytes: usize,
    ) -> Result<(), SendError> {
        let tag = translation
            .command_tag(index)
            .ok_or(SendError::Unknown { name: C::DESCRIPTOR.name })?;
        self.fields.clear();
        self.holes.clear();
        self.finished.clear();
        schema::encode(command, &mut self.fields, &mut self.holes)?;
        varint::write(&mut self.finished, tag.into());
        let start = self.finished.len();
        fill_holes(&self.fields, 0..self.fields.len(), &self.holes, net_id, &mut self.finished);
        translation.trim_command(index, &mut self.finished, start);
        if !self.is_empty() && self.bytes.len() + self.finished.len() > max_bytes {
            return Err(SendError::Full);
        }
        self.bytes.extend_from_slice(&self.finished);
        self.lens.push_back(self.finished.len());
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lens.is_empty()
    }

    /// Writes a `COMMANDS` message with the first command, and as many more as fit `max_len`.
    pub(super) fn write_message(&mut self, max_len: usize, out: &mut Vec<u8>) {
        let mut len = 0;
        while let Some(next) = self.lens.pop_front_if(|next| len == 0 || len + *next < max_len) {
            len += next;
        }
        out.push(COMMANDS);
        out.extend_from_slice(&self.bytes[..len]);
        self.bytes.advance(len);
    }
}
