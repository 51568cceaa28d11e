//! What every check has in common.

use std::time::Duration;

use crate::link::{DatagramSender, Link, LinkReceiver, LinkSender};

/// How long a check may take before it counts as hung. No check that passes waits for this.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
/// The most that a link may take from a sender whose peer does not read, both ends together.
pub(super) const MAX_BUFFERED_BYTES: usize = 1 << 20;

/// What a check found, if it fails.
pub(super) type Outcome<T = ()> = Result<T, String>;

/// A [`Link`] of any parts, so that a check needs one type parameter for each end.
pub(super) trait End: Send + 'static {
    fn into_link(self) -> Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>;
}

impl<S: LinkSender, R: LinkReceiver, D: DatagramSender> End for Link<S, R, D> {
    fn into_link(self) -> Link<impl LinkSender, impl LinkReceiver, impl DatagramSender> {
        self
    }
}

pub(super) fn failed<E: std::fmt::Display>(what: &'static str) -> impl Fn(E) -> String {
    move |error| format!("{what} failed: {error}")
}
