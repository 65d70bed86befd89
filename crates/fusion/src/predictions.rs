//! The outcome of fusing.

use confero_answers::FarOut;
use confero_notice::Notice;
use confero_task::{Forecast, Horizons, Outcome, TargetKind};
use serde::{Deserialize, Serialize};

use crate::Findings;

/// What is predicted of some rows, in the target's units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    /// With the labels of every site that was asked.
    pub outcome: Outcome,
    pub forecast: Forecast,
    /// `[rows]`: whether any site knows rows like this one.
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
    /// `[rows]` under a dictionary: what is wrong with a row's cells, or an empty text. It is not sent, since whoever
    /// holds the cells judges them.
    #[serde(skip)]
    pub errors: Option<Vec<String>>,
    /// For times to an event: those at which the output has its risks. Without any, a few round ones.
    #[serde(skip)]
    pub horizons: Option<Horizons>,
}

impl Predictions {
    pub fn unanswered(outcome: Outcome, rows: usize) -> Self {
        Self {
            forecast: outcome.unanswered(rows),
            outcome,
            familiar: vec![false; rows],
            is_familiar_withheld: false,
            answered: Vec::new(),
            absent: Vec::new(),
            shares: Vec::new(),
            far_out: Vec::new(),
            findings: Findings::default(),
            errors: None,
            horizons: None,
        }
    }

    pub fn rows(&self) -> usize {
        self.familiar.len()
    }

    /// With a place for each label of `outcome` too, spelled as there. One that no fused site knows has the mean 0.
    pub fn over(mut self, outcome: &Outcome) -> Result<Self, Notice> {
        let outcome = outcome.joined(&self.outcome)?;
        let (own, all) = (&self.outcome.labels, &outcome.labels);
        let relabel = |share: Share| Share { alone: outcome.task.relabelled(share.alone, own, all, f64::NAN), ..share };
        self.shares = self.shares.into_iter().map(relabel).collect();
        Ok(Self { forecast: outcome.task.relabelled(self.forecast, own, all, 0.0), outcome, ..self })
    }

    /// With no number in the rows that have one of [`Self::errors`].
    #[must_use]
    pub fn refusing(mut self, errors: Vec<String>) -> Self {
        for row in (0..self.rows()).filter(|&row| !errors[row].is_empty()) {
            self.forecast.withdraw(row);
            self.familiar[row] = false;
            for share in &mut self.shares {
                share.alone.withdraw(row);
                share.weight[row] = 0.0;
                share.uncertainty.iter_mut().for_each(|uncertainty| uncertainty[row] = f64::NAN);
            }
        }
        Self { errors: Some(errors), ..self }
    }

    /// The labels of the horizons that the output has. Empty for any other task.
    pub fn shown_horizons(&self) -> Vec<String> {
        let own = Horizons::parse(&self.outcome.labels).ok().map(|own| own.usual());
        let shown =
            self.horizons.as_ref().or(own.as_ref()).filter(|_| self.outcome.task.kind() == TargetKind::Duration);
        shown.map(Horizons::labels).unwrap_or_default()
    }

    /// The names of all sites that were asked, ascending.
    pub fn sites(&self) -> Vec<String> {
        let absent = self.absent.iter().map(|absence| &absence.site);
        let mut sites: Vec<String> = self.answered.iter().chain(absent).cloned().collect();
        sites.sort();
        sites
    }
}

/// One site's part in the predictions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub site: String,
    /// `[rows]` each.
    pub weight: Vec<f64>,
    pub uncertainty: Option<Vec<f64>>,
    /// What the site would predict by itself, with the labels of all.
    pub alone: Forecast,
}

impl Share {
    /// For rows that the site missed.
    pub fn unanswered(site: &str, outcome: &Outcome, rows: usize) -> Self {
        Self { site: site.to_owned(), weight: vec![0.0; rows], uncertainty: None, alone: outcome.unanswered(rows) }
    }
}

/// A site that was asked but not fused.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Absence {
    pub site: String,
    pub reason: String,
}
