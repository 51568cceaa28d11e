//! Rust's side of the codec tests of a client in another language. See `fixtures/README.md`.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use subs_tests::samples::{self, SAMPLES};

const USAGE: &str = "usage: interop catalog | typescript | generate SEED COUNT | check";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let mut out = BufWriter::new(io::stdout().lock());
    match arguments {
        ["catalog"] => writeln!(out, "{}", samples::catalog().to_json())?,
        ["typescript"] => write!(out, "{}", samples::catalog().to_typescript())?,
        ["generate", seed, count] => {
            let mut rng = fastrand::Rng::with_seed(seed.parse().map_err(|_| USAGE)?);
            for sample in SAMPLES.iter().cycle().take(count.parse().map_err(|_| USAGE)?) {
                writeln!(out, "{}", sample.vector(&sample.random(&mut rng))?)?;
            }
        }
        ["check"] => {
            let mut count: usize = 0;
            for line in io::stdin().lines() {
                let line = line?;
                count += 1;
                serde_json::from_str(&line)
                    .map_err(|error| error.to_string())
                    .and_then(|vector| samples::check(&vector))
                    .map_err(|error| format!("line {count}: {error}\n{line}"))?;
            }
            writeln!(out, "{count}")?;
        }
        _ => return Err(USAGE.into()),
    }
    Ok(out.flush()?)
}
