//! A connection's place among the unfinished handshakes.

use std::future::poll_fn;
use std::sync::Arc;

use tokio::time::Instant;

use crate::shared::{Host, HubShared, Place};
use crate::wire::CloseCode;

/// Counts as one unfinished handshake until it is dropped.
pub(super) struct HandshakePermit<Auth> {
    hub: Arc<HubShared<Auth>>,
    pub place: Place,
    /// What it is counted as; `None` once admitted.
    pub failure: Option<CloseCode>,
}

impl<Auth> HandshakePermit<Auth> {
    pub(super) fn take(hub: &Arc<HubShared<Auth>>, host: Host) -> Option<Self> {
        let Some(place) = hub.handshakes.enter(&hub.config, host, Instant::now().into_std()) else {
            hub.count_failed_handshake(CloseCode::SERVER_BUSY);
            return None;
        };
        Some(Self { hub: Arc::clone(hub), place, failure: Some(CloseCode::LINK_FAILED) })
    }

    /// For a connection whose address is known only now.
    pub(super) fn move_to(mut self, host: Host) -> Option<Self> {
        let hub = Arc::clone(&self.hub);
        self.failure = None;
        drop(self);
        Self::take(&hub, host)
    }

    /// Gives `None` if the place goes to another host before `step` has ended.
    pub(super) async fn hold_during<T>(&mut self, step: impl Future<Output = T>) -> Option<T> {
        let displaced = poll_fn(|context| self.hub.handshakes.poll_displaced(context, self.place));
        tokio::select! {
            biased;
            output = step => Some(output),
            () = displaced => {
                self.failure = Some(CloseCode::SERVER_BUSY);
                None
            }
        }
    }
}

impl<Auth> Drop for HandshakePermit<Auth> {
    fn drop(&mut self) {
        self.hub.handshakes.leave(self.place);
        if let Some(code) = self.failure {
            self.hub.count_failed_handshake(code);
        }
    }
}
