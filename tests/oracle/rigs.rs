//! The real hub, with each kind of far end that needs no link.

use std::collections::HashMap;

use subs_runtime::Port;
use subs_runtime::prelude::*;
use subs_runtime::testing::TestHub;

use crate::events::Events;
use crate::queue::{Arrivals, Heard, LinkTraits};

/// What a rig can see of a session's traffic.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sight {
    Bytes,
    EventsWithGameIds,
    BytesAndEvents,
}

/// A real hub and its clients. Each call returns once all its effects have taken place.
pub(crate) trait Rig {
    const SIGHT: Sight;

    fn link(&self) -> LinkTraits;
    fn hub(&mut self) -> &mut Hub<Events>;
    fn join(&mut self) -> SessionId;
    fn set_stalled(&mut self, session: SessionId, stalled: bool);
    /// All that has come since the last call.
    fn arrivals(&mut self, session: SessionId) -> Arrivals;
    fn leave(&mut self, session: SessionId);
    /// Lets a link that the hub has closed end. Gives its last arrivals and the code that it got.
    fn finish(&mut self, session: SessionId) -> (Arrivals, Option<CloseCode>);
}

pub(crate) fn heard(incoming: Incoming<Events>) -> Heard {
    match incoming {
        Incoming::Event { tick, event, .. } => Heard::Event(tick, event),
        Incoming::State { tick, bytes, .. } => Heard::State(tick, bytes.to_vec()),
        Incoming::Lost(lost) => Heard::Lost(lost.count),
        other => panic!("the model knows nothing of {other:?}"),
    }
}

impl Rig for TestHub<Events> {
    const SIGHT: Sight = Sight::EventsWithGameIds;

    fn link(&self) -> LinkTraits {
        LinkTraits { stalls_on_a_frame: false, has_datagrams: false }
    }

    fn hub(&mut self) -> &mut Hub<Events> {
        self
    }

    fn join(&mut self) -> SessionId {
        TestHub::join(self)
    }

    fn set_stalled(&mut self, session: SessionId, stalled: bool) {
        if stalled {
            self.stall(session);
        } else {
            self.resume(session);
        }
    }

    fn arrivals(&mut self, session: SessionId) -> Arrivals {
        let mut arrivals = Arrivals::default();
        for incoming in self.received(session) {
            arrivals.hear(heard(incoming));
        }
        arrivals
    }

    fn leave(&mut self, session: SessionId) {
        TestHub::leave(self, session);
    }

    fn finish(&mut self, session: SessionId) -> (Arrivals, Option<CloseCode>) {
        let code = self.closed(session).map(|closed| closed.code);
        (self.arrivals(session), code)
    }
}

/// Takes frames straight from the hub's seam, which is cheap enough for thousands of sessions.
pub(crate) struct Ports {
    hub: Hub<Events>,
    /// With whether each is stalled.
    ports: HashMap<SessionId, (Port, bool)>,
}

impl Ports {
    pub(crate) fn new(config: Config) -> Self {
        Self { hub: Hub::new(config).unwrap(), ports: HashMap::new() }
    }
}

impl Rig for Ports {
    const SIGHT: Sight = Sight::Bytes;

    fn link(&self) -> LinkTraits {
        LinkTraits { stalls_on_a_frame: true, has_datagrams: false }
    }

    fn hub(&mut self) -> &mut Hub<Events> {
        &mut self.hub
    }

    fn join(&mut self) -> SessionId {
        let port = self.hub.acceptor().open(()).unwrap();
        let session = port.session();
        self.ports.insert(session, (port, false));
        session
    }

    fn set_stalled(&mut self, session: SessionId, stalled: bool) {
        self.ports.get_mut(&session).unwrap().1 = stalled;
    }

    fn arrivals(&mut self, session: SessionId) -> Arrivals {
        let mut arrivals = Arrivals::default();
        if let Some((port, false)) = self.ports.get_mut(&session) {
            arrivals.frames = std::iter::from_fn(|| port.consume_frame(<[u8]>::to_vec)).collect();
        }
        arrivals
    }

    fn leave(&mut self, session: SessionId) {
        self.ports.remove(&session);
    }

    fn finish(&mut self, session: SessionId) -> (Arrivals, Option<CloseCode>) {
        self.set_stalled(session, false);
        let arrivals = self.arrivals(session);
        let (port, _) = self.ports.remove(&session).unwrap();
        (arrivals, port.closed().map(|closed| closed.code))
    }
}
