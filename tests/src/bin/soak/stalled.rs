//! Weighs one session at its worst: it reads nothing, its frame is full, and reliable events pile
//! up until they close it.

use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::tcp;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use crate::game::{Beat, Commands, Events, Receipt, Role, hello};
use crate::{Fallible, heap_bytes};

/// The defaults. A frame's buffer has an eighth to spare.
const FRAME_BYTES: usize = (64 << 10) / 8 * 9;
const BACKLOG_BYTES: usize = 256 << 10;
const LOG_TICKS: usize = 8;
/// Together they all but fill a frame.
const BEATS_PER_TICK: usize = 5000;
const RECEIPTS_PER_TICK: usize = 250;
const REFERENCE_BYTES: usize = 4;

/// Gives the most that the session held beyond an idle one, and the sum of a frame, its references and its backlog.
pub(crate) fn measure() -> Fallible<(usize, usize)> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let mut hub = Hub::<Events, Commands>::new(Config::default())?;
        let listener = tcp::listen("127.0.0.1:0", hub.acceptor()).await?;
        let mut held = 0;
        // The first session grows the buffers that belong to the hub.
        for _ in 0..2 {
            let mut stream = TcpStream::connect(listener.local_addr()).await?;
            stream.write_all(&hello(Role::Deaf)).await?;
            held = until_closed(&mut hub).await?;
        }
        let references = LOG_TICKS * (BEATS_PER_TICK + RECEIPTS_PER_TICK) * REFERENCE_BYTES;
        Ok((held, FRAME_BYTES + references + BACKLOG_BYTES))
    })
}

async fn until_closed(hub: &mut Hub<Events, Commands>) -> Fallible<usize> {
    let mut clock = tokio::time::interval(Duration::from_secs(1) / 30);
    let (mut before, mut peak) = (heap_bytes(), 0);
    for number in 0..1000 {
        clock.tick().await;
        match hub.next_input() {
            Some(Input::Joined { .. }) => before = heap_bytes(),
            Some(Input::Left { code: CloseCode::BACKLOG_OVERFLOW, .. }) => return Ok(peak),
            Some(Input::Left { code, .. }) => {
                return Err(format!("the stalled session ended with {code}").into());
            }
            _ => {}
        }
        (0..BEATS_PER_TICK).for_each(|_| hub.emit(&Beat(number)));
        (0..RECEIPTS_PER_TICK).for_each(|_| hub.emit(&Receipt { number, details: [1; 64] }));
        hub.tick();
        peak = peak.max(heap_bytes().saturating_sub(before));
    }
    Err("the stalled session was never closed".into())
}
