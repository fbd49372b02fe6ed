//! Draws `docs/pictures/boundary-burst.svg`, which shows how each rate limiting algorithm treats a
//! burst of requests that straddles the end of a window.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;
use ratelimit::{AnyAlgorithm, Keyed, Kind, ManualClock, Time};

const PICTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/pictures");
const FONT: (&str, u32) = ("sans-serif", 17);
const BLUE: RGBColor = RGBColor(0, 114, 178);
const ORANGE: RGBColor = RGBColor(213, 94, 0);

/// Sends ten requests, spread over the second before and the second after a window's end. Returns
/// the time of each, in seconds, and whether it was admitted.
fn burst(kind: Kind) -> Result<Vec<(f64, bool)>, Box<dyn Error>> {
    let clock = ManualClock::new();
    let limiter = Keyed::with_clock(AnyAlgorithm::new(kind, "5/10s".parse()?)?, &clock);
    let request = |millis: u64| {
        clock.set(Time::from_millis(millis));
        (millis as f64 / 1e3, limiter.check("client").allowed)
    };
    Ok((9_100..11_000).step_by(200).map(request).collect())
}

fn draw_boundary_burst(file: &Path) -> Result<(), Box<dyn Error>> {
    let kinds = [Kind::TokenBucket, Kind::SlidingCounter, Kind::SlidingLog, Kind::FixedWindow];
    let page = SVGBackend::new(file, (720, 260)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .caption("A limit of 5 in 10 s, with a window ending at 10 s: admitted (dot) and refused (cross)", FONT)
        .margin(20)
        .x_label_area_size(30)
        .y_label_area_size(120)
        .build_cartesian_2d(9.0..11.0, (0..kinds.len() - 1).into_segmented())?;
    let label = |position: &SegmentValue<usize>| match position {
        SegmentValue::CenterOf(index) => kinds[*index].to_string(),
        _ => String::new(),
    };
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(FONT)
        .x_labels(5)
        .y_label_formatter(&label);
    mesh.x_label_formatter(&|second| format!("{second} s")).draw()?;
    for (index, kind) in kinds.into_iter().enumerate() {
        for (second, is_admitted) in burst(kind)? {
            let position = (second, SegmentValue::CenterOf(index));
            match is_admitted {
                true => chart.draw_series([Circle::new(position, 8, BLUE.filled())])?,
                false => chart.draw_series([Cross::new(position, 6, ORANGE.stroke_width(2))])?,
            };
        }
    }
    Ok(page.present()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    draw_boundary_burst(&Path::new(PICTURES).join("boundary-burst.svg"))
}
