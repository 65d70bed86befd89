//! From the teachers' replies to the member's model.

use std::sync::Mutex;

use confero_model::{Draft, Lesson, Lineage, Model, ModelError, Student, Teacher, Training, unwatched};
use confero_task::{Outcome, TargetKind, Truths};
use rayon::prelude::*;

use super::{Learned, Member};
use crate::{LearnError, Replies, Verdict, judging, lesson::lesson};

impl Member<'_> {
    fn lesson(&self, replies: &Replies) -> Result<(Lesson, Outcome, Lineage), LearnError> {
        if replies.teachers.is_empty() {
            return Err(LearnError::NoTeacher(replies.absent.clone()));
        }
        replies.teachers.iter().try_for_each(|teacher| self.check_task(teacher.summary.task()))?;
        let (lesson, outcome) = lesson(self.own_site.summary(), &replies.teachers)?;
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
        let replies = replies.among_classes(self.own_site.summary());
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
        let replies = replies.among_classes(self.own_site.summary());
        let (lesson, outcome, lineage) = self.lesson(&replies)?;
        let Replies { asked, absent, warnings, .. } = replies;
        // Each fold must keep the whole table's task. The draft gets the framing as given, to suggest what that lacks.
        let framing = &self.training.framing.settled(&self.table, self.training.target)?;
        let training = Training { table: &self.table, framing, ..self.training };
        let is_judged = self.options.judge && judging::varies_enough(self.own_site.summary());
        // The student, the draft and the verdict count alike.
        let done = Mutex::new(vec![0.0; 2 + usize::from(is_judged)]);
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
        let judge = judging::Judge { training, draft: &draft, student: &student, lineage: &lineage };
        let folds = if is_judged { judge.folds(&self.rows, &self.structure) } else { Vec::new() };
        let judged = folds.par_iter().map(|fold| {
            let share = done.lock().expect("nothing panics under this lock")[2] + 1.0 / folds.len() as f64;
            report(2, share.min(1.0)).continue_value().ok_or(ModelError::Stopped)?;
            judge.judge(fold)
        });
        let truths = Truths::for_training(&self.table, training.target, framing)?.among(&outcome.labels);
        let held_out = judging::joined(judged.collect::<Result<_, _>>()?);

        // Only where every row was held out is the error sure enough to widen the intervals by.
        let all = self.rows.iter().filter(|&&row| draft.has_target(row)).count();
        let complete = held_out.as_ref().filter(|held_out| held_out.rows.len() == all);
        let honest_error = complete.map(|held_out| held_out.mean_miss(&truths));
        let fitted_share =
            folds.iter().map(|fold| fold.rows.fit.len()).sum::<usize>() as f64 / (folds.len() * all) as f64;
        let verdict = held_out.map(|held_out| held_out.verdict(&truths, &self.structure, fitted_share));
        let lineage = Lineage { benefit: verdict.as_ref().map(Verdict::benefit), ..lineage };
        let has_longer_horizons =
            outcome.task.kind() == TargetKind::Duration && outcome != Outcome::from(self.own_site.summary());
        let model = match lineage.benefit {
            // Without its teachers, a member's curve ends with its own follow-up.
            Some(benefit) if !benefit.is_learned_kept && has_longer_horizons => {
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
