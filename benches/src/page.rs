//! Keeps the figures in `docs/performance.md` current.

use crate::report::Report;
use anyhow::{Context, Result};
use std::fs;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/performance.md");
const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/performance.svg");

/// Replaces what stands between `<!-- section -->` and `<!-- /section -->`.
pub fn write(section: &str, report: &Report) -> Result<()> {
    let page = fs::read_to_string(PAGE).with_context(|| format!("reading {PAGE}"))?;
    let (open, close) = (format!("<!-- {section} -->"), format!("<!-- /{section} -->"));
    let (before, rest) = page.split_once(&open).with_context(|| format!("{PAGE} lacks {open}"))?;
    let (_, after) = rest.split_once(&close).with_context(|| format!("{PAGE} lacks {close}"))?;
    fs::write(PAGE, format!("{before}{open}\n\n{report}{close}{after}"))?;
    if let Some(chart) = &report.chart {
        fs::write(CHART, chart)?;
    }
    Ok(())
}
