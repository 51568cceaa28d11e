//! Where the hub meets its links. Nothing here knows of tokio, sockets or clocks.
//!
//! An [`Acceptor`] opens a [`Port`] for each session. Frames go out by a [`Shelf`], and all else
//! by the session's [`Mailbox`]; joins, commands and ends come in through the one [`Lobby`].

mod acceptor;
mod lobby;
mod mailbox;
mod port;
mod shelf;
mod shutdown;

pub use acceptor::{Acceptor, Applicant, Refusal};
pub(crate) use lobby::{Inbox, Lobby, Notice, message_cost};
pub(crate) use mailbox::Mailbox;
pub use port::Port;
pub(crate) use shelf::{Extent, SEATS, Shelf, bit, seats};
pub use shutdown::Shutdown;

use std::task::Waker;

/// Keeps `waker` in `slot`, without cloning one that is there already.
fn register(slot: &mut Option<Waker>, waker: &Waker) {
    if !slot.as_ref().is_some_and(|known| known.will_wake(waker)) {
        *slot = Some(waker.clone());
    }
}
