//! Which of the sites that were asked take part in fusing, and what their replies show beside the predictions.

use std::{collections::HashSet, sync::LazyLock};

use confero_answers::{Abstention, Answers, FarOut, Profile, common_outcome};
use confero_table::{Table, name_key};
use confero_task::{Outcome, Pooling, TargetKind, TargetSummary};
use confero_units::{ComparedSite, Standing, UnitCheck};

use crate::{Absence, Findings, FusionError, FusionSettings, Predictions, shortlist::Heard, voter::Voter};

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

/// Its lists are ascending by name.
pub(crate) struct Assembly<'a> {
    /// That of all sites that were asked.
    pub outcome: Outcome,
    sound: Vec<Sound<'a>>,
    /// Those of `sound` that may vote.
    admitted: Vec<Sound<'a>>,
    absent: Vec<Absence>,
    /// Of the admitted sites, unless there is none.
    pub pooling: Option<Box<dyn Pooling + 'a>>,
}

impl<'a> Assembly<'a> {
    pub fn new(
        replies: &[Reply<'a>],
        queries: &Table,
        units: &UnitCheck,
        settings: &FusionSettings,
    ) -> Result<Self, FusionError> {
        let outcome = common_outcome(&replies.iter().map(|reply| reply.profile).collect::<Vec<_>>())?;
        settings.rule.check_task(outcome.task)?;
        if let Some(column) = units.miscoded_column(queries) {
            return Err(FusionError::Miscoded(column.to_owned()));
        }
        let (sound, mut absent) = check_replies(replies, queries.rows(), settings)?;
        let mut admitted = Vec::new();
        for &site in &sound {
            match units.reason_to_hold(&site.profile.name).or_else(|| unfit_for_rule(site.answers, settings)) {
                Some(reason) => absent.push(Absence { site: site.profile.name.clone(), reason }),
                None => admitted.push(site),
            }
        }
        if admitted.is_empty() && sound.iter().any(|site| standing(units, site.profile).is_undecided()) {
            let undecided = units.doubts().iter().filter(|doubt| doubt.is_undecided);
            return Err(FusionError::Undecided(undecided.cloned().collect()));
        }
        absent.sort_by(|a, b| a.site.cmp(&b.site));
        let trusted = replies.iter().filter(|reply| !standing(units, reply.profile).is_held());
        let asked: Vec<&TargetSummary> = trusted.map(|reply| &reply.profile.summary).collect();
        let told: Vec<_> =
            admitted.iter().map(|site| (&site.profile.summary, site.answers.told(site.profile))).collect();
        let pooling = (!told.is_empty()).then(|| outcome.task.pooling(&asked, &told));
        Ok(Self { outcome, sound, admitted, absent, pooling })
    }

    /// In the order of the pooling's sites.
    pub fn voters<'s>(&'s self, units: &'s UnitCheck, queries: &Table) -> Vec<Voter<'s>> {
        let Some(pooling) = &self.pooling else { return Vec::new() };
        let voter = |(site, &Sound { profile, answers, weight_cap }): (usize, &Sound<'s>)| {
            let standing = standing(units, profile);
            let figures = standing.figures(pooling.figures(site));
            let (own_rows, readable_rows) = (standing.own_rows(queries), standing.readable_rows(queries));
            Voter { name: &profile.name, answers, weight_cap, standing, figures, own_rows, readable_rows }
        };
        self.admitted.iter().enumerate().map(voter).collect()
    }

    /// All but what the weights give: every row is unanswered.
    pub fn predictions(&self, units: &UnitCheck, heard: &Heard, queries: &Table) -> Predictions {
        let sound = &self.sound;
        let has_unit = self.outcome.task.kind() == TargetKind::Quantity;
        let compared = sound.iter().filter(|_| has_unit).map(|&Sound { profile, answers, .. }| ComparedSite {
            name: &profile.name,
            answers,
            heard: heard.rows(&profile.name),
        });
        let findings = Findings {
            doubts: units.doubts().to_vec(),
            unseen: told_by_all(sound, |answers| &answers.unseen),
            column_tallies: units.column_tallies(queries),
            site_tallies: units.site_tallies(compared.collect()),
            notes: self.pooling.iter().flat_map(|pooling| pooling.notes()).collect(),
            swaps: Vec::new(),
        };
        Predictions {
            is_familiar_withheld: sound.iter().any(|site| site.answers.familiar.is_none()),
            answered: self.admitted.iter().map(|site| site.profile.name.clone()).collect(),
            absent: self.absent.clone(),
            far_out: told_by_all(sound, |answers| &answers.far_out),
            findings,
            ..Predictions::unanswered(self.outcome.clone(), queries.rows())
        }
    }
}

fn standing<'a>(units: &'a UnitCheck, profile: &Profile) -> &'a Standing {
    units.standing(&profile.name).unwrap_or(&UNDOUBTED)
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
        if settings.rule.needs_uncertainty() && profile.mean_uncertainty.is_none() {
            return Err(FusionError::NoUncertainty { rule: settings.rule.name(), site: profile.name.clone() });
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

fn unfit_for_rule(answers: &Answers, settings: &FusionSettings) -> Option<String> {
    let is_unfit = settings.rule.needs_density() && answers.log_density.is_none();
    is_unfit.then(|| format!("it withholds the log-density that rule {} needs", settings.rule))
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
