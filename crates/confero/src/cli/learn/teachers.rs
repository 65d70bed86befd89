//! Whom `learn` asks.

use std::{path::Path, sync::Arc};

use confero_fusion::{Absence, Answerer, Profile};
use confero_learn::{HubAsking, Journal, Member, Queries, Replies};

use super::Args;
use crate::cli::{
    Failure,
    progress::{Progress, note, warn},
    remote::Remote,
    service::printable,
    sites::load_models,
};

pub enum Teachers<'a> {
    /// None, in a dry run that names no site.
    Files(Vec<Arc<dyn Answerer>>),
    Hub(Box<HubTeachers<'a>>),
}

pub struct HubTeachers<'a> {
    remote: Remote,
    skip: &'a [String],
    journal: Journal,
}

impl<'a> Teachers<'a> {
    /// `out` is the model file, beside which a hub's answers are kept until it is written.
    pub fn new(args: &'a Args, out: &Path) -> Result<Self, Failure> {
        if let Some(url) = &args.hub.hub {
            let remote = Remote::connect(&args.hub)?;
            return Ok(Self::Hub(HubTeachers { remote, skip: &args.skip, journal: Journal::beside(out, url) }.into()));
        }
        let models = load_models(&args.models)?;
        models.iter().try_for_each(|model| model.check_may_teach())?;
        Ok(Self::Files(models.into_iter().map(|model| model as Arc<dyn Answerer>).collect()))
    }

    pub fn queries(&self, member: &Member<'_>) -> Result<Queries, Failure> {
        Ok(match self {
            Self::Files(sites) if sites.is_empty() => member.queries(None)?,
            Self::Files(sites) => {
                let profiles: Vec<&Profile> = sites.iter().map(|site| site.profile()).collect();
                member.queries_for(&profiles)?
            }
            Self::Hub(hub) => HubAsking::new(hub.remote.client()).queries(member)?,
        })
    }

    /// Names each site that is left out.
    pub fn ask(&self, member: &Member<'_>, queries: &Queries) -> Result<Replies, Failure> {
        let replies = match self {
            Self::Files(sites) => member.ask(queries, sites)?,
            Self::Hub(hub) => hub.ask(member, queries)?,
        };
        let untold = replies.warnings.iter().filter(|warning| !queries.warnings.contains(warning));
        untold.map(|warning| printable(warning)).for_each(warn);
        // Without a teacher, the error names them.
        for Absence { site, reason } in replies.absent.iter().filter(|_| replies.teachers() > 0) {
            warn(format_args!("site {site:?} is left out: {}", printable(reason)));
        }
        Ok(replies)
    }

    /// Removes the answers that a hub gave, once the model that was made of them is saved.
    pub fn forget(&self) -> Result<(), Failure> {
        if let Self::Hub(hub) = self { Ok(hub.journal.remove()?) } else { Ok(()) }
    }
}

impl HubTeachers<'_> {
    fn ask(&self, member: &Member<'_>, queries: &Queries) -> Result<Replies, Failure> {
        let Self { remote, skip, journal } = self;
        if journal.path().exists() {
            note(format_args!("Going on from {}, if it holds answers to these rows.", journal.path().display()));
        }
        note(format_args!("Asking the sites about {} rows.", queries.table.rows()));
        let bar = Progress::bar("asking");
        let progress = &|share| bar.follow(share);
        let asking = HubAsking {
            client: remote.client(),
            deadline: remote.deadline(),
            skip,
            quorum: remote.quorum(),
            journal: Some(journal),
            progress,
        };
        Ok(asking.ask(member, queries)?)
    }
}
