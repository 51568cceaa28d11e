//! What a section found: Markdown tables, and targets that are met or missed.

use std::fmt::{self, Display};

#[derive(Default)]
pub struct Report {
    pub tables: Vec<Table>,
    pub targets: Vec<Target>,
    /// An SVG image.
    pub chart: Option<String>,
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut targets = Table::new(["target", "measured", "must be", "result"]);
        for target in &self.targets {
            targets.row(&target.name, target.cells());
        }
        let tables = self.tables.iter().chain([&targets]);
        tables.filter(|table| table.rows.len() > 1).try_for_each(|table| writeln!(out, "{table}"))
    }
}

pub struct Table {
    /// The first is the header.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<'a>(header: impl IntoIterator<Item = &'a str>) -> Self {
        Self { rows: vec![header.into_iter().map(String::from).collect()] }
    }

    pub fn row(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        self.rows.push([name.to_owned()].into_iter().chain(cells).collect());
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max)
        };
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width).collect();
        for (index, row) in self.rows.iter().enumerate() {
            write!(out, "| {:<1$} |", row[0], widths[0])?;
            for (cell, width) in row.iter().zip(&widths).skip(1) {
                write!(out, " {cell:>width$} |")?;
            }
            if index == 0 {
                write!(out, "\n| {:-<1$} |", "", widths[0])?;
                widths[1..].iter().try_for_each(|width| write!(out, " {:->width$} |", ":"))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

pub struct Target {
    name: String,
    measured: f64,
    bound: Bound,
    unit: &'static str,
}

enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

impl Target {
    pub fn at_least(name: impl Into<String>, ratio: f64, bound: f64) -> Self {
        Self { name: name.into(), measured: ratio, bound: Bound::AtLeast(bound), unit: "×" }
    }

    pub fn at_most(name: impl Into<String>, ratio: f64, bound: f64) -> Self {
        Self { name: name.into(), measured: ratio, bound: Bound::AtMost(bound), unit: "×" }
    }

    /// For a figure that is no ratio.
    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    fn cells(&self) -> [String; 3] {
        let (met, sign, bound) = match self.bound {
            Bound::AtLeast(bound) => (self.measured >= bound, '≥', bound),
            Bound::AtMost(bound) => (self.measured <= bound, '≤', bound),
        };
        [
            format!("{}{}", figure(self.measured), self.unit),
            format!("{sign} {bound}{}", self.unit),
            if met { "met" } else { "**missed**" }.to_owned(),
        ]
    }
}

/// Three significant digits, or all those before the point.
pub fn figure(value: f64) -> String {
    if value >= 99.95 || value == 0.0 {
        return count(value.round() as usize);
    }
    let decimals = (2.0 - value.log10().floor()) as usize;
    format!("{value:.decimals$}")
}

pub fn millis(seconds: f64) -> String {
    format!("{} ms", figure(seconds * 1e3))
}

pub fn count(value: usize) -> String {
    thousands::Separable::separate_with_commas(&value)
}
