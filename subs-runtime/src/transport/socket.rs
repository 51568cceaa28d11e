//! TCP sockets, set up so that back-pressure reaches the hub.

use std::io;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use socket2::{SockRef, Socket};
use tokio::net::{TcpListener, TcpStream, ToSocketAddrs};
use tokio::time::Instant;

use crate::link::{DatagramSender, Link, LinkReceiver, LinkSender, Listener};
use crate::shared::Acceptor;

/// The longest queue of connections that the kernel keeps; its own default is too short for a
/// crowd that joins at once.
const BACKLOG: i32 = 4096;
/// How long to wait after a failed `accept`, which would likely fail again at once.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);
/// Accepts fail and succeed by turns while descriptors are short, so the log goes by the clock.
const REPORT_INTERVAL: Duration = Duration::from_secs(10);

/// Sends each frame at once, and keeps the kernel from hiding a slow peer behind megabytes.
pub(super) fn tune(stream: &TcpStream, buffer_bytes: usize) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let socket = SockRef::from(stream);
    // The option is a C `int`, and a larger number would wrap.
    let asked = buffer_bytes.min(i32::MAX as usize);
    socket.set_send_buffer_size(asked)?;
    socket.set_recv_buffer_size(asked)?;
    warn_if_capped(&socket, buffer_bytes)
}

/// Linux grants less than was asked for with no error. The cap is the system's, so one warning
/// does for the whole process.
fn warn_if_capped(socket: &Socket, link_buffer_bytes: usize) -> io::Result<()> {
    static WARNED: AtomicBool = AtomicBool::new(false);
    if !cfg!(any(target_os = "linux", target_os = "android")) || WARNED.load(Relaxed) {
        return Ok(());
    }
    // It reports twice what it granted; see socket(7).
    let (send_bytes, recv_bytes) = (socket.send_buffer_size()? / 2, socket.recv_buffer_size()? / 2);
    if send_bytes.min(recv_bytes) < link_buffer_bytes && !WARNED.swap(true, Relaxed) {
        tracing::warn!(
            link_buffer_bytes,
            send_bytes,
            recv_bytes,
            "the kernel caps `link_buffer_bytes`: lower it, or raise the sysctls `net.core.wmem_max` and `net.core.rmem_max`"
        );
    }
    Ok(())
}

pub(super) async fn connect(
    address: impl ToSocketAddrs,
    buffer_bytes: usize,
) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address).await?;
    tune(&stream, buffer_bytes)?;
    Ok(stream)
}

/// Serves each connection to `address` over the link that `open` makes of it.
pub(super) async fn listen<Auth, Opening, S, R, D>(
    address: impl ToSocketAddrs,
    acceptor: Acceptor<Auth>,
    open: impl Fn(TcpStream) -> Opening + Send + 'static,
) -> io::Result<Listener>
where
    Auth: Send + 'static,
    Opening: Future<Output = io::Result<Link<S, R, D>>> + Send + 'static,
    S: LinkSender,
    R: LinkReceiver,
    D: DatagramSender,
{
    let socket = TcpListener::bind(address).await?;
    SockRef::from(&socket).listen(BACKLOG)?;
    Ok(Listener::spawn(socket.local_addr()?, async move {
        let mut next_report = Instant::now();
        loop {
            let (stream, peer) = accept(&socket, &acceptor, &mut next_report).await;
            let opening = tune(&stream, acceptor.hub.config.link_buffer_bytes).and_then(|()| {
                // It runs the user's code, whose panic must cost only this connection.
                catch_unwind(AssertUnwindSafe(|| open(stream)))
                    .map_err(|_| io::Error::other("the function that wraps connections panicked"))
            });
            tokio::spawn(acceptor.for_peer(peer).serve_opening(async move { opening?.await }));
        }
    }))
}

async fn accept<Auth>(
    socket: &TcpListener,
    acceptor: &Acceptor<Auth>,
    next_report: &mut Instant,
) -> (TcpStream, SocketAddr) {
    loop {
        let error = match socket.accept().await {
            Ok(accepted) => return accepted,
            Err(error) => error,
        };
        acceptor.hub.failed_accepts.fetch_add(1, Relaxed);
        // These concern one connection, and the next may be fine.
        if !matches!(
            error.kind(),
            io::ErrorKind::ConnectionAborted | io::ErrorKind::ConnectionReset
        ) {
            if Instant::now() >= *next_report {
                *next_report = Instant::now() + REPORT_INTERVAL;
                tracing::error!(%error, "cannot accept connections; will keep trying");
            }
            tokio::time::sleep(ACCEPT_RETRY).await;
        }
    }
}
