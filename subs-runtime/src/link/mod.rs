//! Links: what carries a session's messages, and how to bring your own.
//!
//! A [`Link`] is one connection, in three parts that are owned separately, so that neither
//! receiving nor a datagram waits on a blocked send. Implement [`LinkSender`] and
//! [`LinkReceiver`], then give the link to [`Acceptor::serve`](crate::Acceptor::serve) on the
//! server and to [`ClientBuilder::connect`](crate::ClientBuilder::connect) on the client.
//! [`check_link`](crate::testing::check_link) tests it against the contract.

mod demand;
mod listener;
mod traits;

pub(crate) use demand::Demand;
pub use listener::Listener;
pub use traits::{DatagramSender, Link, LinkReceiver, LinkSender, NoDatagrams, RecvError};
