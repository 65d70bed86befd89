//! A validation from start to end.

mod telling;

use confero_fusion::{FusionOptions, Predictions};
use confero_model::OnProgress;
use confero_sites::Sites;
use confero_table::Table;
use confero_task::{Outcome, Truths};

use crate::{
    Estimate, Limits, ValidateError, ValidateOptions, Validation,
    assessment::{Comparison, LevelOutcomes, Role},
    budget::Budget,
    cases::Cases,
    classes::{positive, shown_names},
    columns::{Drift, drawn, effects, importances},
    inquiry::Inquiry,
    panel::Panel,
    resemblance::sign_of_training_rows,
    sites::SiteFacts,
    statistics::mean,
    subgroups::subgroups,
    translating::translated,
};

/// Coverage is measured at these too.
const LEVELS: [f64; 4] = [0.5, 0.8, 0.9, 0.95];

/// Checked rows and settings. Nothing has been asked yet.
pub struct Plan<'a> {
    panel: Panel<'a>,
    cases: Cases,
    /// The one that was asked for is first.
    levels: Vec<f64>,
    rule: String,
    budget: Budget,
    limits: Limits,
    /// Warns of the rows that the dictionary does not allow.
    left_out: Option<String>,
    positive: Option<usize>,
}

impl<'a> Plan<'a> {
    pub fn new(
        table: &Table,
        sites: &'a Sites,
        fusion: FusionOptions,
        options: &ValidateOptions,
    ) -> Result<Self, ValidateError> {
        options.check()?;
        let panel = Panel::new(sites, fusion)?;
        let fusion = fusion.check()?;
        let (table, left_out) = translated(table, sites, options)?;
        let cases = Cases::new(&table, &panel, options)?;
        let mut levels = vec![fusion.level()];
        levels.extend(LEVELS.into_iter().filter(|&level| level != fusion.level() && cases.truths.is_some()));
        let budget = Budget::new(options.budget, &cases, &panel, levels.len() - 1);
        let positive = positive(&panel, options.positive.as_ref())?;
        Ok(Self {
            panel,
            cases,
            levels,
            rule: fusion.rule().to_string(),
            budget,
            limits: options.limits,
            positive,
            left_out,
        })
    }

    pub fn run(&self, progress: OnProgress<'_>) -> Result<Validation, ValidateError> {
        let Self { panel, cases, budget, .. } = self;
        let level = self.levels[0];
        let mut inquiry = Inquiry::new(panel, level, cases.rows() + budget.total, progress);
        let at_once = if panel.asked.is_remote() { &self.levels[..1] } else { &self.levels };
        let said = inquiry.ask_first(&cases.queries, at_once)?;
        let predictions = &said[0];
        let mut warnings = self.first_warnings(predictions);
        warnings.extend(self.left_out.clone());
        let sites = self.sites(predictions);

        let all = cases.sample(0..cases.rows());
        let truths = cases.truths.as_ref();
        let comparison = truths.map(|truths| self.comparison(truths, &said, &mut inquiry));
        let overall = comparison.as_ref().map(|comparison| comparison.assess(cases, &all));
        warnings.extend(comparison.iter().flat_map(|comparison| self.warnings_of(comparison, &all)));
        let error = overall.as_ref().map(|overall| overall.of(Role::Model).error());
        let sign = sign_of_training_rows(cases, truths, error, &sites);
        if let Some(sign) = &sign {
            let warning = format!("these may be rows that a model was trained on, which would flatter it: {sign}");
            warnings.insert(0, warning);
        }
        let is_unfamiliar = all.values(|row| f64::from(!predictions.familiar[row]));
        let subgroups = subgroups(cases, &is_unfamiliar, comparison.as_ref(), level, &mut warnings);

        let importance = importances(cases, &predictions.forecast, truths, budget.shuffled_rows, &mut inquiry);
        let importance = importance.unwrap_or_default();
        let ranked: Vec<&str> = importance.iter().map(|importance| importance.column.as_str()).collect();
        let effects = effects(cases, &ranked, budget.effect_rows, &mut inquiry).unwrap_or_default();
        let drift = Drift::new(cases, predictions, &sites, budget.mended_rows, &mut inquiry);
        match inquiry.failure {
            Some(ValidateError::Stopped) => return Err(ValidateError::Stopped),
            Some(cause) => warnings.push(format!("some figures of columns or levels are left out: {cause}")),
            None => {}
        }

        let coverage = overall.as_ref().map(|overall| overall.coverage_at(level)).filter(|it| it.size.is_finite());
        let figures = [error, coverage.map(|coverage| coverage.share), Some(drift.unfamiliar)];
        let limits =
            self.limits.checks(figures.map(|it| it.unwrap_or(Estimate::NONE)), cases.rows(), drift.is_withheld);
        let labels = shown_names(panel, cases);
        for (label, shown) in panel.outcome.labels.iter().zip(&labels).filter(|(label, shown)| label != shown) {
            warnings.iter_mut().for_each(|warning| *warning = warning.replace(&format!("{label:?}"), shown));
        }
        let validation = Validation {
            target: panel.asked.roster().target.clone(),
            dictionary: panel.dictionary(),
            positive: self.positive.map(|class| labels[class].clone()),
            equation: crate::PrintedEquation::for_card(panel.asked, cases, &labels),
            outcome: Outcome { labels, task: panel.outcome.task },
            rows: cases.rows(),
            group_column: cases.persons.column.clone(),
            groups: all.groups(),
            min_rows: cases.fewest_rows,
            fewest_persons: cases.persons.fewest,
            level,
            rule: self.rule.clone(),
            through_hub: panel.asked.is_remote(),
            rows_asked: inquiry.rows,
            limits,
            looks_like_training_rows: sign.is_some(),
            warnings,
            overall,
            calibration_curve: comparison.map(|comparison| comparison.calibration_curve(cases)).unwrap_or_default(),
            subgroups,
            importance,
            effects,
            drift,
            sites,
        };
        Ok(validation.rounded())
    }

    /// `said` is `[the first levels]`. At the others, a sample is asked about.
    fn comparison(&self, truths: &Truths<'static>, said: &[Predictions], inquiry: &mut Inquiry<'_>) -> Comparison {
        let cases = &self.cases;
        let all: Vec<usize> = (0..cases.rows()).collect();
        let of_all = |(&level, said): (&f64, &Predictions)| LevelOutcomes::new(level, cases, truths, &all, said);
        let mut levels: Vec<LevelOutcomes> = self.levels.iter().zip(said).map(of_all).collect();
        let some = drawn(0..cases.rows(), self.budget.level_rows, 5);
        for &level in self.levels[said.len()..].iter().filter(|_| cases.are_enough(&some)) {
            let said = inquiry.ask_again(&cases.queries.take(some.iter().copied()), Some(level));
            levels.extend(said.map(|said| LevelOutcomes::new(level, cases, truths, &some, &said)));
        }
        Comparison::new(cases, truths.clone(), self.positive, &said[0], &self.panel.sites, levels)
    }

    fn sites(&self, predictions: &Predictions) -> Vec<SiteFacts> {
        let facts = |share: &confero_fusion::Share| {
            let known = self.panel.sites.iter().find(|site| site.name == share.site)?;
            Some(SiteFacts { weight: mean(&share.weight), ..known.clone() })
        };
        predictions.shares.iter().filter_map(facts).collect()
    }
}
