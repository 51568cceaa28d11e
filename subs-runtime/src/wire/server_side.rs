//! The messages that only a server's connection reads or writes.

use super::message::{ACK, BYE, COMMANDS, HELLO, Hello, MAGIC, PING, PONG, TICK};
use super::message::{check_major, fixed, number, numbered, read_close};
use super::{CloseCause, Closed, Malformed, block};
use crate::codec::varint;

pub(crate) enum FromClient<'a> {
    Hello {
        minor: u8,
        token: &'a [u8],
    },
    Commands(&'a [u8]),
    /// How many frames the client has had in all, modulo 2^32.
    Ack(u32),
    Ping(u32),
    Pong(u32),
    Bye(Closed),
    /// Of this kind.
    Unknown(u8),
}

impl<'a> FromClient<'a> {
    pub(crate) fn read(message: &'a [u8]) -> Result<Self, Malformed> {
        let (&kind, body) = message.split_first().ok_or(Malformed::Empty)?;
        Ok(match kind {
            HELLO => {
                let (hello, token) = fixed::<Hello>(body, "HELLO")?;
                if hello.magic != MAGIC {
                    return Err(Malformed::Invalid("HELLO's magic"));
                }
                check_major(hello.major)?;
                Self::Hello { minor: hello.minor, token }
            }
            COMMANDS => Self::Commands(body),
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
