//! The fan-out results as an SVG image: a panel for each world, on one logarithmic axis.

use crate::contenders::{SUBS, Standings};
use crate::report::millis;
use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const SIZE: (u32, u32) = (1000, 340);
const NAMES_WIDTH: u32 = 170;
const AXIS_MILLIS: std::ops::Range<f64> = 0.003..9_000.0;
const INK: RGBColor = RGBColor(36, 41, 47);
const OURS: RGBColor = RGBColor(9, 105, 218);
const THEIRS: RGBColor = RGBColor(140, 149, 159);
const RULES: RGBColor = RGBColor(230, 233, 237);

pub fn draw(worlds: &[&str], results: &[Standings]) -> Result<String> {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let page = page
            .margin(8, 4, 0, 8)
            .titled("Milliseconds a tick, on one thread (logarithmic; less is better)", font(19))?;
        let (_, panels) = page.split_horizontally(NAMES_WIDTH);
        for (column, panel) in panels.split_evenly((1, worlds.len())).iter().enumerate() {
            let rows = &results[column].0;
            let mut chart = ChartBuilder::on(panel)
                .caption(worlds[column], font(18))
                .margin(8)
                .x_label_area_size(22)
                .build_cartesian_2d(AXIS_MILLIS.log_scale(), rows.len() as f64 - 0.5..-0.5)?;
            chart
                .configure_mesh()
                .disable_y_mesh()
                .max_light_lines(0)
                .bold_line_style(RULES)
                .axis_style(THEIRS)
                .label_style(font(14))
                .x_label_formatter(&|value| format!("{}", (value * 100.0).round() / 100.0))
                .draw()?;

            let plot = chart.plotting_area();
            for (row, &(name, seconds)) in rows.iter().enumerate() {
                let (start, end) = ((AXIS_MILLIS.start, row as f64), (seconds * 1e3, row as f64));
                let colour = if name == SUBS { OURS } else { THEIRS };
                let label = |side: HPos| {
                    font(16)
                        .color(if name == SUBS { &OURS } else { &INK })
                        .pos(Pos::new(side, VPos::Center))
                };
                plot.draw(&PathElement::new([start, end], colour.stroke_width(2)))?;
                plot.draw(
                    &(EmptyElement::at(end)
                        + Circle::new((0, 0), 5, colour.filled())
                        + Text::new(millis(seconds), (10, 0), label(HPos::Left))),
                )?;
                if column == 0 {
                    let ((x, y), (left, top)) =
                        (chart.backend_coord(&start), page.get_base_pixel());
                    page.draw_text(name, &label(HPos::Right), (x - left - 10, y - top))?;
                }
            }
        }
        page.present()?;
    }
    Ok(svg)
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}
