//! The messages that carry commands, and those that answer them.

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::Malformed;
use crate::codec::varint;

pub(crate) const COMMANDS: u8 = 5;
pub(crate) const TIMED_COMMANDS: u8 = 15;
pub(crate) const LATEST_COMMAND: u8 = 16;
pub(crate) const COMMAND_ACK: u8 = 17;

/// How many requests a session may have open.
pub(crate) const MAX_OPEN_REQUESTS: usize = 64;
pub(crate) const MAX_REQUEST_ID_LEN: usize = varint::len(u32::MAX as u64);
/// A session that can reattach gets a `COMMAND_ACK` after this many bytes of command messages.
pub(crate) const COMMAND_ACK_BYTES: usize = 4 << 10;

/// What a message says before its commands.
#[derive(Clone, Copy, Default)]
pub(crate) struct Header {
    /// The newest tick that the client had, counted from 1 at the tick in `WELCOME`; 0 for none.
    pub seen: u64,
    /// That of a `LATEST_COMMAND`.
    pub sequence: Option<u64>,
}

impl Header {
    /// Splits a message of one of the three kinds.
    pub(crate) fn read(kind: u8, mut body: &[u8]) -> Result<(Self, &[u8]), Malformed> {
        let mut number =
            || varint::read(&mut body).map_err(|_| Malformed::Invalid("the header of commands"));
        let sequence = (kind == LATEST_COMMAND).then(&mut number).transpose()?;
        let seen = if kind == COMMANDS { 0 } else { number()? };
        Ok((Self { seen, sequence }, body))
    }

    pub(crate) fn len(self) -> usize {
        match self.sequence {
            None if self.seen == 0 => 1,
            sequence => 1 + sequence.map_or(0, varint::len) + varint::len(self.seen),
        }
    }

    pub(crate) fn write(self, out: &mut Vec<u8>) {
        match self.sequence {
            None if self.seen == 0 => return out.push(COMMANDS),
            None => out.push(TIMED_COMMANDS),
            Some(sequence) => {
                out.push(LATEST_COMMAND);
                varint::write(out, sequence);
            }
        }
        varint::write(out, self.seen);
    }
}

/// The body of `COMMAND_ACK`.
#[derive(
    Clone, Copy, Default, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned,
)]
#[repr(C)]
pub(crate) struct CommandAck {
    pub messages: U32,
    pub over_rate: U64,
}

impl CommandAck {
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.push(COMMAND_ACK);
        out.extend_from_slice(self.as_bytes());
    }
}

/// How the server has ended a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Replied,
    OverRate,
    Unanswered,
}

impl Outcome {
    /// The varint that opens an answer.
    pub(crate) fn head(self, id: u32) -> u64 {
        u64::from(id) << 2 | self as u64
    }

    /// Gives the request's id too.
    pub(crate) fn of(head: u64) -> (Self, u64) {
        let outcome = match head & 3 {
            0 => Self::Replied,
            1 => Self::OverRate,
            _ => Self::Unanswered,
        };
        (outcome, head >> 2)
    }
}
