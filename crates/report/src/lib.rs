//! Internal to confero: the parts from which reports are built. It knows nothing of models, sites or statistics.
//!
//! A [`Page`] has [`Section`]s of paragraphs, [`Sheet`]s and [`Figure`]s. Every part holds plain text, which is
//! escaped where it is rendered. The HTML needs no other file and no script, and fits a phone and a sheet of A4.
//!
//! ```
//! use confero_report::{Page, Section, Sheet, four_digits};
//!
//! let mut errors = Sheet::new("Errors", "On test rows.", &["Model"], ["RMSE"]);
//! errors.push(&["north <new>"], [four_digits(0.25)]);
//! let page = Page { title: "A model".into(), lead: vec![], sections: vec![Section::new("Accuracy").with([errors])] };
//! assert!(page.html().contains("north &#60;new&#62;"));
//! ```

mod escape;
mod numbers;
mod page;
mod plots;
mod sheet;

pub use escape::as_typed;
pub use numbers::{four_digits, like, mean_and_deviation, percent};
pub use page::{Answer, Block, Page, Section};
pub use plots::{CurveAxes, CurvePanel, CurvePoint, Dot, DotAxis, DotPanel, DotRow, Figure, Heatmap};
pub use sheet::{Cell, Sheet};
