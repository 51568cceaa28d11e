//! Counts the writes that the TCP link makes to its socket for a frame.

use super::ADDRESS;
use crate::timing;
use crate::workload::events::{Events, Notice};
use anyhow::Result;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;
use subs_runtime::prelude::*;
use tokio::io::AsyncWrite;
use tokio::net::{TcpStream, tcp::OwnedWriteHalf};

const FRAMES: u32 = 1_000;
const PATIENCE: Duration = Duration::from_secs(5);

static WRITES: AtomicU32 = AtomicU32::new(0);

/// Over frames of 1 to 1,000 events. It is the 99th percentile because a ping is a write too.
#[tokio::main(flavor = "current_thread")]
pub async fn for_a_frame() -> Result<f64> {
    // The ticks come as fast as they can, and none may be skipped for a late acknowledgement.
    let mut hub = Hub::<Events>::new(Config::default().tick_rate(FRAMES as u16))?;
    let counted = async |socket: TcpStream| {
        let (reader, writer) = socket.into_split();
        Ok(tokio::io::join(reader, Counted(writer)))
    };
    let listener = subs_runtime::tcp::listen_with(ADDRESS, hub.acceptor(), counted).await?;
    let mut client = Client::<Events>::builder().connect_tcp(listener.local_addr()).await?;
    while hub.next_input().is_some() {}

    let mut writes: Vec<f64> = Vec::new();
    for events in 1..=FRAMES {
        WRITES.store(0, Relaxed);
        (0..events).for_each(|serial| hub.emit(&Notice { serial }));
        hub.tick();
        for _ in 0..events {
            tokio::time::timeout(PATIENCE, client.recv()).await??;
        }
        writes.push(WRITES.load(Relaxed).into());
    }
    Ok(timing::percentile(&mut writes, 99))
}

struct Counted(OwnedWriteHalf);

impl AsyncWrite for Counted {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.0).poll_write_vectored(context, slices);
        WRITES.fetch_add(written.is_ready().into(), Relaxed);
        written
    }

    fn is_write_vectored(&self) -> bool {
        self.0.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
