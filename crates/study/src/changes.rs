//! What a variant does to the data, once it is split: fewer rows, noisy targets, and stresses.

use confero_smooth::standard_normal;
use confero_table::{Column, Table, name_key};
use confero_trial::{Purpose, Scenario, SiteRows, mean_and_sd, stream, test_rows};
use serde::{Deserialize, Serialize};

use crate::error::StudyError;

const UNIT_FACTOR: f64 = 1000.0;
const UNIT_OFFSET: f64 = 54_321.0;
const FAR_DEVIATIONS: f64 = 1e6;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Changes {
    /// The most training and validation rows that a site keeps. It keeps all its test rows.
    pub rows_per_site: Option<usize>,
    /// The standard deviation of Gaussian noise on standardised targets. Test rows stay clean.
    pub target_noise: Option<f64>,
    /// How many sites, from the first, get that noise. By default, all.
    pub noisy_sites: Option<usize>,
    pub stress: Vec<Stress>,
}

/// They apply in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Stress {
    ConstantTarget,
    /// A new unit for the target.
    TargetUnit,
    /// A new unit for the first column of numbers that varies at every site.
    ColumnUnit,
    /// In that same column, every test row lies a million standard deviations away.
    FarQuery,
    ConstantColumn,
    EmptyColumn,
    /// An added column of levels, in which every test row has a level that no site holds.
    UnseenLevel,
}

impl Changes {
    pub(crate) fn sites(&self, scenario: &Scenario, seed: u64) -> Result<Vec<SiteRows>, StudyError> {
        let most_held = self.rows_per_site.unwrap_or(usize::MAX);
        Ok(scenario.partition.sites(most_held, &scenario.features(), &scenario.structure, seed)?.0)
    }

    pub(crate) fn apply(&self, scenario: &Scenario, sites: &[SiteRows], seed: u64) -> Result<Scenario, StudyError> {
        let mut features = scenario.features();
        let mut targets = scenario.truths().values.into_owned();
        if let Some(sd) = self.target_noise {
            let mut random = stream(seed, Purpose::TargetNoise);
            for row in sites.iter().take(self.noisy_sites.unwrap_or(sites.len())).flat_map(SiteRows::held) {
                targets[row] += sd * standard_normal(&mut random);
            }
        }
        for stress in std::collections::BTreeSet::from_iter(&self.stress) {
            stress.apply(&mut features, &mut targets, sites)?;
        }
        Ok(scenario.with(&features, targets)?)
    }

    /// Whether they change the target as a number.
    pub(crate) fn need_numbers(&self) -> bool {
        let is_of_target = |stress: &Stress| matches!(stress, Stress::TargetUnit | Stress::ConstantTarget);
        self.target_noise.is_some() || self.stress.iter().any(is_of_target)
    }

    /// How many of the changed target's units make one standardised unit.
    pub(crate) fn target_unit(&self) -> f64 {
        if self.stress.contains(&Stress::TargetUnit) { UNIT_FACTOR } else { 1.0 }
    }
}

impl Stress {
    fn apply(self, features: &mut Table, targets: &mut [f64], sites: &[SiteRows]) -> Result<(), StudyError> {
        let rows = features.rows();
        let in_new_unit = |cells: &mut [f64]| cells.iter_mut().for_each(|x| *x = *x * UNIT_FACTOR + UNIT_OFFSET);
        match self {
            Self::ConstantTarget => targets.fill(1.0),
            Self::TargetUnit => in_new_unit(targets),
            Self::ColumnUnit => change_varying_column(features, sites, in_new_unit)?,
            Self::FarQuery => change_varying_column(features, sites, |cells| {
                let (mean, sd) = mean_and_sd(cells);
                test_rows(sites).into_iter().for_each(|row| cells[row] = mean + FAR_DEVIATIONS * sd);
            })?,
            Self::ConstantColumn => features.push("added constant", Column::Numbers(vec![7.0; rows]))?,
            Self::EmptyColumn => features.push("added blank", Column::Numbers(vec![f64::NAN; rows]))?,
            Self::UnseenLevel => {
                let mut levels: Vec<_> = (0..rows).map(|row| Some(["even", "odd"][row % 2])).collect();
                test_rows(sites).into_iter().for_each(|row| levels[row] = Some("unseen"));
                features.push("added level", Column::Levels(levels.into_iter().collect()))?;
            }
        }
        Ok(())
    }
}

fn change_varying_column(
    features: &mut Table,
    sites: &[SiteRows],
    change: impl Fn(&mut [f64]),
) -> Result<(), StudyError> {
    let varies_at = |cells: &[f64], site: &SiteRows| {
        mean_and_sd(&site.training.iter().map(|&row| cells[row]).collect::<Vec<_>>()).1 > 0.0
    };
    let varies = |column: &Column| matches!(column, Column::Numbers(x) if sites.iter().all(|site| varies_at(x, site)));
    let (found, _) = features.columns().find(|(_, column)| varies(column)).ok_or(StudyError::NothingToStress)?;
    *features = map_columns(features, |name, column| {
        let mut column = column.clone();
        if let Column::Numbers(cells) = &mut column
            && name_key(name) == name_key(found)
        {
            change(cells);
        }
        column
    });
    Ok(())
}

/// `table` with each column passed through `change`, which keeps its length.
pub(crate) fn map_columns(table: &Table, mut change: impl FnMut(&str, &Column) -> Column) -> Table {
    Table::new(table.columns().map(|(name, column)| (name, change(name, column)))).expect("names and lengths are kept")
}

#[cfg(test)]
mod tests {
    use confero_task::Framing;
    use confero_trial::Partition;

    use super::*;

    fn changed(changes: &Changes) -> (Vec<SiteRows>, Scenario) {
        let column = || Column::Numbers((0..400).map(f64::from).collect());
        let table = Table::new([("x", column()), ("y", column())]).unwrap();
        let scenario = Scenario::of_filled(table, "y", &Framing::NONE, Partition::Random(vec![1.0; 2])).unwrap();
        let sites = changes.sites(&scenario, 0).unwrap();
        let scenario = changes.apply(&scenario, &sites, 0).unwrap();
        (sites, scenario)
    }

    #[test]
    fn noise_reaches_only_the_held_rows_of_noisy_sites() {
        let changes =
            Changes { rows_per_site: Some(30), target_noise: Some(1.0), noisy_sites: Some(1), stress: vec![] };
        let (sites, scenario) = changed(&changes);
        let (targets, mut held) = (scenario.truths().values, sites[0].held());
        held.sort_unstable();
        assert_eq!((0..400).filter(|&row| targets[row] != row as f64).collect::<Vec<_>>(), held);
        assert_eq!((held.len(), sites[0].test.len()), (30, 40));
    }

    #[test]
    fn stresses_reach_their_cells() {
        let stress = vec![Stress::TargetUnit, Stress::ColumnUnit, Stress::FarQuery, Stress::UnseenLevel];
        let (sites, scenario) = changed(&Changes { stress, ..Changes::default() });
        let (held, test) = (sites[1].training[0], sites[1].test[0]);
        let (x, levels) =
            (scenario.table.get("x").unwrap().numbers(), scenario.table.get("added level").unwrap().levels());
        assert_eq!([x[held], scenario.truths().values[held]], [held as f64 * 1000.0 + 54_321.0; 2]);
        assert!(x[test] > 1e11 && levels.text(test) == Some("unseen") && levels.text(held) != Some("unseen"));
    }
}
