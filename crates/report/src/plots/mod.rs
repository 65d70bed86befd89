//! Plots. Users' names are HTML beside the drawing, so that the browser wraps them in any script and none is cut.

mod axis;
mod curves;
mod dots;
mod figure;
mod heatmap;
mod marker;

pub use curves::{CurveAxes, CurvePanel, CurvePoint};
pub use dots::{Dot, DotAxis, DotPanel, DotRow};
pub use figure::Figure;
pub use heatmap::Heatmap;
