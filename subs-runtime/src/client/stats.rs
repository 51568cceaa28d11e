//! What a client counts.

use std::time::Duration;

/// Totals for one client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Frames received.
    pub frames: u64,
    /// Datagrams received.
    pub datagrams: u64,
    /// Bytes in those, without the link's own framing.
    pub bytes: u64,
    /// Events given to the game, snapshots apart.
    pub events: u64,
    /// Snapshots, which are `#[net(unreliable)]` events, given to the game.
    pub snapshots: u64,
    /// The sum of the [`EventsLost`](crate::EventsLost) given to the game.
    pub lost: u64,
    /// Events passed over because only the server knows their type.
    pub unknown_events: u64,
    /// States, and their removals, passed over because only the server knows their type.
    pub unknown_states: u64,
    /// Entities that it holds now, as far as the game has read.
    pub entities: usize,
    /// Snapshots passed over because a newer one of their type had come.
    pub stale_snapshots: u64,
    /// Datagrams dropped because the inbox was full.
    pub datagrams_dropped: u64,
    /// Commands that the server has dropped for their rate. It tells about once a second.
    pub commands_over_rate: u64,
    /// What the inbox holds now, as its limit counts it.
    pub inbox_bytes: usize,
    /// The smoothed round-trip time, once a ping has been answered.
    pub round_trip: Option<Duration>,
}
