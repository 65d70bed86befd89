//! A validation from start to end.

mod telling;

use confero_fusion::{FusionOptions, Predictions};
use confero_model::OnProgress;
use confero_report::as_typed;
use confero_sites::Sites;
use confero_table::Table;
use confero_task::{Outcome, TargetKind, Truths};

use crate::{
    Estimate, Limits, ValidateError, ValidateOptions, Validation,
    assessment::Role,
    budget::Budget,
    cases::Cases,
    classes::{positive, shown_names},
    columns::{Drift, drawn, effects, importances},
    comparison::{Comparison, LevelOutcomes},
    decisions::Decisions,
    follow_up::risk_groups,
    inquiry::Inquiry,
    panel::Panel,
    per_event::per_event,
    population::population,
    resemblance::sign_of_training_rows,
    rival::Rival,
    sites::SiteFacts,
    statistics::{Sample, mean},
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
    /// The class or the horizon that calibration and decisions are about.
    event: Option<usize>,
    /// Ascending.
    thresholds: Vec<f64>,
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
        let kind = panel.outcome.task.kind();
        options.check_for(kind)?;
        let fusion = fusion.check()?;
        let (table, left_out) = translated(table, sites, options)?;
        let cases = Cases::new(&table, &panel, options)?;
        let panel = panel.at(cases.horizons.as_ref());
        let has_coverage = cases.truths.is_some() && kind != TargetKind::Duration;
        let mut levels = vec![fusion.level()];
        levels.extend(LEVELS.into_iter().filter(|&level| level != fusion.level() && has_coverage));
        let budget = Budget::new(options.budget, &cases, &panel, levels.len() - 1);
        let event = positive(&panel, options.positive.as_ref())?.or(cases.horizons.as_ref().map(|_| 0));
        let mut thresholds = options.thresholds.clone();
        thresholds.sort_by(f64::total_cmp);
        thresholds.dedup();
        if kind == TargetKind::Category && event.is_none() && (options.compare.is_some() || !thresholds.is_empty()) {
            return Err(ValidateError::NoPositiveClass(panel.outcome.labels));
        }
        Ok(Self {
            panel,
            cases,
            levels,
            rule: fusion.rule().to_string(),
            budget,
            limits: options.limits,
            event,
            thresholds,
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
        let drift = Drift::new(cases, predictions, self.event, &sites, budget.mended_rows, &mut inquiry);
        match inquiry.failure {
            Some(ValidateError::Stopped) => return Err(ValidateError::Stopped),
            Some(cause) => warnings.push(format!("some figures of columns or levels are left out: {cause}")),
            None => {}
        }

        let coverage = overall.as_ref().and_then(|overall| overall.coverage_at(level)).filter(|it| it.size.is_finite());
        let figures = [error, coverage.map(|coverage| coverage.share), Some(drift.unfamiliar)];
        let limits =
            self.limits.checks(figures.map(|it| it.unwrap_or(Estimate::NONE)), cases.rows(), drift.is_withheld);
        let labels = shown_names(panel, cases);
        for (label, shown) in panel.outcome.labels.iter().zip(&labels).filter(|(label, shown)| label != shown) {
            warnings.iter_mut().for_each(|warning| *warning = warning.replace(&format!("{label:?}"), shown));
        }
        let mut validation = Validation {
            task: panel.outcome.task,
            horizons: cases.horizons.as_ref().map(|horizons| horizons.times().to_vec()),
            target: panel.asked.roster().target.clone(),
            dictionary: panel.dictionary(),
            positive: self.event.filter(|_| cases.horizons.is_none()).map(|class| labels[class].clone()),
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
            warnings: warnings.iter().map(|warning| as_typed(warning)).collect(),
            overall,
            calibration_curve: Vec::new(),
            events: Vec::new(),
            risk_groups: Vec::new(),
            thresholds: Vec::new(),
            decision_curve: Vec::new(),
            compared: None,
            population: population(cases),
            subgroups,
            importance,
            effects,
            drift,
            sites,
        };
        if let Some(comparison) = &comparison {
            self.add_evidence(&mut validation, comparison, &all);
        }
        Ok(validation.rounded())
    }

    /// What needs a truth, and no further answer.
    fn add_evidence(&self, validation: &mut Validation, comparison: &Comparison, all: &Sample) {
        let cases = &self.cases;
        validation.calibration_curve = comparison.calibration_curve(cases, all);
        validation.events = per_event(cases, comparison, all, &validation.outcome.labels);
        validation.risk_groups = risk_groups(cases, comparison);
        validation.compared = Rival::new(cases, comparison);
        if let Some(output) = self.event {
            let risks = all.values(|row| comparison.model().row(row)[output]);
            let decisions = Decisions { cases, sample: all, events: &comparison.events(all, output), risks: &risks };
            validation.thresholds = self.thresholds.iter().map(|&threshold| decisions.at(threshold)).collect();
            validation.decision_curve = decisions.curve();
        }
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
        levels.retain(|_| cases.horizons.is_none());
        Comparison::new(cases, truths.clone(), self.event, &said[0], &self.panel.sites, levels)
    }

    fn sites(&self, predictions: &Predictions) -> Vec<SiteFacts> {
        let facts = |share: &confero_fusion::Share| {
            let known = self.panel.sites.iter().find(|site| site.name == share.site)?;
            Some(SiteFacts { weight: mean(&share.weight), ..known.clone() })
        };
        predictions.shares.iter().filter_map(facts).collect()
    }
}
