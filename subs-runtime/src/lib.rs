//! Game events, encoded once and sent to just the clients they concern.

// Lets the derives, which name this crate, work in its own tests.
#[cfg(test)]
extern crate self as subs_runtime;

pub mod codec;
pub mod schema;

pub use codec::{EntityId, EntityMapper, NetValue};
#[doc(hidden)]
pub use schema::generated as __private;
pub use schema::{Contains, EventSet, Group, NetEvent, NoCommands, Point, SpaceId};
pub use schema::{append_bytes, from_bytes, to_bytes};
pub use subs_derive::{EventSet, NetEvent, NetValue};
pub use subs_derive::{broadcast, route_near, route_to_group, route_to_known};
pub use subs_derive::{route_to_owner, route_to_server, route_to_session};

/// What most programs need: `use subs_runtime::prelude::*`.
pub mod prelude {
    pub use crate::{Contains, EventSet, NetEvent, NetValue, NoCommands};
    pub use crate::{EntityId, EntityMapper, Group, Point, SpaceId};
    pub use crate::{broadcast, route_near, route_to_group, route_to_known};
    pub use crate::{route_to_owner, route_to_server, route_to_session};
}
