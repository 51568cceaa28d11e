//! What events there are: descriptors at compile time, the catalog on the wire.

mod address;
mod descriptor;
mod event;
#[doc(hidden)]
pub mod generated;
mod route_fields;
mod set;

#[doc(hidden)]
pub use address::Address;
pub use address::{Group, Point, SpaceId};
pub(crate) use address::{GroupKey, address};
pub use descriptor::{Delivery, Descriptor, Route};
pub(crate) use event::encode;
pub use event::{NetEvent, ToClients, ToServer, ToSession, append_bytes, from_bytes, to_bytes};
pub(crate) use set::decode;
pub use set::{Contains, EventSet, NoCommands};
