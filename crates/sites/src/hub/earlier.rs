//! The answers that a run of release 0.2 has left. Its queries are made again to read them, and are never sent.

use confero_learn::{Member, Queries, Replies, Reply};
use confero_table::Table;

use super::{
    Hub,
    collected::{Collected, evened, worth},
    journal::{Entry, Journal, run_key},
};
use crate::SitesError;

pub(super) struct Earlier {
    pub run: String,
    /// The rows that all `teachers` answered.
    pub asked: Table,
    pub teachers: Vec<Reply>,
    /// The rows that were sent.
    pub paid: usize,
}

impl Hub {
    /// `None` if the journal has no such answers to this member's rows. `may_teach` tells the sites to keep.
    pub(super) fn earlier(
        &self,
        member: &Member<'_>,
        queries: &Queries,
        journal: &Journal,
        may_teach: impl Fn(&Reply) -> bool,
    ) -> Result<Option<Earlier>, SitesError> {
        let Some(run) = journal.earlier_run.clone() else { return Ok(None) };
        let made_up = member.earlier_queries(&self.roster.columns)?;
        let url = self.url.trim_end_matches('/');
        // A public table gives the rows that it gave then.
        let mut tables = made_up.iter().chain([queries]).map(|queries| &queries.table);
        let is_of_run = |table: &&Table| [url, &format!("{url}/")].iter().any(|url| run_key(url, table) == run);
        let Some(table) = tables.find(is_of_run) else { return Ok(None) };

        // It passed over batches whose answers were lost, so the rest are numbered anew.
        let (mut collected, mut rows, mut paid) = (Collected::default(), Vec::new(), 0usize);
        for entry in journal.entries(&run) {
            match entry {
                Entry::Sent { rows, .. } => paid = paid.saturating_add(*rows),
                Entry::Answered { start, replies } => {
                    let end = start.saturating_add(replies.first().map_or(0, Reply::answered));
                    if end <= table.rows() && rows.last().is_none_or(|last| last < start) {
                        collected.add(&Entry::Answered { start: rows.len(), replies: replies.clone() });
                        rows.extend(*start..end);
                    }
                }
                Entry::Used => {}
            }
        }
        let teachers = evened(collected.sites.values().filter_map(|site| site.reply()).filter(may_teach).collect());
        let Some(answered) = teachers.first().map(Reply::answered) else { return Ok(None) };
        Ok(Some(Earlier { run, asked: table.take(rows[..answered].iter().copied()), teachers, paid }))
    }
}

impl Earlier {
    /// Puts these answers before the `later` ones, or in their place if they are worth more `alone`. Returns whether
    /// they are used.
    pub(super) fn join(self, later: &mut Replies, alone: bool) -> bool {
        let followed =
            |first: &Reply| first.clone().followed_by(later.teachers.iter().find(|it| it.site == first.site)?);
        let both: Vec<Reply> = self.teachers.iter().filter_map(followed).collect();
        let options =
            [Some((both, self.asked.clone().stacked(&later.asked))), alone.then_some((self.teachers, self.asked))];
        let value = |(teachers, asked): &(Vec<Reply>, Table)| worth(teachers.len(), asked.rows());
        let to_beat = worth(later.teachers.len(), later.asked.rows());
        let best = options.into_iter().flatten().max_by_key(value).filter(|best| value(best) > to_beat);
        best.map(|best| (later.teachers, later.asked) = best).is_some()
    }
}
