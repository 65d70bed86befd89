//! From every site's answers to one prediction per row.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use confero_table::{Table, name_key};
use rayon::prelude::*;

use crate::{
    Absence, Abstention, Answers, Bounds, ClassPredictions, Classes, FarOut, Findings, FusionError, FusionSettings,
    Predictions, Profile, UnitCheck,
    classes::{Alignment, unlinked_sites},
    roster::common_classes,
    shares::shares,
    shortlist::Heard,
    units::Standing,
    voter::Voter,
    weighing::{Block, fuse_block, heard_in_block},
};

const BLOCK_ROWS: usize = 512;
static UNDOUBTED: LazyLock<Standing> = LazyLock::new(Standing::default);

/// What came of asking one site.
#[derive(Debug, Clone, Copy)]
pub struct Reply<'a> {
    pub profile: &'a Profile,
    pub answers: Result<&'a Answers, &'a Abstention>,
    /// The most weight that the site may get, above 0 and at most 1. It binds while others can take the rest.
    pub weight_cap: f64,
}

impl<'a> Reply<'a> {
    /// From the profiles and the answers of the same sites, in one order.
    pub fn uncapped(
        profiles: impl IntoIterator<Item = &'a Profile>,
        answers: &'a [Result<Answers, Abstention>],
    ) -> Vec<Self> {
        let reply = |(profile, answers)| Self { profile, answers: Result::as_ref(answers), weight_cap: 1.0 };
        profiles.into_iter().zip(answers).map(reply).collect()
    }
}

/// A reply whose answers have been checked.
#[derive(Clone, Copy)]
struct Sound<'a> {
    profile: &'a Profile,
    answers: &'a Answers,
    weight_cap: f64,
}

/// Fuses the replies to a query of `rows` rows. The order of the replies does not change a bit of the outcome.
///
/// It takes all sites to use the same units, as the parts of one file do. Other sites need [`UnitCheck::fuse`].
pub fn fuse(replies: &[Reply<'_>], rows: usize, settings: &FusionSettings) -> Result<Predictions, FusionError> {
    fuse_under(&UnitCheck::default(), replies, &Table::with_rows(rows), settings)
}

pub(crate) fn fuse_under(
    units: &UnitCheck,
    replies: &[Reply<'_>],
    queries: &Table,
    settings: &FusionSettings,
) -> Result<Predictions, FusionError> {
    let rows = queries.rows();
    let all_classes = common_classes(&replies.iter().map(|reply| reply.profile).collect::<Vec<_>>())?;
    let (sound, mut absent) = check_replies(replies, rows, settings)?;
    let voters = admit(&sound, units, queries, settings, &mut absent);
    absent.sort_by(|a, b| a.site.cmp(&b.site));
    let (classes, alignments) = align(&voters);
    let voters = aligned(voters, &alignments);

    let blocks: Vec<Block> = blocks(rows).map(|rows| fuse_block(&voters, classes.as_ref(), rows, settings)).collect();
    let bounds = Bounds::of(replies.iter().map(|reply| reply.profile));
    let outcomes = || blocks.iter().flat_map(|block| &block.outcomes);
    let intervals = || outcomes().filter(|_| classes.is_none());
    // Probabilities have no unit that comparing them could show.
    let regressors = sound.iter().filter(|site| site.profile.classes.is_none());
    let named: Vec<(&str, &Answers)> = regressors.map(|site| (site.profile.name.as_str(), site.answers)).collect();
    let pairs = || blocks.iter().flat_map(|block| &block.heard);
    let heard = pairs().next().map(|_| Heard::new(&voters, rows, pairs())).unwrap_or_default();
    let do_all_tell_unseen = sound.iter().all(|site| site.answers.unseen.is_some());
    let unseen = if do_all_tell_unseen { told_by_all(&sound, |answers| &answers.unseen) } else { Vec::new() };
    let predictions = Predictions {
        prediction: outcomes().map(|outcome| bounds.unless_refuted(outcome.upper).clamp(outcome.prediction)).collect(),
        lower: intervals().map(|outcome| bounds.unless_refuted(outcome.upper).clamp(outcome.lower)).collect(),
        upper: intervals().map(|outcome| bounds.unless_refuted(outcome.upper).clamp(outcome.upper)).collect(),
        familiar: outcomes().map(|outcome| outcome.familiar).collect(),
        is_familiar_withheld: sound.iter().any(|site| site.answers.familiar.is_none()),
        answered: voters.iter().map(|voter| voter.profile.name.clone()).collect(),
        absent,
        shares: if settings.explain { shares(&voters, classes.as_ref(), &blocks, settings.level) } else { Vec::new() },
        far_out: told_by_all(&sound, |answers| &answers.far_out),
        findings: Findings {
            unseen,
            unlinked_sites: unlinked_sites(voters.iter().map(|voter| voter.profile)),
            ..units.findings(&named, &heard, queries)
        },
        classes: classes.map(|classes| ClassPredictions {
            names: classes.names,
            probabilities: blocks.iter().flat_map(|block| &block.probabilities).copied().collect(),
            in_set: blocks.iter().flat_map(|block| &block.in_set).copied().collect(),
        }),
    };
    Ok(predictions.over_classes(&all_classes.map(|classes| classes.names).unwrap_or_default()))
}

/// The rows on which fusing would hear each site. The replies' estimates play no part.
pub(crate) fn rows_heard(
    units: &UnitCheck,
    replies: &[Reply<'_>],
    queries: &Table,
    settings: &FusionSettings,
) -> Result<Heard, FusionError> {
    let (sound, mut absent) = check_replies(replies, queries.rows(), settings)?;
    let voters = admit(&sound, units, queries, settings, &mut absent);
    let (_, alignments) = align(&voters);
    let voters = aligned(voters, &alignments);

    let pairs: Vec<_> = blocks(queries.rows()).map(|rows| heard_in_block(&voters, rows, settings)).collect();
    Ok(Heard::new(&voters, queries.rows(), pairs.iter().flatten()))
}

fn blocks(rows: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    (0..rows).into_par_iter().step_by(BLOCK_ROWS).map(move |start| start..rows.min(start + BLOCK_ROWS))
}

/// Adds the sites that may not vote to `absent`.
fn admit<'a>(
    sound: &[Sound<'a>],
    units: &'a UnitCheck,
    queries: &Table,
    settings: &FusionSettings,
    absent: &mut Vec<Absence>,
) -> Vec<Voter<'a>> {
    let mut voters = Vec::new();
    for &Sound { profile, answers, weight_cap } in sound {
        let standing = units.standing(&profile.name).unwrap_or(&UNDOUBTED);
        match reason_to_leave_out(answers, standing, settings) {
            Some(reason) => absent.push(Absence { site: profile.name.clone(), reason }),
            None => voters.push(Voter::new(profile, answers, weight_cap, standing, queries)),
        }
    }
    voters
}

/// The classes of all voters, and how each one's lie among them. Voters that predict numbers have neither.
fn align<'a>(voters: &[Voter<'a>]) -> (Option<Classes>, Vec<Alignment<'a>>) {
    let classes = Classes::of_profiles(voters.iter().map(|voter| voter.profile));
    let told: Vec<_> = voters.iter().map(|voter| (voter.profile, voter.answers)).collect();
    let alignments = classes.as_ref().map(|classes| Alignment::of(classes, &told)).unwrap_or_default();
    (classes, alignments)
}

fn aligned<'a>(voters: Vec<Voter<'a>>, alignments: &'a [Alignment<'a>]) -> Vec<Voter<'a>> {
    if alignments.is_empty() {
        return voters;
    }
    voters.into_iter().zip(alignments).map(|(voter, alignment)| voter.aligned(alignment)).collect()
}

/// Sorts the sites by name, and parts those with usable answers from the rest.
fn check_replies<'a>(
    replies: &[Reply<'a>],
    rows: usize,
    settings: &FusionSettings,
) -> Result<(Vec<Sound<'a>>, Vec<Absence>), FusionError> {
    let mut replies = replies.to_vec();
    replies.sort_by_key(|reply| &reply.profile.name);
    let lacks_columns = |reply: &Reply<'_>| matches!(reply.answers, Err(Abstention::MissingColumns(_)));
    if let Some(Reply { profile, answers: Err(Abstention::MissingColumns(columns)), .. }) = replies.first()
        && replies.iter().all(lacks_columns)
    {
        return Err(FusionError::MissingColumns { site: profile.name.clone(), columns: columns.clone() });
    }
    let mut sound = Vec::new();
    let mut absent = Vec::new();
    for Reply { profile, answers, weight_cap } in replies {
        settings.rule.check_task(profile.task())?;
        if settings.rule.needs_uncertainty() && profile.mean_uncertainty.is_none() {
            return Err(FusionError::NoUncertainty { rule: settings.rule, site: profile.name.clone() });
        }
        let mut leave_out = |reason| absent.push(Absence { site: profile.name.clone(), reason });
        match answers.map(|answers| (answers, answers.check(profile, rows))) {
            Ok((answers, Ok(()))) => sound.push(Sound { profile, answers, weight_cap }),
            Ok((_, Err(fault))) => leave_out(format!("its reply was dropped: {fault}")),
            Err(abstention) => leave_out(abstention.to_string()),
        }
    }
    Ok((sound, absent))
}

fn reason_to_leave_out(answers: &Answers, standing: &Standing, settings: &FusionSettings) -> Option<String> {
    if standing.is_held() {
        Some("its target looks to be in another unit".to_owned())
    } else if settings.rule.needs_density() && answers.log_density.is_none() {
        Some(format!("it withholds the log-density that rule {} needs", settings.rule))
    } else {
        None
    }
}

/// The cells that every site names, of those that have the column and tell.
fn told_by_all(sites: &[Sound<'_>], cells: fn(&Answers) -> &Option<Vec<FarOut>>) -> Vec<FarOut> {
    let telling = || sites.iter().filter_map(|site| Some((site.profile, cells(site.answers).as_ref()?)));
    let mut common: Vec<FarOut> = Vec::new();
    let (mut spellings, mut keys) = (HashSet::new(), HashSet::new());
    for far in telling().flat_map(|(_, told)| told).filter(|far| spellings.insert(&far.column)) {
        let key = name_key(&far.column);
        if !keys.insert(key.clone()) {
            continue;
        }
        let mut far = far.clone();
        for (profile, told) in telling() {
            if far.rows.is_empty() {
                break;
            }
            if profile.filled_columns().any(|column| name_key(&column.name) == key) {
                let theirs = told.iter().find(|other| name_key(&other.column) == key);
                far.rows.retain(|&row| theirs.is_some_and(|other| other.has(row as usize)));
            }
        }
        common.push(far);
    }
    common.retain(|far| !far.rows.is_empty());
    common
}
