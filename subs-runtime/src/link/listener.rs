//! The handle on a listening task, whatever its transport.

use std::net::SocketAddr;

use tokio::task::JoinHandle;

/// Accepts connections until it is dropped. Sessions that it has let in outlive it.
///
/// WebTransport sessions share their listener's socket, so its port is taken until they have ended.
#[derive(Debug)]
#[must_use = "dropping a listener stops it"]
pub struct Listener {
    address: SocketAddr,
    task: JoinHandle<()>,
}

impl Listener {
    pub(crate) fn spawn(
        address: SocketAddr,
        accepting: impl Future<Output = ()> + Send + 'static,
    ) -> Self {
        Self { address, task: tokio::spawn(accepting) }
    }

    /// Where it listens, with the port that the system chose if 0 was asked for.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}
