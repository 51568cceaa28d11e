//! What events there are: descriptors at compile time, the catalog on the wire.

mod address;
mod catalog;
mod compatibility;
mod descriptor;
mod event;
#[doc(hidden)]
pub mod generated;
mod parse;
mod route_fields;
mod set;
mod shape;
mod skip;
mod translation;
mod typescript;

#[doc(hidden)]
pub use address::Address;
pub use address::{Group, Point, SpaceId};
pub(crate) use address::{GroupKey, address};
pub use catalog::Catalog;
pub(crate) use catalog::wire_tags;
pub use compatibility::Incompatible;
pub use descriptor::{Delivery, Descriptor, Route};
pub(crate) use event::encode;
pub use event::{NetEvent, ToClients, ToServer, ToSession, append_bytes, from_bytes, to_bytes};
pub use parse::CatalogError;
pub(crate) use set::decode;
pub use set::{Contains, EventSet, NoCommands};
pub(crate) use translation::Translation;
