//! What the figures were taken on.

use crate::report::{Report, Table};
use anyhow::{Context, Result};
use std::process::Command;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

pub fn run() -> Result<Report> {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()))?;
    let processor = system.cpus().first().context("no processor is listed")?.brand().to_owned();
    let compiler = Command::new("rustc").arg("--version").output().context("running rustc")?.stdout;

    let mut table = Table::new(["processor", "cores", "widest SIMD", "system", "compiler"]);
    table.row(
        &processor,
        [
            std::thread::available_parallelism()?.to_string(),
            simd().to_owned(),
            format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            String::from_utf8(compiler)?.trim().to_owned(),
        ],
    );
    Ok(Report { tables: vec![table], ..Report::default() })
}

fn simd() -> &'static str {
    cfg_select! {
        target_arch = "x86_64" => {
            if is_x86_feature_detected!("avx512f") {
                "AVX-512"
            } else if is_x86_feature_detected!("avx2") {
                "AVX2"
            } else {
                "SSE"
            }
        }
        target_arch = "aarch64" => { "NEON" }
        _ => { "unknown" }
    }
}
