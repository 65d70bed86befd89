//! Learning a member's model from other sites.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use confero_dictionary::Translation;
use confero_formats::write_table;
use confero_fusion::Absence;
use confero_learn::{FEWEST_QUERIES, LearnError, LearnOptions, Learned, Member, Queries};
use confero_model::{OnProgress, TrainSettings, unwatched};
use confero_sites::{SentLog, Sites, Teaching};
use confero_table::Table;

use crate::{JobError, SiteTable, check_writable, drawing::drawn_queries};

/// A folder of our own choice would start at 0 beside the site's, and know nothing of its total.
const UNCOUNTED: &str = "differentially private queries leave only if the site's state folder counts them: name that \
                         folder, with --state or the setting `state`";

#[derive(Debug, Clone)]
pub struct LearnSettings {
    pub training: TrainSettings,
    /// The most rows that a site is asked.
    pub budget: Option<usize>,
    /// A table to ask about, in place of rows that are made up.
    pub public: Option<Table>,
    /// Sites of a hub that are not to be asked.
    pub skip: Vec<String>,
    /// The model file to write. Until then a hub's answers are kept beside it, and a stopped run goes on from them.
    pub out: Option<PathBuf>,
    /// The site's state folder, which counts what queries spend of differential privacy.
    pub state: Option<PathBuf>,
}

/// Hears how [`Learning::run`] is getting on, and may stop it.
pub struct Watcher<'a> {
    pub asking: OnProgress<'a>,
    /// Hears the warnings about the answers, before the long part starts. They may quote other sites.
    pub warn: &'a (dyn Fn(String) + Sync),
    pub learning: OnProgress<'a>,
}

/// A member whose queries are made. Nothing has been sent yet.
pub struct Learning {
    pub site: SiteTable,
    settings: LearnSettings,
    /// See [`LearnOptions::drawn`].
    drawn: Option<Table>,
    /// Whether a state folder has paid for them.
    is_counted: bool,
    queries: Queries,
}

impl Learning {
    /// Without `teachers`, the queries are those for sites that use all of the member's columns.
    pub fn new(site: SiteTable, mut settings: LearnSettings, teachers: Option<&Sites>) -> Result<Self, JobError> {
        let dictionary = site.translation.as_ref().map(Translation::dictionary);
        teachers.map_or(Ok(()), |teachers| teachers.admit_as_teachers(dictionary.map(Arc::as_ref)))?;
        if let Some((dictionary, public)) = dictionary.zip(settings.public.as_mut()) {
            let translated = Translation::plain(Arc::clone(dictionary)).made_up_queries(public);
            *public = translated.map_err(|cause| cause.at("the public table"))?;
        }
        // Model files answer in this process, so nothing leaves for them but a file that is written.
        let is_leaving =
            teachers.is_none_or(|sites| sites.is_remote() || sites.local().iter().any(|it| it.model().is_none()));
        let state = settings.state.as_deref();
        let is_counted = state.is_some();
        let options = &LearnOptions { budget: settings.budget, ..LearnOptions::default() };
        let drawn = match settings.public {
            None if options.budget() >= FEWEST_QUERIES => drawn_queries(&site, options, settings.training.seed, state)?,
            _ => None,
        };
        if drawn.is_some() && is_leaving && !is_counted {
            return Err(JobError::Spending(UNCOUNTED.into()));
        }
        let member = member(&site, &settings, drawn.as_ref(), &unwatched)?;
        let queries = match teachers {
            Some(teachers) => teachers.queries_of(&member)?,
            None => member.queries(None)?,
        };
        Ok(Self { site, settings, drawn, is_counted, queries })
    }

    pub fn queries(&self) -> &Queries {
        &self.queries
    }

    /// A file is logged as sent, since it is what a member sends who takes part by files.
    pub fn write_queries(&self, path: &Path) -> Result<(), JobError> {
        check_writable(path)?;
        if self.drawn.is_some() && !self.is_counted {
            return Err(JobError::Spending(UNCOUNTED.into()));
        }
        write_table(path, &self.queries.table).map_err(|cause| JobError::writing(path, cause))?;
        if let Some(file) = path.canonicalize().ok().filter(|file| file.is_file()) {
            let to = format!("the file {}", path.display());
            let logged = SentLog::beside(Some(&file), &self.site.name).record(&to, &[], &self.queries.table);
            // Queries that the log lacks must not be at hand to send.
            logged.inspect_err(|_| drop(std::fs::remove_file(&file)))?;
        }
        Ok(())
    }

    /// `teachers` are those that the queries were made for.
    pub fn run(&self, teachers: &Sites, watcher: &Watcher<'_>) -> Result<Learned, JobError> {
        let out = self.settings.out.as_deref();
        out.map_or(Ok(()), check_writable)?;
        let journal = out.and_then(|out| teachers.journal_beside(out));
        let member = member(&self.site, &self.settings, self.drawn.as_ref(), watcher.learning)?;
        let log = &SentLog::beside(out, &self.site.name);
        let teaching =
            Teaching { skip: &self.settings.skip, journal: journal.as_deref(), log, progress: watcher.asking };
        let (mut replies, receipt) = teachers.teach(&member, &self.queries, &teaching)?;
        replies.warnings.extend(replies.unknown_levels());

        let untold = replies.warnings.iter().filter(|warning| !self.queries.warnings.contains(warning));
        untold.cloned().for_each(watcher.warn);
        // Without a teacher, the error names them.
        for Absence { site, reason } in replies.absent.iter().filter(|_| !replies.teachers.is_empty()) {
            (watcher.warn)(format!("site {site:?} is left out: {reason}"));
        }

        let mut learned = member.learn(replies)?;
        learned.model = self.site.finished(learned.model)?;
        out.map_or(Ok(()), |out| learned.model.save(out))?;
        receipt.release()?;
        Ok(learned)
    }
}

fn member<'a>(
    site: &'a SiteTable,
    settings: &'a LearnSettings,
    drawn: Option<&'a Table>,
    progress: OnProgress<'a>,
) -> Result<Member<'a>, LearnError> {
    let options = LearnOptions { budget: settings.budget, queries: settings.public.as_ref(), drawn, judge: true };
    Member::new(site.training(&settings.training, progress), options)
}
