//! One event at a time: time to encode, time to decode, and size.

mod by_hand;
mod codecs;
mod events;

use crate::report::{Report, Table, Target, figure};
use crate::timing;
use anyhow::{Context, Result, anyhow, ensure};
use codecs::{Codec, Hand, Subs};
use events::{Chat, Explosion, Hit, Sample};
use std::{fmt::Debug, hint::black_box};

/// Too many for a branch predictor to learn, and few enough to stay in the cache.
const SAMPLES: usize = 8_192;

const EXACT: &str = "subs, exact";
const EXACT_BY_HAND: &str = "by hand, exact";
const COMPACT: &str = "subs, compact";
const COMPACT_BY_HAND: &str = "by hand, compact";

struct Score {
    name: &'static str,
    /// To encode, and to decode.
    nanos: [f64; 2],
    bytes: f64,
}

/// A macro, because a function would need each peer's traits as bounds under `cfg`.
macro_rules! measure {
    ($event:ty) => {{
        let mut rng = fastrand::Rng::with_seed(0x5eed);
        let exact: Vec<$event> = (0..SAMPLES).map(|_| Sample::random(&mut rng)).collect();
        let compact: Vec<_> = exact.iter().map(Sample::compact).collect();
        let mut heat = Heat::default();
        heat.enter::<Subs, _>(EXACT, &exact, PartialEq::eq)?;
        heat.enter::<Hand, _>(EXACT_BY_HAND, &exact, PartialEq::eq)?;
        #[cfg(feature = "peers")]
        {
            heat.enter::<codecs::peers::Wincode, _>("wincode", &exact, PartialEq::eq)?;
            heat.enter::<codecs::peers::Speedy, _>("speedy", &exact, PartialEq::eq)?;
        }
        heat.enter::<Subs, _>(COMPACT, &compact, <$event>::survived)?;
        heat.enter::<Hand, _>(COMPACT_BY_HAND, &compact, <$event>::survived)?;
        #[cfg(feature = "peers")]
        {
            heat.enter::<codecs::peers::Postcard, _>("postcard", &exact, PartialEq::eq)?;
            heat.enter::<codecs::peers::Bitcode, _>("bitcode", &exact, PartialEq::eq)?;
        }
        (stringify!($event), heat.run())
    }};
}

pub fn run() -> Result<Report> {
    let results: [(&str, Vec<Score>); 3] = [measure!(Hit), measure!(Explosion), measure!(Chat)];

    let mut table = Table::new(
        ["ns to encode / ns to decode / bytes"]
            .into_iter()
            .chain(results.iter().map(|result| result.0)),
    );
    for (row, score) in results[0].1.iter().enumerate() {
        let cell = |Score { nanos: [encode, decode], bytes, .. }: &Score| {
            [*encode, *decode, *bytes].map(figure).join(" / ")
        };
        table.row(score.name, results.iter().map(|(_, scores)| cell(&scores[row])));
    }
    let targets = results.iter().flat_map(|(event, scores)| targets(event, scores)).collect();
    Ok(Report { tables: vec![table], targets, chart: None })
}

fn targets(event: &str, scores: &[Score]) -> Vec<Target> {
    let least = |names: &[&str], measure: &dyn Fn(&Score) -> f64| {
        scores
            .iter()
            .filter(|score| names.contains(&score.name))
            .map(measure)
            .fold(f64::INFINITY, f64::min)
    };
    let mut targets: Vec<Target> = Vec::new();
    for (ours, rivals, whom, bound) in [
        (EXACT, &[EXACT_BY_HAND, "wincode", "speedy"][..], "exact, against the fastest", 1.2),
        (COMPACT, &[COMPACT_BY_HAND][..], "compact, against by hand", 1.3),
    ] {
        for (index, action) in ["encode", "decode"].into_iter().enumerate() {
            let nanos = |score: &Score| score.nanos[index];
            let ratio = least(&[ours], &nanos) / least(rivals, &nanos);
            targets.push(Target::at_most(
                format!("{event}, {whom}: time to {action}"),
                ratio,
                bound,
            ));
        }
    }
    if cfg!(feature = "peers") {
        let bytes = |score: &Score| score.bytes;
        let ratio = least(&[COMPACT], &bytes) / least(&["postcard", "bitcode"], &bytes);
        targets.push(Target::at_most(
            format!("{event}, compact, against postcard and bitcode: bytes"),
            ratio,
            1.0,
        ));
    }
    targets
}

/// The codecs that are timed together on one event.
#[derive(Default)]
struct Heat<'a> {
    sizes: Vec<(&'static str, f64)>,
    /// Two for each codec: one encodes every sample and one decodes them.
    jobs: Vec<Box<dyn FnMut() + 'a>>,
}

impl<'a> Heat<'a> {
    /// Checks that every value survives the codec, and adds its jobs.
    fn enter<C: Codec<T> + 'a, T: Debug>(
        &mut self,
        name: &'static str,
        values: &'a [T],
        survived: fn(&T, &T) -> bool,
    ) -> Result<()> {
        let (mut encoder, mut decoder) = (C::default(), C::default());
        let (mut encoded, mut spans): (Vec<u8>, Vec<std::ops::Range<usize>>) = Default::default();
        for value in values {
            let bytes =
                encoder.encode(value).with_context(|| format!("{name} cannot encode {value:?}"))?;
            let decoded = decoder
                .decode(bytes)
                .map_err(|error| anyhow!("{name} cannot decode {value:?}: {error:?}"))?;
            ensure!(survived(value, &decoded), "{name} turned {value:?} into {decoded:?}");
            spans.push(encoded.len()..encoded.len() + bytes.len());
            encoded.extend_from_slice(bytes);
        }
        self.sizes.push((name, encoded.len() as f64 / values.len() as f64));
        self.jobs.push(Box::new(move || {
            for value in values {
                black_box(encoder.encode(value).expect("checked above"));
            }
        }));
        self.jobs.push(Box::new(move || {
            for span in &spans {
                black_box(decoder.decode(&encoded[span.clone()]).as_ref().ok());
            }
        }));
        Ok(())
    }

    fn run(mut self) -> Vec<Score> {
        let seconds = timing::interleaved(&mut self.jobs);
        let nanos = seconds
            .as_chunks()
            .0
            .iter()
            .map(|pair: &[f64; 2]| pair.map(|seconds| seconds * 1e9 / SAMPLES as f64));
        self.sizes
            .into_iter()
            .zip(nanos)
            .map(|((name, bytes), nanos)| Score { name, nanos, bytes })
            .collect()
    }
}
