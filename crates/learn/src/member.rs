//! The member that learns.

mod learning;

use std::sync::Arc;

use confero_answers::{Abstention, Answerer, Answers, FEWEST_PERSONS, Profile, Query, Roster};
use confero_columns::Columns;
use confero_diagnostics::Screened;
use confero_fusion::Absence;
use confero_model::{Model, ModelError, Training, check_name};
use confero_protection::{Persons, Secret};
use confero_table::{Feature, Structure, Table, name_key};
use confero_task::{TargetKind, TargetSummary, Task, Truths};
use confero_units::UnitCheck;
use rayon::prelude::*;

use crate::{
    FEWEST_QUERIES, LearnError, OwnSite, Queries, Replies, Verdict,
    queries::{DEFAULT_BUDGET, MADE_UP_ROWS, OwnRows},
};

#[derive(Debug, Clone, Copy, Default)]
pub struct LearnOptions<'a> {
    /// The most rows that a site is asked.
    pub budget: Option<usize>,
    /// A public table to ask about, in place of rows that are made up.
    pub queries: Option<&'a Table>,
    /// Under differential privacy, the rows to send. Nothing of the member's own may then steer which are sent.
    pub drawn: Option<&'a Table>,
    /// Whether to give a verdict, by cross-validation.
    pub judge: bool,
}

impl LearnOptions<'_> {
    pub fn budget(&self) -> usize {
        self.budget.unwrap_or(DEFAULT_BUDGET)
    }

    /// How many rows may be asked of a site whose answer to a row has this many free numbers.
    fn most_rows(&self, free_numbers: usize) -> usize {
        (self.budget() / free_numbers).max(FEWEST_QUERIES)
    }

    /// How many rows to make up for such sites.
    pub fn rows_to_make_up(&self, free_numbers: usize) -> usize {
        self.most_rows(free_numbers).min(MADE_UP_ROWS)
    }
}

pub struct Learned {
    pub model: Model,
    /// The sites that taught nothing, and why.
    pub absent: Vec<Absence>,
    /// Those of the queries, and those of the replies.
    pub warnings: Vec<String>,
    /// `None` if none was asked for, or if there are too few rows or events to judge by.
    pub verdict: Option<Verdict>,
}

/// A site with rows of its own, checked and ready to ask and to learn.
pub struct Member<'a> {
    training: Training<'a>,
    options: LearnOptions<'a>,
    table: Table,
    /// The rows that have a target.
    rows: Arc<[usize]>,
    /// Those of an answer, by which the budget is divided.
    free_numbers: usize,
    own_site: OwnSite,
    structure: Structure,
}

impl<'a> Member<'a> {
    pub fn new(training: Training<'a>, options: LearnOptions<'a>) -> Result<Self, LearnError> {
        check_name(training.name)?;
        let table = training.table.for_training();
        let truths = Truths::for_training(&table, training.target, training.framing)?;
        let summary = |truths: &Truths<'_>| (truths.rows.len() as u64, truths.summary(training.framing.bounds()));
        let with_outliers = summary(&truths);
        let kept = Screened::new(&table, training.framing, truths, training.settings.recipe.guards_means())?.truths;
        let structure = training.framing.structure(&table, training.target)?;
        if training.framing.features(&table, training.target)?.columns().len() == 0 {
            return Err(ModelError::NoFeatures.into());
        }
        let scales = Columns::new(&table, &kept.rows).scales();
        let source = Secret::source_tag(
            &training.framing.for_sharing().features(&table, training.target)?.take(kept.rows.iter().copied()),
        );
        let own_site =
            OwnSite { name: training.name.to_owned(), summaries: [summary(&kept), with_outliers], scales, source };
        let free_numbers = match kept.outcome.task.kind() {
            TargetKind::Category => count_common_classes(&kept, &table, training).max(2) - 1,
            TargetKind::Quantity | TargetKind::Duration => own_site.summary().free_numbers(),
        };
        Ok(Self { training, options, free_numbers, rows: kept.rows, own_site, structure, table })
    }

    pub fn own_site(&self) -> &OwnSite {
        &self.own_site
    }

    pub fn check_target(&self, theirs: &str) -> Result<(), LearnError> {
        if name_key(theirs) == name_key(self.training.target) {
            return Ok(());
        }
        Err(LearnError::OtherTarget { ours: self.training.target.to_owned(), theirs: theirs.to_owned() })
    }

    pub fn check_task(&self, theirs: Task) -> Result<(), LearnError> {
        let ours = self.own_site.summary().task();
        if ours == theirs { Ok(()) } else { Err(LearnError::OtherTask { ours, theirs }) }
    }

    /// Why a site of a hub is taken for the member's own. The hub sees who is not asked, so under differential privacy only
    /// a name may decide that.
    pub fn reason_not_to_ask(
        &self,
        site: &str,
        source: Option<u16>,
        rows: u64,
        summary: &TargetSummary,
    ) -> Option<&'static str> {
        let may_tell = self.training.protection.guarantee().is_none() || self.own_site.has_name(site);
        self.own_site.recognise(site, source, rows, summary, &[]).filter(|_| may_tell)
    }

    fn recognise_profile(&self, Profile { name, rows, summary, scales, source, .. }: &Profile) -> Option<Absence> {
        let reason = self.own_site.recognise(name, *source, *rows, summary, scales)?;
        Some(Absence { site: name.clone(), reason: reason.to_owned() })
    }

    /// How many rows a site with this target may be asked about. Its budget counts each free number of an answer.
    pub fn most_rows(&self, summary: &TargetSummary) -> usize {
        self.options.most_rows(summary.free_numbers())
    }

    /// Of the sites that are not the member's own.
    fn roster(&self, profiles: &[&Profile]) -> Result<Roster, LearnError> {
        let own: Vec<_> = profiles.iter().map(|profile| self.recognise_profile(profile)).collect();
        if own.iter().all(Option::is_some) {
            return Err(LearnError::NoTeacher(own.into_iter().flatten().collect()));
        }
        let roster = Roster::new(profiles.iter().zip(&own).filter(|(_, own)| own.is_none()).map(|(&other, _)| other))?;
        self.check_target(&roster.target)?;
        self.check_task(roster.outcome.task)?;
        Ok(roster)
    }

    /// `wanted` are the columns that the sites use. Without them, all the member's features are.
    pub fn queries(&self, wanted: Option<&[Feature]>) -> Result<Queries, LearnError> {
        let budget = self.options.budget();
        if budget < FEWEST_QUERIES {
            return Err(LearnError::SmallBudget(budget));
        }
        let own = &self.own_rows()?;
        match (self.training.protection.guarantee(), self.options.queries, self.options.drawn) {
            (None, public, _) => Queries::new(own, wanted, public, self.options.most_rows(self.free_numbers)),
            (Some(_), Some(public), _) => Queries::all_of(public, own, wanted, budget),
            (Some(guarantee), None, Some(drawn)) => Queries::drawn(drawn, wanted, guarantee),
            (Some(_), None, None) => Err(LearnError::NothingToSend),
        }
    }

    /// The rows that release 0.2 may have made up for the same run. It found neither persons nor identifiers by itself.
    /// They must not be sent.
    pub fn earlier_queries(&self, wanted: &[Feature]) -> Result<Vec<Queries>, LearnError> {
        let own = self.own_rows()?;
        let features = self.table.without(&[self.training.target])?.take(self.rows.iter().copied());
        let of = |structure: &Structure| {
            let own = OwnRows {
                features: features.clone(),
                structure: structure.clone(),
                persons: own.persons.clone(),
                ..own
            };
            Queries::earlier(&own, Some(wanted), self.options.budget()).ok()
        };
        Ok([&own.structure, &Structure::NONE].into_iter().filter_map(of).collect())
    }

    fn own_rows(&self) -> Result<OwnRows, LearnError> {
        let Training { framing, target, settings, .. } = self.training;
        Ok(OwnRows {
            features: framing.for_sharing().features(&self.table, target)?.take(self.rows.iter().copied()),
            structure: self.structure.take(&self.rows),
            persons: Persons::of_rows(framing.persons(&self.table).as_deref(), &self.rows),
            fewest_persons: fewest_persons(self.training),
            seed: settings.seed,
        })
    }

    /// For the columns of those of these sites that are not the member's own.
    pub fn queries_for(&self, profiles: &[&Profile]) -> Result<Queries, LearnError> {
        self.queries(Some(&self.roster(profiles)?.columns))
    }

    /// Asks sites in this process, other than the member's own. The `accepted` ones are known to have the right codes.
    pub fn ask(
        &self,
        queries: &Queries,
        sites: &[Arc<dyn Answerer>],
        accepted: &[String],
    ) -> Result<Replies, LearnError> {
        let profiles: Vec<&Profile> = sites.iter().map(|site| site.profile()).collect();
        let query = Query { rows: &queries.table, uncompared: &self.roster(&profiles)?.uncompared };
        let own: Vec<_> = profiles.iter().map(|profile| self.recognise_profile(profile)).collect();
        let others = (0..profiles.len()).into_par_iter().filter(|&site| own[site].is_none());
        let answers: Vec<_> =
            others.map(|site| (profiles[site], answers_to_learn_from(&*sites[site], query))).collect();
        let units = UnitCheck::of_profiles(profiles.iter().copied(), accepted);
        let mut replies = Replies::of(queries, &units, answers);
        replies.absent.extend(own.into_iter().flatten());
        replies
            .warnings
            .extend(profiles.iter().filter_map(|it| self.own_site.doubt(&it.name, it.rows, &it.summary, &it.scales)));
        Ok(replies)
    }
}

/// Learning reads neither u nor the errors' scales, so a site that can leave those out does.
fn answers_to_learn_from(site: &dyn Answerer, query: Query<'_>) -> Result<Answers, Abstention> {
    match site.staged() {
        Some(staged) => Ok(Answers { mean: staged.means(query.rows)?, ..staged.recognise(query)? }),
        None => site.answer(query),
    }
}

/// Others see how many rows are asked, so a class that too few persons have must not count.
fn count_common_classes(truths: &Truths<'_>, table: &Table, training: Training<'_>) -> usize {
    let persons = Persons::of_rows(training.framing.persons(table).as_deref(), &truths.rows);
    let labelled = truths.filled().map(|truth| truth as usize).enumerate();
    let is_common = persons.common_classes(labelled, truths.outcome.labels.len(), fewest_persons(training));
    is_common.into_iter().filter(|&is_common| is_common).count()
}

fn fewest_persons(training: Training<'_>) -> usize {
    training.protection.fewest_persons().unwrap_or(FEWEST_PERSONS)
}
