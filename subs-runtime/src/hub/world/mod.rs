//! What the game has said of its world: entities, groups, and what each session sees.

mod entities;
mod entity;
mod groups;
mod interest;
mod place;
mod shows;
mod view;
mod views;

pub(crate) use entities::Entities;
pub use entity::NetId;
pub(crate) use entity::{Entity, EntitySlot};
pub(crate) use groups::{Groups, is_built_in, session_of};
pub use interest::Interest;
pub(crate) use interest::Sight;
pub(crate) use place::{Place, distance_squared, is_radius};
pub(crate) use shows::Shows;
pub(crate) use view::View;
pub(crate) use views::{MAX_VIEWPOINTS, Views};
