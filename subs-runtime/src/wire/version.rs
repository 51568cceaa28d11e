//! The version of the protocol.

use crate::schema::Descriptor;

/// Peers with different major versions cannot talk.
pub(crate) const MAJOR: u8 = 1;
/// The minor version that brought typed state.
pub(crate) const STATE_MINOR: u8 = 1;

/// The lowest minor version that has all that a peer with this set uses. Each peer offers that, and
/// the lower of the two offers holds.
pub(crate) fn minor_for(events: &[Descriptor]) -> u8 {
    if events.iter().any(Descriptor::is_state) { STATE_MINOR } else { 0 }
}
