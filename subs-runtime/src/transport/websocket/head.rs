//! Reads the head of an HTTP request or response, in however many pieces it comes.
//!
//! tungstenite's own reader takes more than 64 small pieces for an attack, since it parses anew
//! after each. Here the work is linear, and the handshake's timeout bounds the wait.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt};
use tungstenite::handshake::machine::TryParse;

/// Room for a browser's cookies.
const MAX_BYTES: usize = 64 << 10;
const READ_BYTES: usize = 2 << 10;

pub(super) struct Head<T> {
    pub parsed: T,
    pub bytes: Vec<u8>,
    /// What was read beyond the head.
    pub tail: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum HeadError {
    #[error("{0}")]
    Malformed(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(super) async fn read<T: TryParse>(
    stream: &mut (impl AsyncRead + Unpin),
) -> Result<Head<T>, HeadError> {
    let malformed = |problem: &str| HeadError::Malformed(problem.into());
    let (mut bytes, mut parsed_len) = (Vec::new(), 0);
    loop {
        let old_len = bytes.len();
        if old_len == MAX_BYTES {
            return Err(malformed("the HTTP head is over 64 KiB"));
        }
        let room = READ_BYTES.min(MAX_BYTES - old_len);
        bytes.reserve(room);
        if (&mut *stream).take(room as u64).read_buf(&mut bytes).await? == 0 {
            return Err(malformed("the stream ended before the end of the HTTP head"));
        }
        let ended = has_empty_line(&bytes[old_len.saturating_sub(2)..]);
        // Parsing at each doubling too refuses what is not HTTP, which may have no empty line.
        if ended || bytes.len() >= 2 * parsed_len {
            parsed_len = bytes.len();
            match T::try_parse(&bytes).map_err(|error| malformed(&error.to_string()))? {
                Some((len, parsed)) => {
                    let tail = bytes.split_off(len);
                    return Ok(Head { parsed, bytes, tail });
                }
                None if ended => return Err(malformed("the HTTP head is empty")),
                None => {}
            }
        }
    }
}

/// A line may end with a bare line feed (RFC 9112, 2.2).
fn has_empty_line(bytes: &[u8]) -> bool {
    (0..bytes.len()).any(|at| matches!(bytes[at..], [b'\n', b'\n', ..] | [b'\n', b'\r', b'\n', ..]))
}
