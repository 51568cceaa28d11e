//! What the game has said of its world: entities, groups, and what each session sees.

mod entities;
mod groups;
mod interest;
mod place;
mod view;
mod views;

pub(crate) use entities::Entities;
pub use entities::NetId;
pub(crate) use groups::Groups;
pub use interest::Interest;
pub(crate) use interest::Sight;
pub(crate) use place::{Place, distance_squared, is_radius};
pub(crate) use view::View;
pub(crate) use views::Views;
