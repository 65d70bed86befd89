//! Asking for each site's own answers.

use std::{collections::HashMap, ops::Range};

use confero_answers::FarOut;
use confero_answers::SiteSummary;
use confero_fusion::Absence;
use confero_table::Table;

use super::{CAME_OR_WENT, Client, Parts, joined};
use crate::{QueryOptions, Round, WireError, route};

impl Client {
    /// The sites that are connected now, in the order of their names.
    pub fn sites(&self) -> Result<Vec<SiteSummary>, WireError> {
        Ok(self.runtime.block_on(self.link.describe())?.sites)
    }

    /// Asks every site but those in `skip` about the schema's columns of `table`.
    ///
    /// A site that is late or refuses is named in [`Round::absent`], and the others are not asked again for it.
    pub fn ask_sites(&self, table: &Table, skip: &[String], deadline: Option<f64>) -> Result<Round, WireError> {
        let mut parts = Parts::new(self, table, QueryOptions { deadline, ..QueryOptions::default() })?;
        self.runtime.block_on(async {
            let (mut rows, mut whole) = ask_part(&mut parts, 0, skip).await?;
            while rows.end < table.rows() && !whole.answers.is_empty() {
                let mut left_out = skip.to_vec();
                left_out.extend(whole.absent.iter().map(|absence| absence.site.clone()));
                let part;
                (rows, part) = ask_part(&mut parts, rows.end, &left_out).await?;
                append(&mut whole, part);
            }
            whole.absent.sort_by(|a, b| a.site.cmp(&b.site));
            Ok(whole)
        })
    }
}

async fn ask_part(parts: &mut Parts<'_>, start: usize, skip: &[String]) -> Result<(Range<usize>, Round), WireError> {
    let (rows, response) = parts.post(route::ANSWERS, start, skip).await?;
    let mut round = Round::decode(&response, rows.len())?;
    round.absent.retain(|absence| !skip.contains(&absence.site));
    Ok((rows, round))
}

/// Keeps the sites that answered both `whole` and `part`, with one model.
fn append(whole: &mut Round, part: Round) {
    let mut later: HashMap<_, _> = part.answers.into_iter().map(|more| (more.site.name.clone(), more)).collect();
    for mut answers in std::mem::take(&mut whole.answers) {
        let site = answers.site.name.clone();
        match later.remove(&site) {
            Some(more) if more.site == answers.site => {
                answers.unseen = answers.unseen.zip(more.unseen).map(|(mut all, more)| {
                    FarOut::append(&mut all, more, answers.mean.len() / answers.site.summary.width());
                    all
                });
                answers.mean.extend(more.mean);
                answers.uncertainty = joined(answers.uncertainty, more.uncertainty);
                answers.log_density = joined(answers.log_density, more.log_density);
                whole.answers.push(answers);
            }
            Some(_) => whole.absent.push(Absence { site, reason: "it swapped its model meanwhile".into() }),
            None => {
                let told = part.absent.iter().find(|absence| absence.site == site);
                let reason = told.map_or(CAME_OR_WENT, |absence| &absence.reason).to_owned();
                whole.absent.push(Absence { site, reason });
            }
        }
    }
}
