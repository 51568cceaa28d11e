//! Connections that are not sessions yet, and the limits by address.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use crate::config::Config;
use crate::util::{RateLimit, lock, register, wake};

/// What the limits take for one host. All links with no address count as one, `None`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Host(Option<IpAddr>);

impl Host {
    /// An IPv6 host usually has a whole /64 to choose from.
    pub(crate) fn of(peer: Option<SocketAddr>) -> Self {
        Self(peer.map(|peer| match peer.ip().to_canonical() {
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
            ip => ip,
        }))
    }

    fn limit(self, limit: usize) -> usize {
        self.0.map_or(usize::MAX, |_| limit)
    }
}

/// A connection's place among the handshakes.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Unfinished(Host, u64),
    /// Only good for being told that the server is busy, and why.
    TurningAway(&'static str),
}

#[derive(Default)]
pub(crate) struct Handshakes(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// Each host's, oldest first: a serial number, and who is to know if it must make room.
    by_host: HashMap<Host, VecDeque<(u64, Option<Waker>)>>,
    unfinished: usize,
    serial: u64,
    turning_away: usize,
    rates: HashMap<Host, RateLimit>,
    origin: Option<Instant>,
    sessions: HashMap<Host, usize>,
}

impl Table {
    fn is_within_rate(&mut self, config: &Config, host: Host, now: Instant) -> bool {
        let per_second @ ..usize::MAX = host.limit(config.max_connects_per_second_per_address)
        else {
            return true;
        };
        let now = now.saturating_duration_since(*self.origin.get_or_insert(now));
        if self.rates.len() == self.rates.capacity() {
            self.rates.retain(|_, rate| !rate.is_paid(now));
            // So that the next sweep is as far off as this one was dear.
            self.rates.reserve(self.rates.len());
        }
        self.rates.entry(host).or_default().allow(1, per_second as u64, now)
    }

    fn remove(&mut self, host: Host, serial: u64) -> Option<Waker> {
        let queue = self.by_host.get_mut(&host)?;
        let (_, waker) = queue.remove(queue.binary_search_by_key(&serial, |of| of.0).ok()?)?;
        if queue.is_empty() {
            self.by_host.remove(&host);
        }
        self.unfinished -= 1;
        waker
    }

    /// The oldest handshake of the host that has the most, if that is more than `than`.
    fn oldest_of_most(&self, than: usize) -> Option<(Host, u64)> {
        let hosts = self.by_host.iter().filter(|(_, queue)| queue.len() > than);
        let most = hosts.max_by_key(|(_, queue)| (queue.len(), u64::MAX - queue[0].0));
        most.map(|(&host, queue)| (host, queue[0].0))
    }
}

impl Handshakes {
    /// Gives `None` for a connection that must be dropped unanswered.
    pub(crate) fn enter(&self, config: &Config, host: Host, now: Instant) -> Option<Place> {
        let mut table = lock(&self.0);
        let own = table.by_host.get(&host).map_or(0, VecDeque::len);
        let mut displaced = None;
        let refusal = if own >= host.limit(config.max_handshakes_per_address) {
            Some("too many clients are connecting from this address")
        } else if !table.is_within_rate(config, host, now) {
            Some("this address connects too often")
        } else if table.unfinished < config.max_handshakes {
            None
        } else if let Some((other, serial)) = table.oldest_of_most(own + 1) {
            displaced = table.remove(other, serial);
            None
        } else {
            Some("too many clients are connecting")
        };
        if let Some(reason) = refusal {
            // Saying "busy" takes a socket and some time too, so that has a limit of the same size.
            // It is counted apart, or a crowd that is being turned away would keep all others out.
            let has_room = table.turning_away < config.max_handshakes;
            table.turning_away += usize::from(has_room);
            return has_room.then_some(Place::TurningAway(reason));
        }
        let serial = table.serial;
        (table.serial, table.unfinished) = (serial + 1, table.unfinished + 1);
        table.by_host.entry(host).or_default().push_back((serial, None));
        drop(table);
        wake(displaced);
        Some(Place::Unfinished(host, serial))
    }

    pub(crate) fn leave(&self, place: Place) {
        match place {
            Place::Unfinished(host, serial) => drop(lock(&self.0).remove(host, serial)),
            Place::TurningAway(_) => lock(&self.0).turning_away -= 1,
        }
    }

    /// Ready once the place has gone to another host.
    pub(crate) fn poll_displaced(&self, context: &Context<'_>, place: Place) -> Poll<()> {
        let Place::Unfinished(host, serial) = place else { return Poll::Pending };
        let mut table = lock(&self.0);
        let Some(queue) = table.by_host.get_mut(&host) else { return Poll::Ready(()) };
        let Ok(at) = queue.binary_search_by_key(&serial, |of| of.0) else { return Poll::Ready(()) };
        register(&mut queue[at].1, context.waker());
        Poll::Pending
    }

    #[cfg(feature = "webtransport-no-provider")]
    pub(crate) fn unfinished(&self) -> usize {
        lock(&self.0).unfinished
    }

    /// Counts a session of `host`, and tells whether it may have one more.
    pub(crate) fn add_session(&self, config: &Config, host: Host) -> bool {
        let mut table = lock(&self.0);
        let count = table.sessions.entry(host).or_default();
        let has_room = *count < host.limit(config.max_sessions_per_address);
        *count += usize::from(has_room);
        has_room
    }

    pub(crate) fn remove_session(&self, host: Host) {
        let sessions = &mut lock(&self.0).sessions;
        match sessions.get_mut(&host) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = sessions.remove(&host),
        }
    }
}
