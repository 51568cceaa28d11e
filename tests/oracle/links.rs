//! The real hub, connection and client over a real link.
//!
//! All of it runs on one thread, and only while the rig waits for something. A gate on the server's
//! end stalls the link and counts what was offered to it; a tap on the client's end records what
//! came. So the rig knows when all has settled, and no clock decides anything.

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use subs_runtime::link::{DatagramSender, Link, LinkReceiver, LinkSender, RecvError};
use subs_runtime::prelude::*;
use subs_tests::links::Kind;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::events::Events;
use crate::queue::{Arrivals, DATAGRAM, LinkTraits, TICK};
use crate::rigs::{Rig, Sight, heard};

const KICK: u8 = 9;
const QUIET_TICK: u8 = 11;
/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Default)]
struct Wire {
    stalled: bool,
    /// The bytes of all frames and datagrams that the connection has begun to send.
    offered: u64,
    /// How many of them wait at the gate.
    held: u64,
    /// How many the client has had.
    arrived: u64,
    sending: bool,
    arrivals: Arrivals,
}

/// One part of a link, watched.
struct Watched<Part>(Part, watch::Sender<Wire>);

impl<Part> Watched<Part> {
    fn wait(&self, ready: fn(&Wire) -> bool) -> impl Future<Output = ()> + use<Part> {
        let mut wire = self.1.subscribe();
        async move { drop(wire.wait_for(ready).await) }
    }
}

impl<S: LinkSender> LinkSender for Watched<S> {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        if let TICK | QUIET_TICK = message[0] {
            self.1.send_modify(|wire| {
                wire.held = message.len() as u64;
                wire.offered += wire.held;
            });
            self.wait(|wire| !wire.stalled).await;
            self.1.send_modify(|wire| (wire.held, wire.sending) = (0, true));
        } else if message[0] == KICK {
            // It must not overtake the last tick's datagrams.
            self.wait(|wire| wire.arrived == wire.offered).await;
        }
        let sent = self.0.send(message).await;
        self.1.send_modify(|wire| wire.sending = false);
        sent
    }

    async fn close(&mut self, code: CloseCode, reason: &str) {
        self.0.close(code, reason).await;
    }
}

impl<D: DatagramSender> DatagramSender for Watched<D> {
    fn supports_unreliable(&self) -> bool {
        self.0.supports_unreliable()
    }

    fn try_send_unreliable(&mut self, datagram: &[u8]) -> bool {
        self.1.send_modify(|wire| wire.offered += datagram.len() as u64);
        self.0.try_send_unreliable(datagram)
    }
}

impl<R: LinkReceiver> LinkReceiver for Watched<R> {
    async fn recv(&mut self, max_bytes: usize) -> Result<&[u8], RecvError> {
        let message = self.0.recv(max_bytes).await?;
        self.1.send_modify(|wire| {
            match message[0] {
                TICK | QUIET_TICK => wire.arrivals.frames.push([&[TICK], &message[1..]].concat()),
                DATAGRAM => wire.arrivals.datagrams.push(message.to_vec()),
                _ => return,
            }
            wire.arrived += message.len() as u64;
        });
        Ok(message)
    }

    async fn drain(&mut self) {
        self.0.drain().await;
    }
}

struct Peer {
    client: Client<Events>,
    wire: watch::Sender<Wire>,
    connection: JoinHandle<()>,
}

pub(crate) struct Links {
    kind: Kind,
    has_datagrams: bool,
    hub: Hub<Events>,
    peers: HashMap<SessionId, Peer>,
    runtime: Runtime,
}

impl Links {
    pub(crate) fn new(kind: Kind, config: Config) -> Self {
        Self {
            kind,
            has_datagrams: false,
            hub: Hub::new(config).unwrap(),
            peers: HashMap::new(),
            runtime: Builder::new_current_thread().enable_all().build().unwrap(),
        }
    }

    fn run_until(&self, what: &str, done: impl Fn() -> bool) {
        let start = Instant::now();
        self.runtime.block_on(async {
            while !done() {
                assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
                tokio::task::yield_now().await;
            }
        });
    }
}

impl Rig for Links {
    const SIGHT: Sight = Sight::BytesAndEvents;

    fn link(&self) -> LinkTraits {
        LinkTraits { stalls_on_a_frame: true, has_datagrams: self.has_datagrams }
    }

    fn hub(&mut self) -> &mut Hub<Events> {
        &mut self.hub
    }

    fn join(&mut self) -> SessionId {
        let peer = self.runtime.block_on(async {
            let [server, client] = self.kind.pair().await;
            self.has_datagrams = server.datagrams.supports_unreliable();
            let wire = watch::Sender::new(Wire::default());
            let gated = Link::new(Watched(server.sender, wire.clone()), server.receiver)
                .with_datagrams(Watched(server.datagrams, wire.clone()));
            let tapped = Link::new(client.sender, Watched(client.receiver, wire.clone()));
            let connection = tokio::spawn(self.hub.acceptor().serve(gated));
            let builder = Client::builder().handshake_timeout(PATIENCE);
            let client = builder.connect(tapped).await.unwrap();
            Peer { client, wire, connection }
        });
        let session = peer.client.session();
        self.peers.insert(session, peer);
        session
    }

    fn set_stalled(&mut self, session: SessionId, stalled: bool) {
        let wire = &self.peers[&session].wire;
        wire.send_modify(|wire| wire.stalled = stalled);
    }

    fn arrivals(&mut self, session: SessionId) -> Arrivals {
        let handed_over = self.hub.session_stats(session).unwrap().traffic.bytes;
        self.run_until("what the hub handed to the link", || {
            let wire = self.peers[&session].wire.borrow();
            let held = if wire.stalled { wire.held } else { 0 };
            wire.arrived + held == handed_over && !wire.sending
        });
        let Peer { client, wire, .. } = self.peers.get_mut(&session).unwrap();
        let mut arrivals = Arrivals::default();
        wire.send_modify(|wire| arrivals = std::mem::take(&mut wire.arrivals));
        while let Ok(Some(incoming)) = client.try_recv() {
            arrivals.hear(heard(incoming));
        }
        arrivals
    }

    fn leave(&mut self, session: SessionId) {
        let Peer { client, connection, .. } = self.peers.remove(&session).unwrap();
        drop(client);
        self.run_until("the link to end", || connection.is_finished());
    }

    fn finish(&mut self, session: SessionId) -> (Arrivals, Option<CloseCode>) {
        self.set_stalled(session, false);
        let arrivals = self.arrivals(session);
        let Peer { mut client, connection, .. } = self.peers.remove(&session).unwrap();
        self.run_until("the link to end", || connection.is_finished());
        let end = self.runtime.block_on(client.recv());
        (arrivals, end.err().map(|closed| closed.code))
    }
}
