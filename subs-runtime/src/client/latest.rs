//! The newest unreliable command of each type.

use crate::wire::commands::Header;

#[derive(Default)]
pub(super) struct LatestCommands {
    /// By position in the set.
    by_type: Vec<Latest>,
    sequence: u64,
}

#[derive(Default)]
struct Latest {
    /// A whole `LATEST_COMMAND`.
    message: Vec<u8>,
    progress: Progress,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    Unsent,
    /// It may have been lost.
    SentAsDatagram,
    /// It has gone as a datagram, and is to go as a message too.
    ToRepeat,
    #[default]
    Done,
}

impl Latest {
    fn is_due(&self) -> bool {
        matches!(self.progress, Progress::Unsent | Progress::ToRepeat)
    }
}

impl LatestCommands {
    /// Replaces the one of its type, and tells whether it fits `max_len`.
    pub(super) fn set(&mut self, index: usize, command: &[u8], seen: u64, max_len: usize) -> bool {
        self.by_type.resize_with(self.by_type.len().max(index + 1), Latest::default);
        self.sequence += 1;
        let (header, latest) =
            (Header { seen, sequence: Some(self.sequence) }, &mut self.by_type[index]);
        let fits = header.len() + command.len() <= max_len;
        latest.progress = if fits { Progress::Unsent } else { Progress::Done };
        latest.message.clear();
        header.write(&mut latest.message);
        latest.message.extend_from_slice(command);
        fits
    }

    pub(super) fn send_datagrams(&mut self, mut send: impl FnMut(&[u8]) -> bool) {
        for latest in &mut self.by_type {
            if latest.progress == Progress::Unsent && send(&latest.message) {
                latest.progress = Progress::SentAsDatagram;
            }
        }
    }

    #[cfg(feature = "tcp")]
    pub(super) fn has_message(&self) -> bool {
        self.by_type.iter().any(Latest::is_due)
    }

    /// Tells whether there was one.
    pub(super) fn write_next(&mut self, out: &mut Vec<u8>) -> bool {
        let Some(latest) = self.by_type.iter_mut().find(|latest| latest.is_due()) else {
            return false;
        };
        latest.progress = Progress::Done;
        out.extend_from_slice(&latest.message);
        true
    }

    pub(super) fn repeat_datagrams(&mut self) {
        self.change(&[Progress::SentAsDatagram], Progress::ToRepeat);
    }

    pub(super) fn forget_sent(&mut self) {
        self.change(&[Progress::SentAsDatagram, Progress::ToRepeat], Progress::Done);
    }

    fn change(&mut self, from: &[Progress], to: Progress) {
        let chosen = self.by_type.iter_mut().filter(|latest| from.contains(&latest.progress));
        chosen.for_each(|latest| latest.progress = to);
    }
}
