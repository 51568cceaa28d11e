//! The hub's settings, and the limits on what a peer controls.

use std::time::Duration;

use crate::wire::block;
use crate::wire::message::MAX_CLOSE_LEN;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const GIB: usize = 1 << 30;
const MILLISECOND: Duration = Duration::from_millis(1);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Declares each setting once: its documentation, its default and the values that make sense.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $default:expr, $range:expr;)*) => {
        /// Settings for a [`Hub`](crate::Hub). [`Hub::new`](crate::Hub::new) checks them.
        ///
        /// ```
        /// # use subs_runtime::Config;
        /// let config = Config::default().tick_rate(60).max_sessions(200);
        /// ```
        #[derive(Clone, Debug)]
        pub struct Config {
            $(pub(crate) $name: $kind,)*
            #[cfg(feature = "rayon")]
            pub(crate) parallel: bool,
            pub(crate) simd: bool,
        }

        impl Default for Config {
            fn default() -> Self {
                Self {
                    $($name: $default,)*
                    #[cfg(feature = "rayon")]
                    parallel: false,
                    simd: true,
                }
            }
        }

        impl Config {
            $(
                $(#[$doc])*
                #[must_use]
                pub fn $name(mut self, $name: $kind) -> Self {
                    self.$name = $name;
                    self
                }
            )*

            fn check_ranges(&self) -> Result<(), ConfigError> {
                $(
                    let range: std::ops::RangeInclusive<$kind> = $range;
                    if !range.contains(&self.$name) {
                        let (low, high, value) = (range.start(), range.end(), self.$name);
                        return Err(ConfigError::setting(
                            stringify!($name),
                            format!("must be from {low:?} to {high:?}, but is {value:?}"),
                        ));
                    }
                )*
                Ok(())
            }
        }
    };
}

settings! {
    /// How many times a second the game calls [`tick`](crate::Hub::tick). Default: 30.
    ///
    /// Clients are told it, and the hub, which reads no clock, counts time by it.
    tick_rate: u16 = 30, 1..=10_000;

    /// The number of the first tick, for a game that resumes a saved count. Default: 0.
    first_tick: u64 = 0, 0..=1 << 52;

    /// How many ticks an event waits for a skipped session before it is lost. Default: 8.
    ///
    /// The log holds this many ticks of encoded events, plus one, once for all sessions. A skipped
    /// session holds 4 bytes for each event that waits for it.
    log_ticks: u32 = 8, 1..=1024;

    /// How old a session's oldest unacknowledged frame may be before the session is skipped.
    /// Default: 1 s, well above the round trip of a playable connection.
    lag_limit: Duration = Duration::from_secs(1), MILLISECOND..=DAY;

    /// How long a session may be skipped without a break before it is closed with
    /// [`STALLED`](crate::CloseCode::STALLED). Default: 10 s, which outlasts a change of network.
    ///
    /// That much time must pass both in ticks and on the link's clock. It starts again with each
    /// 16 KiB of frames that the client acknowledges.
    stall_limit: Duration = Duration::from_secs(10), MILLISECOND..=DAY;

    /// How long a client may send nothing before it is closed with
    /// [`SILENT`](crate::CloseCode::SILENT). Default: 20 s. Clients answer a ping each second.
    silence_limit: Duration = Duration::from_secs(20), 4 * MILLISECOND..=DAY;

    /// How long a connection may take to become a session, TLS and the admission hook included,
    /// before it is closed with [`HANDSHAKE_TIMEOUT`](crate::CloseCode::HANDSHAKE_TIMEOUT).
    /// Default: 5 s.
    handshake_timeout: Duration = Duration::from_secs(5), MILLISECOND..=DAY;

    /// How long a closing link has for its last frames, its `KICK` and the peer's answer before
    /// it is dropped. Default: 3 s. It also bounds [`shutdown`](crate::Hub::shutdown).
    close_timeout: Duration = Duration::from_secs(3), MILLISECOND..=DAY;

    /// The most sessions at once; more are refused with
    /// [`SERVER_FULL`](crate::CloseCode::SERVER_FULL). Default: 10,000.
    ///
    /// A session counts until its `Left` is taken. An idle one costs the hub under 1 KiB.
    max_sessions: usize = 10_000, 1..=1 << 24;

    /// The most unfinished handshakes at once; more are refused with
    /// [`SERVER_BUSY`](crate::CloseCode::SERVER_BUSY). Default: 1,024.
    ///
    /// Each holds a socket and at most one message. As many again may be in the course of being
    /// refused; further connections are dropped unanswered.
    max_handshakes: usize = 1024, 1..=1 << 24;

    /// The largest message from a client, its `HELLO` and token included; a larger one closes the
    /// link with [`MESSAGE_TOO_LARGE`](crate::CloseCode::MESSAGE_TOO_LARGE). Default: 16 KiB.
    ///
    /// A link buffers at most one such message.
    max_message_bytes: usize = 16 * KIB, MAX_CLOSE_LEN..=block::MAX_LEN;

    /// What a client may send in a second, and in one burst; more closes it with
    /// [`RATE_EXCEEDED`](crate::CloseCode::RATE_EXCEEDED). Default: 64 KiB.
    ///
    /// A message counts as at least 64 bytes; answers to frames and pings are free. This much may
    /// also wait for [`next_input`](crate::Hub::next_input), after which the link is not read.
    /// What piles up meanwhile, or while the process is paused, is not held against the client.
    max_inbound_bytes_per_second: usize = 64 * KIB, MAX_CLOSE_LEN..=GIB;

    /// The largest frame. Events that do not fit wait for the next tick. Default: 64 KiB.
    ///
    /// A session keeps a buffer as large as its largest frame, and the hub keeps room for
    /// all the frames of its busiest tick. Both are given back after ten seconds of much less.
    max_frame_bytes: usize = 64 * KIB, 64..=block::MAX_LEN;

    /// How many bytes of typed state a frame carries. The rest waits for the next. Default: 32 KiB,
    /// or about 2,000 small changes.
    ///
    /// State never takes more than half of a frame's room, unless one entity needs that. Events
    /// have whatever it leaves.
    max_state_bytes: usize = 32 * KIB, 1..=usize::MAX;

    /// How many bytes of unreliable events a session gets in a tick. The rest are cut, and the
    /// cuts rotate. Default: 16 KiB.
    max_snapshot_bytes: usize = 16 * KIB, 1..=block::MAX_LEN;

    /// The largest datagram. Default: 1,100 bytes, which fits QUIC's smallest packet.
    max_datagram_bytes: usize = 1100, 32..=64 * KIB;

    /// How many bytes of reliable events may wait for a session beyond the log, counting 16 more
    /// for each; more closes it with [`BACKLOG_OVERFLOW`](crate::CloseCode::BACKLOG_OVERFLOW).
    /// Default: 256 KiB.
    max_backlog_bytes: usize = 256 * KIB, 0..=GIB;

    /// How much memory the hub keeps for bursts, beyond the log. Default: 64 MiB.
    ///
    /// A burst is a tick that leaves over 64 KiB of reliable events waiting for a session. Its link
    /// sends them as fast as it can, from one copy that all sessions share. Past this limit, or while
    /// the session has an eighth of it unsent, they wait like any others.
    max_burst_bytes: usize = 64 * MIB, 0..=usize::MAX;

    /// How much each worker may emit in one tick, counting 64 bytes more for each event and 16 for
    /// each entity that it names; later events are dropped and counted. Default: 32 MiB.
    ///
    /// Reliable events have an eighth more. Past that, the sessions that one was for are closed with
    /// [`BACKLOG_OVERFLOW`](crate::CloseCode::BACKLOG_OVERFLOW).
    ///
    /// An emitter may `set`, `unset` and `place` as much again, counted likewise.
    max_emit_bytes: usize = 32 * MIB, 64..=GIB;

    /// How long a session outlives a broken link, for its client to return. Default: zero, so that
    /// it does not.
    ///
    /// The game gets [`Input::Detached`](crate::Input::Detached), and then
    /// [`Reattached`](crate::Input::Reattached) or `Left`. The hub counts the time in ticks.
    reattach_window: Duration = Duration::ZERO, Duration::ZERO..=DAY;

    /// With a [`reattach_window`](Self::reattach_window), how many bytes of frames are kept for one
    /// session until it acknowledges them. Past it, the session is skipped. Default: 256 KiB.
    max_replay_bytes: usize = 256 * KIB, 1..=GIB;

    /// The same for all sessions together. Past it, the longest detached are ended, and the others
    /// have one frame in flight at a time. Default: 256 MiB.
    max_total_replay_bytes: usize = 256 * MIB, 0..=usize::MAX;

    /// How many unfinished handshakes one address may have; in IPv6, one /64. More are told
    /// [`SERVER_BUSY`](crate::CloseCode::SERVER_BUSY). Default: no limit of its own.
    ///
    /// Whatever it is, a full [`max_handshakes`](Self::max_handshakes) makes room for a newcomer by
    /// ending the oldest handshake of the address that has the most.
    max_handshakes_per_address: usize = usize::MAX, 1..=usize::MAX;

    /// How many sessions one address may have; in IPv6, one /64. More are told
    /// [`SERVER_FULL`](crate::CloseCode::SERVER_FULL). Default: no limit, since many players can
    /// share an address.
    max_sessions_per_address: usize = usize::MAX, 1..=usize::MAX;

    /// How often one address may connect in a second, also as one burst; in IPv6, one /64. More are
    /// told [`SERVER_BUSY`](crate::CloseCode::SERVER_BUSY). Default: no limit.
    max_connects_per_second_per_address: usize = usize::MAX, 1..=usize::MAX;

    /// How much the kernel or the transport may buffer for a link, in each direction.
    /// Default: 64 KiB.
    ///
    /// A larger buffer hides a slow client for longer. A smaller one limits a link's throughput to
    /// about this much each round trip.
    link_buffer_bytes: usize = 64 * KIB, KIB..=GIB;
}

impl Config {
    /// Whether a large tick routes and assembles its frames on rayon's current pool. The bytes
    /// are the same. Each stage then allocates one small job for each thread. Default: `false`.
    #[cfg(feature = "rayon")]
    #[must_use]
    pub fn parallel(mut self, parallel: bool) -> Self {
        self.parallel = parallel;
        self
    }

    pub(crate) fn check(&self) -> Result<(), ConfigError> {
        self.check_ranges()?;
        if self.max_inbound_bytes_per_second < self.max_message_bytes {
            return Err(ConfigError::setting(
                "max_inbound_bytes_per_second",
                format!(
                    "is {}, so a message of `max_message_bytes` ({}) could never be sent",
                    self.max_inbound_bytes_per_second, self.max_message_bytes
                ),
            ));
        }
        Ok(())
    }

    /// The number of ticks in `span`, rounded up.
    pub(crate) fn ticks_in(&self, span: Duration) -> u64 {
        (span.as_nanos() * u128::from(self.tick_rate)).div_ceil(1_000_000_000) as u64
    }
}

/// Why [`Hub::new`](crate::Hub::new) refused its settings or its events.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// A setting makes no sense, by itself or for these events.
    #[error("`Config::{setting}` {problem}")]
    #[non_exhaustive]
    Setting {
        /// The name of its setter.
        setting: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A command is among the hub's events, or an event among its commands.
    #[error(
        "`{name}` is in the wrong set: in `Hub<Events, Commands>`, `Commands` has what says `#[route_to_server]` and `Events` has the rest"
    )]
    #[non_exhaustive]
    WrongSet {
        /// Its wire name.
        name: &'static str,
    },
    /// No client could read the catalog of these events.
    #[error("no client could read this hub's catalog: {0}")]
    Catalog(crate::schema::CatalogError),
}

impl ConfigError {
    pub(crate) fn setting(setting: &'static str, problem: String) -> Self {
        Self::Setting { setting, problem }
    }
}
