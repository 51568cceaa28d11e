//! A byte stream that behaves as TCP does on a bad path, with datagrams beside it. The runtime's
//! own stream framing runs on top.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::{self, ErrorKind, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use fastrand::Rng;
use subs_runtime::link::{DatagramSender, Link, LinkReceiver, LinkSender, RecvError};
use subs_runtime::tcp;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep_until};

use crate::trace::{Seen, Trace, lock};
use crate::world::Sabotage;

const MAX_LATENCY_MS: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    ToClient,
    ToServer,
}

pub(crate) const DIRECTIONS: [Direction; 2] = [Direction::ToClient, Direction::ToServer];

/// A break that comes once so many more bytes have been read in one direction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    direction: Direction,
    after_bytes: usize,
    /// The end that reads this direction is not told, and hears only silence.
    unnoticed: Option<Direction>,
}

impl Cut {
    pub(crate) fn any(rng: &mut Rng, max_bytes: usize) -> Self {
        let unnoticed = DIRECTIONS.get(rng.usize(..4)).copied();
        Self {
            direction: DIRECTIONS[rng.usize(..2)],
            after_bytes: rng.usize(..max_bytes),
            unnoticed,
        }
    }
}

/// The path between one client and the server.
#[derive(Clone)]
pub(crate) struct Path(Arc<Mutex<State>>);

struct State {
    rng: Rng,
    trace: Trace,
    latency_ms: u64,
    /// How many bytes may be written and not yet read, in each direction.
    window: usize,
    split_percent: u8,
    loss_percent: u8,
    has_datagrams: bool,
    is_reset: bool,
    cut: Option<Cut>,
    pipes: [Pipe; 2],
}

#[derive(Default)]
struct Pipe {
    bytes: VecDeque<u8>,
    /// When each write arrives, and its length. An empty one is the end of the stream.
    writes: VecDeque<(Instant, usize)>,
    /// In the order in which they arrive.
    datagrams: VecDeque<(Instant, Vec<u8>)>,
    is_stalled: bool,
    /// The end that reads it does not know of the reset.
    is_unaware: bool,
    is_finished: bool,
    /// The end that reads it has been dropped.
    is_deserted: bool,
    reader: Option<Waker>,
    writer: Option<Waker>,
}

fn wake(waker: &mut Option<Waker>) {
    if let Some(waker) = waker.take() {
        waker.wake();
    }
}

impl State {
    fn arrival(&mut self) -> Instant {
        let latency_ms = self.rng.u64(self.latency_ms / 3..=self.latency_ms);
        self.trace.count(Seen::LongestLatency, latency_ms == MAX_LATENCY_MS);
        Instant::now() + Duration::from_millis(latency_ms)
    }

    fn push(&mut self, direction: Direction, bytes: &[u8]) {
        let arrival = self.arrival();
        let pipe = &mut self.pipes[direction as usize];
        if pipe.is_finished {
            return;
        }
        pipe.is_finished = bytes.is_empty();
        pipe.bytes.extend(bytes);
        pipe.writes.push_back((arrival, bytes.len()));
        if pipe.writes.len() == 1 {
            wake(&mut pipe.reader);
        }
        if pipe.is_deserted && !bytes.is_empty() {
            self.reset();
        }
    }

    /// Destroys all that is on its way, in both directions.
    fn reset(&mut self) {
        self.is_reset = true;
        for pipe in &mut self.pipes {
            pipe.datagrams.clear();
            wake(&mut pipe.reader);
            wake(&mut pipe.writer);
        }
    }
}

impl Path {
    pub(crate) fn new(mut rng: Rng, trace: Trace) -> Self {
        Self(Arc::new(Mutex::new(State {
            latency_ms: [0, 20, rng.u64(..MAX_LATENCY_MS), MAX_LATENCY_MS][rng.usize(..4)],
            window: [2048, 8192][rng.usize(..2)],
            split_percent: [0, 10, 50][rng.usize(..3)],
            loss_percent: [0, 10, 40][rng.usize(..3)],
            has_datagrams: rng.bool(),
            is_reset: false,
            pipes: Default::default(),
            cut: None,
            rng,
            trace,
        })))
    }

    pub(crate) fn server_end(
        &self,
    ) -> Link<impl LinkSender + use<>, impl LinkReceiver + use<>, impl DatagramSender + use<>> {
        self.end(Direction::ToServer, Direction::ToClient, None)
    }

    pub(crate) fn client_end(
        &self,
        sabotage: Option<Sabotage>,
    ) -> Link<impl LinkSender + use<>, impl LinkReceiver + use<>, impl DatagramSender + use<>> {
        self.end(Direction::ToClient, Direction::ToServer, sabotage)
    }

    fn end(
        &self,
        reads: Direction,
        writes: Direction,
        sabotage: Option<Sabotage>,
    ) -> Link<impl LinkSender + use<>, impl LinkReceiver + use<>, impl DatagramSender + use<>> {
        let link = tcp::link(End { path: self.clone(), reads, writes, alarm: Alarm::new() });
        let receiver = Receiver {
            stream: link.receiver,
            path: self.clone(),
            reads,
            alarm: Alarm::new(),
            lent: Vec::new(),
            sabotage,
            repeat: false,
        };
        Link::new(link.sender, receiver).with_datagrams(Datagrams(self.clone(), writes))
    }

    pub(crate) fn has_datagrams(&self) -> bool {
        lock(&self.0).has_datagrams
    }

    pub(crate) fn cut(&self, cut: Cut) {
        lock(&self.0).cut = Some(cut);
    }

    /// No cut is to come, and both ends know of any that has.
    pub(crate) fn heal(&self) {
        let state = &mut *lock(&self.0);
        state.cut = None;
        state.pipes.iter_mut().for_each(|pipe| pipe.is_unaware = false);
        if state.is_reset {
            state.reset();
        }
    }

    pub(crate) fn set_stalled(&self, direction: Direction, is_stalled: bool) {
        let pipe = &mut lock(&self.0).pipes[direction as usize];
        pipe.is_stalled = is_stalled;
        wake(&mut pipe.reader);
    }

    pub(crate) fn reset(&self) {
        lock(&self.0).reset();
    }

    /// Adds `bytes` to the stream, wherever its writer has got to.
    pub(crate) fn inject(&self, direction: Direction, bytes: &[u8]) {
        lock(&self.0).push(direction, bytes);
    }
}

struct Alarm(Pin<Box<Sleep>>);

impl Alarm {
    fn new() -> Self {
        Self(Box::pin(sleep_until(Instant::now())))
    }

    fn poll_until(&mut self, due: Instant, context: &mut Context<'_>) -> Poll<()> {
        if due <= Instant::now() {
            return Poll::Ready(());
        }
        if self.0.deadline() != due {
            self.0.as_mut().reset(due);
        }
        self.0.as_mut().poll(context)
    }
}

/// One socket.
struct End {
    path: Path,
    reads: Direction,
    writes: Direction,
    alarm: Alarm,
}

impl AsyncRead for End {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let end = self.get_mut();
        let state = &mut *lock(&end.path.0);
        if let Some(cut) =
            state.cut.take_if(|cut| cut.direction == end.reads && cut.after_bytes == 0)
        {
            cut.unnoticed
                .inspect(|&reads| state.pipes[reads as usize].is_unaware = !state.is_reset);
            state.reset();
        }
        let pipe = &mut state.pipes[end.reads as usize];
        pipe.reader = Some(context.waker().clone());
        match (state.is_reset, pipe.is_unaware) {
            (true, true) => return Poll::Pending,
            (true, false) => return Poll::Ready(Err(ErrorKind::ConnectionReset.into())),
            (false, _) => {}
        }
        let Some(&(due, _)) = pipe.writes.front().filter(|_| !pipe.is_stalled) else {
            return Poll::Pending;
        };
        ready!(end.alarm.poll_until(due, context));

        let cut = state.cut.as_mut().filter(|cut| cut.direction == end.reads);
        let room = buffer.remaining().min(cut.as_ref().map_or(usize::MAX, |cut| cut.after_bytes));
        let (now, mut len, mut writes) = (Instant::now(), 0, 0);
        while let Some((due, unread @ 1..)) = pipe.writes.front_mut()
            && *due <= now
            && len < room
        {
            let taken = (room - len).min(*unread);
            (len, writes, *unread) = (len + taken, writes + 1, *unread - taken);
            pipe.writes.pop_front_if(|(_, unread)| *unread == 0);
        }
        buffer.put_slice(&pipe.bytes.make_contiguous()[..len]);
        pipe.bytes.drain(..len);
        cut.into_iter().for_each(|cut| cut.after_bytes -= len);
        wake(&mut pipe.writer);
        state.trace.count(Seen::MergedWrites, writes > 1);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for End {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let state = &mut *lock(&self.path.0);
        if state.is_reset && state.pipes[self.reads as usize].is_unaware {
            return Poll::Ready(Ok(slices.iter().map(|slice| slice.len()).sum()));
        }
        let pipe = &mut state.pipes[self.writes as usize];
        if state.is_reset || pipe.is_finished {
            return Poll::Ready(Err(ErrorKind::BrokenPipe.into()));
        }
        let room = state.window.saturating_sub(pipe.bytes.len());
        if room == 0 {
            pipe.writer = Some(context.waker().clone());
            state.trace.count(Seen::BlockedWrite, true);
            return Poll::Pending;
        }
        let mut bytes = Vec::with_capacity(slices.iter().map(|slice| slice.len()).sum());
        slices.iter().for_each(|slice| bytes.extend_from_slice(slice));
        let mut len = bytes.len().min(room);
        if len > 1 && state.rng.u8(..100) < state.split_percent {
            len = state.rng.usize(1..len);
            state.trace.count(Seen::SplitWrite, true);
        }
        state.push(self.writes, &bytes[..len]);
        Poll::Ready(Ok(len))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        lock(&self.path.0).push(self.writes, &[]);
        Poll::Ready(Ok(()))
    }
}

/// As with a real socket, closing with input unread resets the connection.
impl Drop for End {
    fn drop(&mut self) {
        let mut state = lock(&self.path.0);
        state.push(self.writes, &[]);
        let input = &mut state.pipes[self.reads as usize];
        input.is_deserted = true;
        if !input.bytes.is_empty() {
            state.reset();
        }
    }
}

struct Datagrams(Path, Direction);

impl DatagramSender for Datagrams {
    fn supports_unreliable(&self) -> bool {
        self.0.has_datagrams()
    }

    fn try_send_unreliable(&mut self, datagram: &[u8]) -> bool {
        let state = &mut *lock(&self.0.0);
        if state.is_reset || state.rng.u8(..100) < state.loss_percent {
            let is_refused = state.rng.u8(..4) == 0;
            state
                .trace
                .count(if is_refused { Seen::RefusedDatagram } else { Seen::LostDatagram }, true);
            return !is_refused;
        }
        let arrival = state.arrival();
        let pipe = &mut state.pipes[self.1 as usize];
        let place = pipe.datagrams.partition_point(|(due, _)| *due <= arrival);
        state.trace.count(Seen::ReorderedDatagram, place < pipe.datagrams.len());
        pipe.datagrams.insert(place, (arrival, datagram.to_vec()));
        if place == 0 {
            wake(&mut pipe.reader);
        }
        true
    }
}

/// Merges the datagrams into the stream's messages.
struct Receiver<R> {
    stream: R,
    path: Path,
    reads: Direction,
    alarm: Alarm,
    lent: Vec<u8>,
    sabotage: Option<Sabotage>,
    repeat: bool,
}

impl<R: LinkReceiver> LinkReceiver for Receiver<R> {
    async fn recv(&mut self, max_bytes: usize) -> Result<&[u8], RecvError> {
        if std::mem::take(&mut self.repeat) {
            return Ok(&self.lent);
        }
        // The stream's read has left the waker that a new datagram wakes.
        let datagram = poll_fn(|context| {
            let pipe = &mut lock(&self.path.0).pipes[self.reads as usize];
            let Some(&(due, _)) = pipe.datagrams.front() else {
                return Poll::Pending;
            };
            ready!(self.alarm.poll_until(due, context));
            Poll::Ready(pipe.datagrams.pop_front().unwrap().1)
        });
        tokio::select! {
            biased;
            message = self.stream.recv(max_bytes) => message?.clone_into(&mut self.lent),
            datagram = datagram => self.lent = datagram,
        }
        match (self.sabotage, &mut self.lent[..]) {
            (Some(Sabotage::SwallowFrame), [3 | 11, tick, ..]) if *tick % 16 == 0 => {
                self.lent.truncate(5)
            }
            (Some(Sabotage::RepeatFrame), [3 | 11, tick, ..]) if *tick % 16 == 0 => {
                self.repeat = true
            }
            (Some(Sabotage::UnderstateLoss), [3 | 11, _, _, _, _, 2, 1, 0, 0, count, ..]) => {
                *count -= 1
            }
            // A client passes over a block of an unknown kind.
            (Some(Sabotage::SwallowChanges), [3 | 11, _, _, _, _, kind @ 7, ..]) => *kind = 200,
            _ => {}
        }
        Ok(&self.lent)
    }

    async fn drain(&mut self) {
        self.stream.drain().await;
    }
}
