//! Which site gets the weight for each site's rows.

use super::{
    Drawing, Shape,
    drawing::{room_for, shortened},
    percent,
};

/// A heatmap of more sites shows the first of them.
const MOST_SITES: usize = 40;
/// Smaller squares have no room for a figure.
const SIDE_WITH_FIGURES: f64 = 22.0;

/// `weights` is `[sites, sites]`: by the site that the rows came from, then by the site that was weighed.
pub(crate) fn heatmap(title: &str, sites: &[String], weights: &[Vec<f64>]) -> Drawing {
    let shown = &sites[..sites.len().min(MOST_SITES)];
    let side = if shown.len() <= 16 { SIDE_WITH_FIGURES } else { 14.0 };
    let (left, top) = (room_for(shown), 0.72 * room_for(shown) + 8.0);
    let mut shapes = Vec::new();
    for (row, home) in shown.iter().enumerate() {
        let along = side * (row as f64 + 0.5);
        shapes.push(Shape::label([left - 6.0, top + along], home, "end"));
        shapes.push(Shape::Label { at: [left + along, top - 8.0], text: shortened(home), style: "start", angle: -45 });
        for (column, (site, &weight)) in shown.iter().zip(&weights[row]).enumerate() {
            let at = [left + side * column as f64, top + side * row as f64];
            let tip = format!("Rows of {home}: {} to {site}", percent(weight));
            shapes.push(Shape::Square { at, side, shade: weight, tip });
            if side >= SIDE_WITH_FIGURES && weight >= 0.05 {
                let style = if weight > 0.55 { "middle small light" } else { "middle small" };
                shapes.push(Shape::label(at.map(|edge| edge + side / 2.0), &format!("{:.0}", 100.0 * weight), style));
            }
        }
    }
    let cut = (shown.len() < sites.len()).then(|| format!(" (the first {MOST_SITES} of {} sites)", sites.len()));
    let size = side * shown.len() as f64;
    Drawing {
        title: format!("{title}{}", cut.unwrap_or_default()),
        width: left + size + top,
        height: top + size + 4.0,
        shapes,
    }
}
