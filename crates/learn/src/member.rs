//! The member that learns.

use std::sync::{Arc, Mutex};

use confero_answers::{Answerer, FEWEST_PERSONS, Profile, Query, Roster};
use confero_columns::Columns;
use confero_diagnostics::Screened;
use confero_fusion::Absence;
use confero_model::{Draft, Lesson, Lineage, Model, ModelError, Student, Teacher, Training, check_name, unwatched};
use confero_protection::{Persons, Secret};
use confero_table::{Feature, Structure, Table, name_key};
use confero_task::{Outcome, TargetKind, TargetSummary, Task, Truths};
use confero_units::UnitCheck;
use rayon::prelude::*;

use crate::{
    FEWEST_QUERIES, LearnError, OwnSite, Queries, Replies, Verdict, judging,
    lesson::lesson,
    queries::{DEFAULT_BUDGET, OwnRows},
};

#[derive(Debug, Clone, Copy, Default)]
pub struct LearnOptions<'a> {
    /// The most rows that a site is asked.
    pub budget: Option<usize>,
    /// A public table to ask about, in place of rows that are made up.
    pub queries: Option<&'a Table>,
    /// Under differential privacy, the rows to send. Nothing of the member's own may then steer which are sent.
    pub drawn: Option<&'a Table>,
    /// Whether to give a verdict, which takes up to three more trainings.
    pub judge: bool,
}

impl LearnOptions<'_> {
    pub fn budget(&self) -> usize {
        self.budget.unwrap_or(DEFAULT_BUDGET)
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
    own_site: OwnSite,
    structure: Structure,
}

/// All three steps, with sites in this process.
pub fn learn_from_sites(
    training: Training<'_>,
    options: &LearnOptions<'_>,
    sites: &[Arc<dyn Answerer>],
) -> Result<Learned, LearnError> {
    let member = Member::new(training, *options)?;
    let profiles: Vec<&Profile> = sites.iter().map(|site| site.profile()).collect();
    let queries = member.queries_for(&profiles)?;
    member.learn(member.ask(&queries, sites, &[])?)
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
        Ok(Self { training, options, rows: kept.rows, own_site, structure, table })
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
        let ours = self.own_site.summaries[0].1.task();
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

    fn budget(&self) -> usize {
        self.options.budget()
    }

    /// How many rows a site with this target may be asked about. Its budget counts each free number of an answer.
    pub fn most_rows(&self, summary: &TargetSummary) -> usize {
        (self.budget() / summary.free_numbers()).max(FEWEST_QUERIES)
    }

    /// Of the sites that are not the member's own.
    fn roster(&self, profiles: &[&Profile]) -> Result<Roster, LearnError> {
        let own: Vec<Absence> = profiles.iter().filter_map(|profile| self.recognise_profile(profile)).collect();
        if own.len() == profiles.len() {
            return Err(LearnError::NoTeacher(own));
        }
        let roster = Roster::new(profiles.iter().copied().filter(|profile| self.recognise_profile(profile).is_none()))?;
        self.check_target(&roster.target)?;
        self.check_task(roster.outcome.task)?;
        Ok(roster)
    }

    /// `wanted` are the columns that the sites use. Without them, all the member's features are.
    pub fn queries(&self, wanted: Option<&[Feature]>) -> Result<Queries, LearnError> {
        if self.budget() < FEWEST_QUERIES {
            return Err(LearnError::SmallBudget(self.budget()));
        }
        let own = &self.own_rows()?;
        match (self.training.protection.guarantee(), self.options.queries, self.options.drawn) {
            (None, public, _) => Queries::new(own, wanted, public, self.most_rows(&self.own_site.summaries[0].1)),
            (Some(_), Some(public), _) => Queries::all_of(public, own, wanted, self.budget()),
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
            Queries::earlier(&own, Some(wanted), self.budget()).ok()
        };
        Ok([&own.structure, &Structure::NONE].into_iter().filter_map(of).collect())
    }

    fn own_rows(&self) -> Result<OwnRows, LearnError> {
        let Training { framing, target, protection, settings, .. } = self.training;
        Ok(OwnRows {
            features: framing.for_sharing().features(&self.table, target)?.take(self.rows.iter().copied()),
            structure: self.structure.take(&self.rows),
            persons: Persons::of_rows(framing.persons(&self.table).as_deref(), &self.rows),
            fewest_persons: protection.fewest_persons().unwrap_or(FEWEST_PERSONS),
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
        let others =
            (0..profiles.len()).into_par_iter().filter(|&site| self.recognise_profile(profiles[site]).is_none());
        let answers: Vec<_> = others.map(|site| (profiles[site], sites[site].answer(query))).collect();
        let units = UnitCheck::of_profiles(profiles.iter().copied(), accepted);
        let mut replies = Replies::of(queries, &units, answers);
        replies.absent.extend(profiles.iter().filter_map(|profile| self.recognise_profile(profile)));
        replies
            .warnings
            .extend(profiles.iter().filter_map(|it| self.own_site.doubt(&it.name, it.rows, &it.summary, &it.scales)));
        Ok(replies)
    }

    fn lesson(&self, replies: &Replies) -> Result<(Lesson, Outcome, Lineage), LearnError> {
        if replies.teachers.is_empty() {
            return Err(LearnError::NoTeacher(replies.absent.clone()));
        }
        replies.teachers.iter().try_for_each(|teacher| self.check_task(teacher.summary.task()))?;
        let (lesson, outcome) = lesson(&self.own_site.summaries[0].1, &replies.teachers)?;
        let teachers = replies.teachers.iter().zip(&lesson.weights).map(|(reply, &weight)| Teacher {
            site: reply.site.clone(),
            model: reply.model.clone(),
            rows: reply.rows,
            weight,
        });
        let lineage = Lineage {
            date: today(),
            queries: replies.asked.rows() as u64,
            teachers: teachers.collect(),
            sent: Some(replies.sent.clone()),
            benefit: None,
        };
        Ok((lesson, outcome, lineage))
    }

    /// As [`Self::learn`], for a caller that has trained the member already and wants no verdict.
    pub fn learn_from_draft(&self, draft: &Draft<'_>, replies: Replies) -> Result<Model, LearnError> {
        let replies = replies.among_classes(&self.own_site.summaries[0].1);
        let (lesson, outcome, lineage) = self.lesson(&replies)?;
        let Training { target, settings, progress, .. } = self.training;
        // A draft has no output for a label that only the teachers know.
        let is_short = *draft.outcome() != outcome;
        let wider = is_short
            .then(|| Draft::among(Training { table: &self.table, ..self.training }, &outcome.labels))
            .transpose()?;
        let draft = wider.as_ref().unwrap_or(draft);
        Ok(draft.taught(&Student::fit(&replies.asked, target, lesson, settings, progress)?, lineage, None)?)
    }

    /// Works on rayon's current pool. The outcome does not depend on the number of threads.
    pub fn learn(&self, replies: Replies) -> Result<Learned, LearnError> {
        let replies = replies.among_classes(&self.own_site.summaries[0].1);
        let (lesson, outcome, lineage) = self.lesson(&replies)?;
        let Replies { asked, absent, warnings, .. } = replies;
        // Each fold must keep the whole table's task. The draft gets the framing as given, to suggest what that lacks.
        let framing = &self.training.framing.settled(&self.table, self.training.target)?;
        let training = Training { table: &self.table, framing, ..self.training };
        let mut folds = if self.options.judge && judging::varies_enough(&self.own_site.summaries[0].1) {
            judging::folds(&self.rows, &self.structure, training.settings.seed)
        } else {
            Vec::new()
        };
        // The student, the draft and each fold count alike.
        let done = Mutex::new(vec![0.0; 2 + folds.len()]);
        let report = |part: usize, share: f64| {
            let mut done = done.lock().expect("nothing panics under this lock");
            done[part] = share;
            (training.progress)(done.iter().sum::<f64>() / done.len() as f64)
        };
        let report_draft = |share| report(1, share);
        let (student, draft) = rayon::join(
            || Student::fit(&asked, training.target, lesson, training.settings, &|share| report(0, share)),
            || {
                Draft::among(
                    Training { progress: &report_draft, framing: self.training.framing, ..training },
                    &outcome.labels,
                )
            },
        );
        let (student, draft) = (student?, draft?);
        for rows in folds.iter_mut().flat_map(|fold| [&mut fold.fit, &mut fold.held_out]) {
            rows.retain(|&row| draft.has_target(row));
        }
        let judged = folds.par_iter().enumerate().map(|(index, fold)| {
            judging::judge(
                Training { progress: &|share| report(2 + index, share), ..training },
                &outcome.labels,
                fold,
                &student,
                &lineage,
            )
        });
        let truths = Truths::for_training(&self.table, training.target, framing)?.among(&outcome.labels);
        let held_out = judging::joined(judged.collect::<Result<_, _>>()?);

        // Only where every row was held out is the error sure enough to widen the intervals by.
        let all = self.rows.iter().filter(|&&row| draft.has_target(row)).count();
        let complete = held_out.as_ref().filter(|held_out| held_out.rows.len() == all);
        let honest_error = complete.map(|held_out| held_out.mean_miss(&truths));
        let fitted_share = folds.iter().map(|fold| fold.fit.len()).sum::<usize>() as f64 / (folds.len() * all) as f64;
        let verdict = held_out.map(|held_out| held_out.verdict(&truths, &self.structure, fitted_share));
        let lineage = Lineage { benefit: verdict.as_ref().map(Verdict::benefit), ..lineage };
        let model = match lineage.benefit {
            // Without its teachers, a member's curve ends with its own follow-up.
            Some(benefit) if !benefit.is_learned_kept && outcome.task.kind() == TargetKind::Duration => {
                Draft::new(Training { progress: &unwatched, ..training })?.untaught(lineage)?
            }
            Some(benefit) if !benefit.is_learned_kept => draft.untaught(lineage)?,
            _ => draft.taught(&student, lineage, honest_error)?,
        };
        Ok(Learned { model, absent, warnings, verdict })
    }
}

/// The day in UTC, or that of `SOURCE_DATE_EPOCH`, by which a later run can give the same bytes.
fn today() -> String {
    let given = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|seconds| seconds.parse().ok());
    let moment =
        given.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok()).unwrap_or_else(jiff::Timestamp::now);
    jiff::tz::Offset::UTC.to_datetime(moment).date().to_string()
}
