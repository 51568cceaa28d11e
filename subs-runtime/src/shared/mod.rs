//! All that the tick's thread and the links' threads share. Every lock between them is here, and
//! nothing here knows of tokio, sockets or clocks.
//!
//! An [`Acceptor`] opens a [`Port`] for each session. Frames go out by [`FrameSlots`], and all else
//! by the session's [`SessionShared`]; joins, commands and ends come in through the [`InputQueue`].

mod acceptor;
mod admission;
mod attachment;
mod datagrams;
mod frame_queue;
mod frame_slots;
#[cfg(feature = "tcp")]
mod handshakes;
mod hub;
pub(crate) mod input_queue;
mod peer;
mod port;
#[cfg(feature = "tcp")]
mod returns;
mod running_tick;
#[cfg(feature = "tcp")]
mod server_side;
mod session;
mod shutdown;

pub use acceptor::Acceptor;
pub use admission::{Applicant, Refusal};
pub(crate) use datagrams::Datagrams;
pub(crate) use frame_queue::{FrameQueue, QueuedFrames};
pub(crate) use frame_slots::{Arenas, Extent, FrameSlots};
#[cfg(feature = "tcp")]
pub(crate) use handshakes::{Host, Place};
pub(crate) use hub::HubShared;
pub(crate) use input_queue::{Arrival, InputQueue, LinkEvent};
pub(crate) use peer::Peer;
pub use port::Port;
#[cfg(feature = "tcp")]
pub(crate) use returns::ReturnEntry;
pub(crate) use session::SessionShared;
pub use shutdown::Shutdown;
