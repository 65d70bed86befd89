//! The outcome of fusing.

use confero_table::Task;
use serde::{Deserialize, Serialize};

use crate::{ClassPredictions, FarOut, Findings};

/// Fused predictions, `[rows]` each, in the target's units. They are NaN if no site answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    /// For classes, the position of the likeliest.
    pub prediction: Vec<f64>,
    /// `-inf` where the sites hold too few residuals for the level; `upper` is then `inf`. Classes have neither.
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    /// `None` for numbers.
    pub classes: Option<ClassPredictions>,
    /// Whether any site knows rows like this one.
    pub familiar: Vec<bool>,
    /// Whether a site withholds which rows it knows, so that a row that is not `familiar` may yet be known.
    pub is_familiar_withheld: bool,
    /// The sites that were fused, by name.
    pub answered: Vec<String>,
    /// The other sites that were asked, by name.
    pub absent: Vec<Absence>,
    /// One per name in `answered`, if the settings ask to explain.
    pub shares: Vec<Share>,
    /// Cells far outside the range of every site that has the column and tells.
    pub far_out: Vec<FarOut>,
    pub findings: Findings,
}

impl Predictions {
    pub fn rows(&self) -> usize {
        self.prediction.len()
    }

    pub fn task(&self) -> Task {
        if self.classes.is_some() { Task::Classification } else { Task::Regression }
    }

    /// Empty for numbers.
    pub fn class_names(&self) -> &[String] {
        self.classes.as_ref().map_or(&[], |classes| &classes.names)
    }

    /// `[rows]`: the name of the likeliest class, which is empty if no site answered. `None` for numbers.
    pub fn likeliest_classes(&self) -> Option<Vec<String>> {
        let names = &self.classes.as_ref()?.names;
        let name = |&position: &f64| if position.is_nan() { String::new() } else { names[position as usize].clone() };
        Some(self.prediction.iter().map(name).collect())
    }

    /// The names of all sites that were asked, ascending.
    pub fn sites(&self) -> Vec<String> {
        let absent = self.absent.iter().map(|absence| &absence.site);
        let mut sites: Vec<String> = self.answered.iter().chain(absent).cloned().collect();
        sites.sort();
        sites
    }
}

/// One site's part in the predictions, `[rows]` each.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub site: String,
    pub weight: Vec<f64>,
    /// For classes, `[rows, the classes of all]` probabilities, which are NaN for a class that the site lacks.
    pub mean: Vec<f64>,
    pub uncertainty: Option<Vec<f64>>,
    /// The interval that the site would give alone. Classes have none.
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

/// A site that was asked but not fused.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Absence {
    pub site: String,
    pub reason: String,
}
