//! What the feature `__internals` adds here, for tests that need bare links.

use std::io;

use tokio::io::{AsyncRead, AsyncWrite};

use super::server;
use crate::link::{Link, LinkReceiver, LinkSender};
use crate::transport::origins::Origins;

/// Answers the request that comes on `stream`.
pub async fn accept<S: AsyncRead + AsyncWrite + Send + 'static>(
    stream: S,
    origins: Origins,
) -> io::Result<Link<impl LinkSender, impl LinkReceiver>> {
    server::accept(stream, origins).await
}
