//! Interleaved timing, so that a noisy spell on the machine hits every contender alike.

use std::time::{Duration, Instant};

const ROUNDS: usize = 11;
/// How long one job runs before the next has its turn.
const TURN: Duration = Duration::from_millis(25);

/// The median seconds of one call of each job.
pub fn interleaved<J: FnMut()>(jobs: &mut [J]) -> Vec<f64> {
    let mut samples: Vec<Vec<f64>> = vec![Vec::new(); jobs.len()];
    for _ in 0..ROUNDS {
        for (job, samples) in jobs.iter_mut().zip(&mut samples) {
            samples.push(turn(job));
        }
    }
    samples.iter_mut().map(|samples| median(samples)).collect()
}

/// The median call of one turn. The first call only refills the caches that the previous job
/// emptied, unless it is so long that they cannot matter.
fn turn(job: &mut impl FnMut()) -> f64 {
    let first = seconds(&mut *job);
    if first > 4.0 * TURN.as_secs_f64() {
        return first;
    }
    let start = Instant::now();
    let mut samples = vec![seconds(&mut *job)];
    while start.elapsed() < TURN {
        samples.push(seconds(&mut *job));
    }
    median(&mut samples)
}

pub fn seconds(job: impl FnOnce()) -> f64 {
    let start = Instant::now();
    job();
    start.elapsed().as_secs_f64()
}

pub fn median(samples: &mut [f64]) -> f64 {
    percentile(samples, 50)
}

pub fn percentile(samples: &mut [f64], percent: usize) -> f64 {
    let rank = samples.len() * percent / 100;
    *samples.select_nth_unstable_by(rank, f64::total_cmp).1
}
