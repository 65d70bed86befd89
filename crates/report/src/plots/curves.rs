//! Points with a range each, joined by lines. Every panel has a horizontal axis of its own.

use askama::Template;

use super::{
    axis::{Axis, Tick},
    figure::{Figure, Key, Panel},
    marker::{Marker, Style},
};

/// In pixels, from the top left.
const WIDTH: f64 = 340.0;
const HEIGHT: f64 = 212.0;
const LEFT: f64 = 72.0;
const RIGHT: f64 = 314.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 170.0;
/// The characters of tick labels that fit across a panel, with a space after each label.
const AXIS_CHARACTERS: usize = 32;

pub struct CurvePanel {
    /// May be empty.
    pub title: String,
    /// `[series, points]`, from left to right.
    pub curves: Vec<Vec<CurvePoint>>,
}

pub struct CurvePoint {
    pub x: f64,
    pub y: f64,
    /// Of `y`.
    pub range: [f64; 2],
    /// Shows when the pointer rests on the point.
    pub tip: String,
}

/// The titles of the axes, which may be empty. All panels share the vertical one.
#[derive(Clone, Copy)]
pub struct CurveAxes {
    pub across: &'static str,
    pub up: &'static str,
    /// Whether both axes have one scale, with a line where they are equal.
    pub has_diagonal: bool,
}

#[derive(Template)]
#[template(path = "curves.html")]
struct Html<'a> {
    title: &'a str,
    x_title: &'a str,
    y_title: &'a str,
    x_ticks: &'a [Tick],
    y_ticks: &'a [Tick],
    has_diagonal: bool,
    lines: Vec<PlacedLine<'a>>,
}

struct PlacedLine<'a> {
    style: Style,
    markers: Vec<Marker<'a>>,
    /// Upright strokes, each as its x and its two ends.
    ranges: Vec<[f64; 3]>,
}

impl Figure {
    pub fn curves(caption: impl Into<String>, series: &[String], axes: CurveAxes, panels: &[CurvePanel]) -> Self {
        Self::curves_at_ticks(caption, series, axes, &[], panels)
    }

    /// With these `ticks`, of an x and a short label each, across every panel, and heights from zero. Without any, the
    /// axes follow the points.
    pub fn curves_at_ticks(
        caption: impl Into<String>,
        series: &[String],
        axes: CurveAxes,
        ticks: &[(f64, String)],
        panels: &[CurvePanel],
    ) -> Self {
        let points = || panels.iter().flat_map(|panel| &panel.curves).flatten();
        let mut heights: Vec<f64> = points().flat_map(|point| [point.y, point.range[0], point.range[1]]).collect();
        heights.extend(points().filter(|_| axes.has_diagonal).map(|point| point.x));
        heights.extend((!ticks.is_empty()).then_some(0.0));
        let up = Axis::covering(heights.iter().copied(), [BOTTOM, TOP]);
        let draw = |CurvePanel { title, curves }: &CurvePanel| {
            let own = curves.iter().flatten().map(|point| point.x).chain(ticks.iter().map(|tick| tick.0)).collect();
            let across = Axis::covering(if axes.has_diagonal { heights.clone() } else { own }, [LEFT, RIGHT]);
            let given =
                ticks.iter().map(|(x, label)| Tick { at: across.position(*x), label: label.clone(), is_zero: false });
            let x_ticks = if ticks.is_empty() { thinned(across.ticks()) } else { given.collect() };
            let html = Html {
                title: if title.is_empty() { axes.up } else { title },
                x_title: axes.across,
                y_title: axes.up,
                x_ticks: &x_ticks,
                y_ticks: &up.ticks(),
                has_diagonal: axes.has_diagonal,
                lines: curves.iter().enumerate().map(|(series, it)| placed(Style(series), it, &across, &up)).collect(),
            };
            Panel { title: title.clone(), html: html.to_string() }
        };
        let layout = if panels.len() == 1 { "single" } else { "small" };
        Self {
            caption: caption.into(),
            legend: Key::of_series(series),
            layout,
            panels: panels.iter().map(draw).collect(),
        }
    }
}

/// Labels that would touch give way to every second or third.
fn thinned(ticks: Vec<Tick>) -> Vec<Tick> {
    let longest = ticks.iter().map(|tick| tick.label.len() + 1).max().unwrap_or(1);
    let stride = (longest * (ticks.len() - 1)).div_ceil(AXIS_CHARACTERS);
    ticks.into_iter().step_by(stride).collect()
}

fn placed<'a>(style: Style, points: &'a [CurvePoint], across: &Axis, up: &Axis) -> PlacedLine<'a> {
    let drawn = || points.iter().filter(|point| point.x.is_finite() && point.y.is_finite());
    let marker = |point: &'a CurvePoint| Marker {
        style,
        x: format!("{:.1}", across.position(point.x)),
        y: up.position(point.y),
        tip: &point.tip,
    };
    let ranges = drawn().filter(|point| point.range[0] < point.range[1]);
    let ranges =
        ranges.map(|point| [across.position(point.x), up.position(point.range[0]), up.position(point.range[1])]);
    PlacedLine { style, markers: drawn().map(marker).collect(), ranges: ranges.collect() }
}
