//! What events there are: descriptors at compile time, the catalog on the wire.

mod descriptor;

pub use descriptor::{Delivery, Descriptor, Route};
