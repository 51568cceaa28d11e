//! The messages that only a server's connection reads or writes.

use super::commands::{COMMANDS, Header, LATEST_COMMAND, TIMED_COMMANDS};
use super::message::{ACK, BYE, HELLO, Hello, MAGIC, PING, PONG, TICK};
use super::message::{check_major, fixed, number, numbered, read_close};
use super::reattach::{REATTACH, Reattach};
use super::{CloseCause, Closed, Malformed, block};
use crate::codec::varint;

pub(crate) enum FromClient<'a> {
    Hello {
        minor: u8,
        token: &'a [u8],
        /// What a `REATTACH` has beyond a `HELLO`.
        reattach: Option<Reattach>,
    },
    Commands(Header, &'a [u8]),
    /// How many frames the client has had in all, modulo 2^32.
    Ack(u32),
    Ping(u32),
    Pong(u32),
    Bye(Closed),
    /// Of this kind.
    Unknown(u8),
}

impl<'a> FromClient<'a> {
    /// `minor` is the version that holds.
    pub(crate) fn read(message: &'a [u8], minor: u8) -> Result<Self, Malformed> {
        let (&kind, body) = message.split_first().ok_or(Malformed::Empty)?;
        Ok(match kind {
            REATTACH | TIMED_COMMANDS | LATEST_COMMAND if minor == 0 => Self::Unknown(kind),
            HELLO | REATTACH => {
                let (hello, token) = fixed::<Hello>(body, "HELLO")?;
                if hello.magic != MAGIC {
                    return Err(Malformed::Invalid("HELLO's magic"));
                }
                check_major(hello.major)?;
                let rest = (kind == REATTACH).then(|| fixed(token, "REATTACH")).transpose()?;
                let (reattach, rest) = rest.unzip();
                Self::Hello { minor: hello.minor, token: rest.unwrap_or(token), reattach }
            }
            COMMANDS | TIMED_COMMANDS | LATEST_COMMAND => {
                Header::read(kind, body).map(|(header, bytes)| Self::Commands(header, bytes))?
            }
            ACK => Self::Ack(number(body, "ACK")?.0),
            PING => Self::Ping(number(body, "PING")?.0),
            PONG => Self::Pong(number(body, "PONG")?.0),
            BYE => Self::Bye(read_close(body, CloseCause::Client, "BYE")?),
            unknown => Self::Unknown(unknown),
        })
    }
}

/// A `TICK` that only counts lost events.
pub(crate) fn losses(tick: u64, count: u64) -> Vec<u8> {
    let header = block::header(block::LOST, varint::len(count));
    let mut frame = [&numbered(TICK, tick as u32)[..], &header].concat();
    varint::write(&mut frame, count);
    frame
}
