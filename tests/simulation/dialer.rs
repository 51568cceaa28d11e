//! Opens one player's links: the first, and one for each attempt to return.

use std::io;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use subs_runtime::Acceptor;
use subs_runtime::link::{DatagramSender, Link, LinkReceiver, LinkSender};
use tokio::task::JoinHandle;

use crate::freezer::Freezer;
use crate::network::{Cut, Path};
use crate::trace::{Seen, Trace, lock};
use crate::world::Sabotage;

#[derive(Clone)]
pub(crate) struct Dialer(Arc<Mutex<State>>);

struct State {
    rng: Rng,
    trace: Trace,
    paths: Vec<Path>,
    tasks: Vec<JoinHandle<()>>,
    /// For how many more steps no link can be opened.
    outage_steps: u32,
    /// Whether returns are cut too.
    is_faulty: bool,
}

impl Dialer {
    /// Its first path is there at once, so that a fault can strike before it is dialed.
    pub(crate) fn new(mut rng: Rng, trace: Trace, is_faulty: bool) -> Self {
        let (paths, tasks) = (vec![Path::new(rng.fork(), trace.clone())], Vec::new());
        Self(Arc::new(Mutex::new(State { rng, trace, paths, tasks, outage_steps: 0, is_faulty })))
    }

    pub(crate) fn dial(
        &self,
        acceptor: &Acceptor<usize>,
        freezer: &Freezer,
        sabotage: Option<Sabotage>,
    ) -> io::Result<
        Link<impl LinkSender + use<>, impl LinkReceiver + use<>, impl DatagramSender + use<>>,
    > {
        let State { rng, trace, paths, tasks, outage_steps, is_faulty } = &mut *lock(&self.0);
        if !tasks.is_empty() {
            if *outage_steps > 0 {
                return Err(io::ErrorKind::NetworkUnreachable.into());
            }
            let path = Path::new(rng.fork(), trace.clone());
            let is_other_kind = path.has_datagrams() != paths[paths.len() - 1].has_datagrams();
            trace.count(Seen::OtherKindOfLink, is_other_kind);
            if *is_faulty && rng.u8(..3) == 0 {
                // In `REATTACH`, in its answer, or in the replay.
                path.cut(Cut::any(rng, 120));
                trace.count(Seen::CutInReturn, true);
            }
            paths.push(path);
        }
        let path = &paths[paths.len() - 1];
        tasks.push(tokio::spawn(freezer.clone().hold(acceptor.serve(path.server_end()))));
        Ok(path.client_end(sabotage))
    }

    /// The newest.
    pub(crate) fn path(&self) -> Path {
        lock(&self.0).paths.last().unwrap().clone()
    }

    pub(crate) fn start_outage(&self, steps: u32) {
        let state = &mut *lock(&self.0);
        state.outage_steps = state.outage_steps.max(steps);
    }

    pub(crate) fn next_step(&self) {
        let state = &mut *lock(&self.0);
        state.outage_steps = state.outage_steps.saturating_sub(1);
    }

    pub(crate) fn heal(&self) {
        let state = &mut *lock(&self.0);
        (state.outage_steps, state.is_faulty) = (0, false);
        state.paths.iter().for_each(Path::heal);
    }

    /// The server's task for each link.
    pub(crate) fn take_tasks(&self) -> Vec<JoinHandle<()>> {
        std::mem::take(&mut lock(&self.0).tasks)
    }
}
