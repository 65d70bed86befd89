//! Plans: what a study runs. Reading one checks all that needs no data, and names the line of a mistake.

mod arms;
mod checks;
mod file;
mod sources;
mod task;
#[cfg(test)]
mod tests;
mod text;
mod wording;

use std::path::Path;

use confero_fusion::{FusionOptions, Rule};
use confero_table::name_key;
use confero_task::Task;
use confero_trial::{Method, SEEDS, within};
use toml::Spanned;

use crate::error::{Place, StudyError};
pub(crate) use arms::Arm;
pub(crate) use checks::{Check, Goal};
pub(crate) use sources::{Named, SiteSource, Source};
use text::Text;
pub(crate) use wording::wording;

/// Of data sets times arms times seeds.
const MOST_UNITS: u64 = 100_000;

#[derive(Debug)]
pub(crate) struct Plan {
    pub title: String,
    pub description: Option<String>,
    pub seeds: u64,
    /// Regression, until [`Self::settle`] has seen the data.
    pub task: Task,
    /// The Oracle is always among them.
    pub methods: Vec<Method>,
    /// Where the plan lists its rules, if it does.
    rules_place: Option<Place>,
    pub level: f64,
    pub thesis_tables: bool,
    pub sources: Vec<Source>,
    pub arms: Vec<Arm>,
    pub checks: Vec<Check>,
    /// As the file has it, before any part was selected.
    pub whole: Extent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Extent {
    pub datasets: usize,
    pub arms: usize,
    pub seeds: usize,
}

/// The part of a plan to run.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// In place of the plan's number of seeds.
    pub seeds: Option<u64>,
    /// Data sets, noises and variants. Of a kind that is not named, all run.
    pub only: Vec<String>,
}

impl Plan {
    pub(crate) fn read(path: &Path) -> Result<Self, StudyError> {
        Self::from_text(&Text::read(path)?)
    }

    fn from_text(text: &Text) -> Result<Self, StudyError> {
        let file = text.parse()?;
        let level = file.level.as_ref().map(|level| *level.get_ref());
        let fusion = FusionOptions { level, ..FusionOptions::default() }.check();
        let level_place = text.place_at(file.level.as_ref().map_or(0, |level| level.span().start));
        let methods = methods(text, &file)?;
        let arms = arms::read(text, &file, &methods)?;
        let stem = || text.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let seeds = text.count("seeds", file.seeds.as_ref(), SEEDS)?.unwrap_or(1);
        let level = fusion.map_err(|error| level_place.mistake(error))?.level();
        let sources = sources::read(text, &file)?;
        Ok(Self {
            whole: Extent { datasets: sources.len(), arms: arms.len(), seeds },
            seeds: seeds as u64,
            task: Task::Regression,
            rules_place: file.rules.as_ref().map(|rules| text.place(rules)),
            level,
            sources,
            checks: file
                .check
                .iter()
                .map(|entry| checks::read(text, entry, &methods, &arms))
                .collect::<Result<_, _>>()?,
            title: file.title.unwrap_or_else(stem),
            description: file.description,
            thesis_tables: file.thesis_tables,
            methods,
            arms,
        })
    }

    pub(crate) fn select(mut self, selection: &Selection) -> Result<Self, StudyError> {
        let mut known: Vec<String> = self.sources.iter().map(|source| name_key(&source.name.text)).collect();
        known.extend(self.arms.iter().flat_map(|arm| [name_key(&arm.noise), name_key(&arm.variant)]));
        let only: Vec<String> = selection.only.iter().map(|name| name_key(name)).collect();
        known.retain(|name| !name.is_empty());
        if let Some(name) = only.iter().find(|name| !known.contains(name)) {
            known.sort();
            known.dedup();
            return Err(StudyError::UnknownName { name: name.clone(), known });
        }
        let is_named = |name: &str| only.contains(&name_key(name));
        if self.sources.iter().any(|source| is_named(&source.name.text)) {
            self.sources.retain(|source| is_named(&source.name.text));
        }
        let names_noises = self.arms.iter().any(|arm| is_named(&arm.noise));
        let names_variants = self.arms.iter().any(|arm| is_named(&arm.variant));
        self.arms.retain(|arm| (!names_noises || is_named(&arm.noise)) && (!names_variants || is_named(&arm.variant)));
        if self.arms.is_empty() {
            return Err(StudyError::NothingSelected);
        }
        self.seeds = within("the number of seeds", selection.seeds.unwrap_or(self.seeds), SEEDS)?;
        let units = (self.sources.len() * self.arms.len()) as u64 * self.seeds;
        within("data sets times noises times variants times seeds", units, [1, MOST_UNITS])?;
        Ok(self)
    }
}

fn methods(text: &Text, file: &file::PlanFile) -> Result<Vec<Method>, StudyError> {
    let mut methods: Vec<Method> = Rule::ALL.iter().copied().map(Method::from).collect();
    if let Some(rules) = &file.rules {
        let parse = |name: &Spanned<String>| name.get_ref().parse().map_err(|cause| text.place(name).mistake(cause));
        methods = text.items(rules)?.iter().map(parse).collect::<Result<_, _>>()?;
        let has_rule = methods.iter().any(|method| matches!(method, Method::Rule { .. }));
        text.require(has_rule, rules, "list at least one rule, such as \"familiarity\"")?;
    }
    if !methods.contains(&Method::Oracle) {
        methods.insert(0, Method::Oracle);
    }
    Ok(methods)
}
