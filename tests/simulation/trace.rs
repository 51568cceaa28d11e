//! What happened in one run: counts, a digest of all that anyone observed, and a story for people.

use std::fmt::{self, Write};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

macro_rules! seen {
    ($($name:ident)*) => {
        /// Each fault, and each way of meeting one, that the default seeds must show.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Seen { $($name),* }

        impl Seen {
            pub(crate) const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

seen! {
    Session Event Command State Snapshot
    Entry Change Removal Exit ViewComplete HeldBack ConvergedEntity
    LongestLatency SplitWrite MergedWrites BlockedWrite LostDatagram RefusedDatagram ReorderedDatagram
    Stall Reset Garbage Nap Flood Kick Leave Reconnect GamePause ProcessPause CatchUp
    Cut CutInReturn Outage Return OtherKindOfLink ToldAtReturn ClosedExpired
    Reply Unanswered RequestCutOff Steer
    Skip LostEvent AbandonedEvent ReliableFromBacklog StaleSnapshot DatagramOverInbox FailedHandshake
    ClosedStalled ClosedSilent ClosedOverflow ClosedMalformed ClosedBroken ExactAtClose
}

#[derive(Clone)]
pub(crate) struct Trace(Arc<Mutex<Record>>);

struct Record {
    step: u32,
    counts: [u64; Seen::ALL.len()],
    digest: DefaultHasher,
    story: String,
}

impl Default for Trace {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Record {
            step: 0,
            counts: [0; Seen::ALL.len()],
            digest: DefaultHasher::new(),
            story: String::new(),
        })))
    }
}

/// A failed check poisons what it holds, and the links are dropped after that.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Trace {
    pub(crate) fn next_step(&self) {
        lock(&self.0).step += 1;
    }

    pub(crate) fn count(&self, what: Seen, times: impl Into<u64>) {
        lock(&self.0).counts[what as usize] += times.into();
    }

    pub(crate) fn observe(&self, what: impl Hash) {
        let record = &mut *lock(&self.0);
        (record.step, what).hash(&mut record.digest);
    }

    pub(crate) fn tell(&self, line: fmt::Arguments<'_>) {
        let Record { step, story, .. } = &mut *lock(&self.0);
        writeln!(story, "step {step:>3}: {line}").unwrap();
    }

    pub(crate) fn count_of(&self, what: Seen) -> u64 {
        lock(&self.0).counts[what as usize]
    }

    pub(crate) fn story(&self) -> String {
        lock(&self.0).story.clone()
    }

    pub(crate) fn digest(&self) -> u64 {
        let record = lock(&self.0);
        let mut digest = record.digest.clone();
        (record.counts, &record.story).hash(&mut digest);
        digest.finish()
    }
}
