//! Validation of sites in this process, or of a hub.

use std::sync::{Arc, Mutex, PoisonError};

use confero_fusion::{Abstention, Answerer, Answers, FusionOptions, Profile, Query, require_sites};
use confero_model::OnProgress;
use confero_validate::{Limits, Origin, Panel, Plan, ValidateOptions};
use confero_wire::QueryOptions;
use pyo3::{buffer::PyBuffer, prelude::*};

use crate::{
    failure::Outcome,
    federation::{Federation, Site},
    hub::Client,
    keywords::Keywords,
    table::{Columns, Table},
    threads::{compute, compute_watched},
};

/// What a wrapped predictor raised first. The site then abstains, and it is raised again if no site is left.
type Raised = Arc<Mutex<Option<PyErr>>>;

/// A site that calls back into Python if it wraps a predictor there.
struct CallingSite {
    site: Site,
    profile: Profile,
    predictor: Option<Py<PyAny>>,
    raised: Raised,
}

impl Answerer for CallingSite {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        self.site.answer(query, || {
            let predictor = self.predictor.as_ref()?;
            let means = Python::attach(|py| {
                let means: Option<PyBuffer<f64>> =
                    predictor.call1(py, (Table::from(query.rows.clone()),))?.extract(py)?;
                means.map(|means| means.to_vec(py)).transpose()
            });
            means.unwrap_or_else(|error| {
                self.raised.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
                None
            })
        })
    }
}

enum Asked {
    Sites { federation: confero_fusion::Federation, sites: Vec<Site>, fusion: FusionOptions },
    Hub { client: Arc<confero_wire::Client>, options: QueryOptions },
}

impl Asked {
    fn panel(&self) -> Outcome<Panel<'_>> {
        match self {
            Self::Sites { federation, sites, fusion } => {
                Ok(Panel::local(federation, &sites.iter().map(model_of).collect::<Vec<_>>(), *fusion))
            }
            Self::Hub { client, options } => Ok(Panel::hub(client, *options)?),
        }
    }
}

fn model_of(site: &Site) -> Option<&confero_model::Model> {
    if let Site::Network(model) = site { Some(model) } else { None }
}

/// Whom to validate.
#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Validator {
    asked: Arc<Asked>,
    raised: Raised,
}

#[pymethods]
impl Validator {
    /// `predictors` is `[sites]`, with a function of a table for each wrapped site.
    #[staticmethod]
    fn of_sites(
        federation: &Federation,
        predictors: Vec<Option<Py<PyAny>>>,
        accepted: Vec<String>,
        keywords: Keywords<'_>,
    ) -> Outcome<Self> {
        require_sites(&federation.profiles, &accepted)?;
        let raised = Raised::default();
        let calling = |((site, profile), predictor): ((&Site, &Profile), _)| -> Arc<dyn Answerer> {
            Arc::new(CallingSite {
                site: site.clone(),
                profile: profile.clone(),
                predictor,
                raised: Arc::clone(&raised),
            })
        };
        let answerers = federation.sites.iter().zip(&federation.profiles).zip(predictors).map(calling).collect();
        let asked = Asked::Sites {
            federation: confero_fusion::Federation::new(answerers)?.accepting(&accepted),
            sites: federation.sites.clone(),
            fusion: keywords.fusion()?,
        };
        Ok(Self { asked: asked.into(), raised })
    }

    #[staticmethod]
    fn of_hub(py: Python<'_>, client: &Client, keywords: Keywords<'_>) -> Outcome<Self> {
        let asked = Asked::Hub { client: client.connection(py)?, options: keywords.query()? };
        Ok(Self { asked: asked.into(), raised: Raised::default() })
    }

    /// The sites' `columns`, and the others that the keywords call for.
    fn columns(&self, py: Python<'_>, columns: &Columns, keywords: Keywords<'_>) -> Outcome<Columns> {
        let options = options(&keywords)?;
        let features = compute(py, 0, || Ok(self.asked.panel()?.columns_to_read(&options)))?;
        let mut all = Columns::new(features, columns.parsed.clone());
        all.notation = columns.notation.clone();
        Ok(all)
    }

    /// What will leave this machine, if anything will.
    fn notice(&self, py: Python<'_>, table: &Table, keywords: Keywords<'_>) -> Outcome<Option<String>> {
        let options = options(&keywords)?;
        compute(py, 0, || Ok(Plan::new(&table.table, &self.asked.panel()?, &options)?.notice()))
    }

    /// The validation as JSON, as text and as a page. Reading the table gave so many `warnings`.
    fn run(
        &self,
        table: &Table,
        warnings: usize,
        keywords: Keywords<'_>,
        progress: &Bound<'_, PyAny>,
    ) -> Outcome<(String, String, String)> {
        let asked = Arc::clone(&self.asked);
        let table = table.table.clone();
        let options = options(&keywords)?;
        let outcome = compute_watched(keywords.threads()?, progress, move |progress: OnProgress<'_>| {
            let validation = Plan::new(&table, &asked.panel()?, &options)?.run(progress)?;
            Ok((validation.json(), validation.text(), validation.report(&Origin { file: None, warnings })))
        });
        let raised = self.raised.lock().unwrap_or_else(PoisonError::into_inner).take();
        outcome.map_err(|failure| raised.map_or(failure, Into::into))
    }
}

fn options(keywords: &Keywords<'_>) -> Outcome<ValidateOptions> {
    Ok(ValidateOptions {
        truth: keywords.get("truth", "a column's name")?,
        by: keywords.get("by", "a list of columns' names")?.unwrap_or_default(),
        categorical: keywords.get("categorical", "a list of columns' names")?.unwrap_or_default(),
        group: keywords.get("group", "a column's name")?,
        min_rows: keywords.count("min_rows")?,
        budget: keywords.count("budget")?,
        limits: Limits {
            max_error: keywords.number("max_error")?,
            min_coverage: keywords.number("min_coverage")?,
            max_unfamiliar: keywords.number("max_unfamiliar")?,
        },
    })
}
