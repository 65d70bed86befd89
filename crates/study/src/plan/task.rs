//! What of a plan depends on its task, which only the data can tell.

use confero_task::{TargetKind, Task};
use confero_trial::Method;

use super::Plan;
use crate::{error::StudyError, metric::Metric};

impl Plan {
    /// Takes the task of its data sets, given by name, and refuses what makes no sense for it. There is a data set.
    pub(crate) fn settle(&mut self, datasets: &[(&str, Task)]) -> Result<(), StudyError> {
        let (first, task) = datasets[0];
        let mistake = |name: &str, cause: String| {
            let source = self.sources.iter().find(|source| source.name.text == name).expect("a data set has a source");
            Err(source.target.place.mistake(cause))
        };
        if let Some((name, other)) = datasets.iter().find(|(_, other)| *other != task) {
            return mistake(name, format!("{name} is a {other} and {first} a {task}, but a plan has one task"));
        }
        if task.kind() != TargetKind::Quantity {
            if let Some(arm) = self.arms.iter().find(|arm| arm.changes.need_numbers()) {
                return mistake(
                    first,
                    format!("{first} has {}, but variant {:?} changes a number", task.noun(), arm.variant),
                );
            }
            if self.thesis_tables {
                return mistake(first, format!("{first} has {}, but the thesis's tables are of numbers", task.noun()));
            }
        }
        let misfit = |method: &Method| match method {
            Method::Rule { rule, .. } => rule.check_task(task).err(),
            _ => None,
        };
        if let Some((place, cause)) = self.rules_place.as_ref().zip(self.methods.iter().find_map(misfit)) {
            return Err(place.mistake(cause));
        }
        for check in &self.checks {
            if let Some(cause) = [check.method].iter().chain(&check.over_method).find_map(misfit) {
                return Err(check.place.mistake(cause));
            }
            if !Metric::all(task).contains(&check.measure) {
                return Err(check.place.mistake(format!("a {task} has no {}", check.measure.name_in_plan())));
            }
        }
        self.methods.retain(|method| misfit(method).is_none());
        self.task = task;
        Ok(())
    }
}
