//! Sites that have answered by file.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use confero_answers::{Abstention, Answerer, Answers, Profile, Query, quoted};
use confero_learn::{Member, Replies};
use confero_table::{Table, lists_name, name_key};
use confero_wire::ReplyFile;

use crate::{SentLog, SitesError};

/// It gives the answers of its file, whatever it is asked.
pub(crate) struct Replied {
    path: PathBuf,
    reply: ReplyFile,
}

impl Replied {
    /// No two of the files may be of one site or one model.
    pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<Arc<Self>>, SitesError> {
        let mut all: Vec<Arc<Replied>> = Vec::new();
        for path in paths {
            let reply = ReplyFile::read(path).map_err(SitesError::Reply)?;
            let Profile { name, hash, .. } = &reply.profile;
            let is_same = |other: &Profile| name_key(&other.name) == name_key(name) || other.hash == *hash;
            if let Some(first) = all.iter().find(|first| is_same(first.profile())) {
                let cause =
                    format!("it repeats the reply of site {:?} in {}", first.profile().name, first.path.display());
                return Err(refusal(path, cause));
            }
            all.push(Replied { path: path.clone(), reply }.into());
        }
        Ok(all)
    }
}

/// Refuses the `files` that answer other rows than those of the member's dry run, and logs who had them.
pub(crate) fn checked(
    mut replies: Replies,
    files: &[&Replied],
    uncompared: &[String],
    member: &Member<'_>,
    log: &SentLog,
) -> Result<Replies, SitesError> {
    if files.is_empty() {
        return Ok(replies);
    }
    let written = member.queries(None)?;
    files.iter().try_for_each(|file| file.require_queries(&written.table))?;
    let names =
        |files: &mut dyn Iterator<Item = &&Replied>| Vec::from_iter(files.map(|file| file.profile().name.clone()));
    log.record("by file, as their replies show", &names(&mut files.iter()), &written.table)?;
    replies.sent = written.sent();
    let incomparable = names(&mut files.iter().filter(|file| !file.is_comparable(uncompared)));
    if !incomparable.is_empty() {
        replies.warnings.push(format!(
            "the sites differ in their columns, so the densities of {} are not used. They would be, had \
             `confero site answer` been given --uncompared for just these: {uncompared:?}",
            quoted(&incomparable)
        ));
    }
    Ok(replies)
}

impl Replied {
    fn require_queries(&self, queries: &Table) -> Result<(), SitesError> {
        let advice = "Give the table, the flags and the seed of the dry run that the site got";
        self.reply.require_queries(queries).map_err(|fault| refusal(&self.path, format!("{fault}. {advice}")))
    }

    /// Whether its density is over the columns that all sites have, and so can be compared with theirs.
    fn is_comparable(&self, uncompared: &[String]) -> bool {
        let mut columns = self.profile().columns.iter().map(|column| &column.name);
        columns.all(|column| lists_name(uncompared, column) == lists_name(&self.reply.uncompared, column))
    }
}

impl Answerer for Replied {
    fn profile(&self) -> &Profile {
        &self.reply.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        let answers = self.reply.answers.clone();
        Ok(Answers { log_density: answers.log_density.filter(|_| self.is_comparable(query.uncompared)), ..answers })
    }
}

fn refusal(path: &Path, cause: String) -> SitesError {
    SitesError::Reply(format!("{}: {cause}", path.display()).into())
}
