//! Notices when buffers that a spike has grown are no longer needed.

use std::time::Duration;

use crate::config::Config;

/// How long every tick must have had under half the peak's load.
const QUIET: Duration = Duration::from_secs(10);
/// A smaller peak is not worth the buffers' growing again.
const MIN_PEAK_BYTES: usize = 256 << 10;

/// Follows one kind of load, in bytes a tick.
#[derive(Default)]
pub(super) struct Spike {
    peak: usize,
    quiet_ticks: u64,
    /// The highest load of those.
    quiet_peak: usize,
}

impl Spike {
    /// Takes a tick's load, and tells whether the buffers should shrink now.
    pub(super) fn has_passed(&mut self, config: &Config, load: usize) -> bool {
        if self.peak < MIN_PEAK_BYTES || load >= self.peak / 2 {
            *self = Self { peak: self.peak.max(load), ..Self::default() };
            return false;
        }
        (self.quiet_ticks, self.quiet_peak) = (self.quiet_ticks + 1, self.quiet_peak.max(load));
        let has_passed = self.quiet_ticks >= config.ticks_in(QUIET);
        if has_passed {
            *self = Self { peak: self.quiet_peak, ..Self::default() };
        }
        has_passed
    }
}
