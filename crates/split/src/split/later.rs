//! Holding out later rows. A fold fits on the rows before a moment, and is judged by rows from that moment on.

use super::{Fold, Split};
use confero_statistics::evenly;

/// The share of the rows that even the earliest fold fits on.
const EARLIEST_SHARE: f64 = 1.0 / 3.0;
/// A single hold-out takes at most one group in this many, since it takes their earlier rows from the fit as well.
const GROUPS_PER_HELD_OUT: usize = 3;
/// On each side of a fold.
const FEWEST_ROWS: usize = 2;

impl Split {
    /// About the latest `rows` rows. `None` without times, or if they allow no such fold.
    pub(super) fn latest(&self, rows: usize) -> Option<Fold> {
        let moment = moment_near(&self.sorted_times()?, self.order.len() - rows)?;
        self.fold_at(moment, self.most_held_groups(GROUPS_PER_HELD_OUT), &mut vec![false; self.count_groups()])
    }

    /// From the latest moment to the earliest. Empty without times, or if they allow no such fold.
    pub(super) fn later_folds(&self, count: usize, most_held_out: usize) -> Vec<Fold> {
        let Some(sorted) = self.sorted_times() else { return Vec::new() };
        let mut is_used = vec![false; self.count_groups()];
        let at_step = |step: usize| {
            let share = EARLIEST_SHARE + (1.0 - EARLIEST_SHARE) * step as f64 / count as f64;
            let moment = moment_near(&sorted, (share * sorted.len() as f64).round() as usize)?;
            let Fold { fit, held_out } = self.fold_at(moment, self.most_held_groups(count), &mut is_used)?;
            Some(Fold { fit, held_out: evenly(&held_out, most_held_out) })
        };
        (0..count).rev().filter_map(at_step).collect()
    }

    fn sorted_times(&self) -> Option<Vec<f64>> {
        let mut sorted = self.times.clone()?;
        sorted.sort_by(f64::total_cmp);
        Some(sorted)
    }

    /// Rows without groups cost the fit nothing when they are held out, so all may be.
    fn most_held_groups(&self, one_in: usize) -> usize {
        let groups = self.count_groups();
        if groups == self.order.len() { groups } else { groups.div_ceil(one_in) }
    }

    /// Holds out the later rows of groups that no fold has used, and fits on the earlier rows of all other groups.
    fn fold_at(&self, moment: f64, most_groups: usize, is_used: &mut [bool]) -> Option<Fold> {
        let times = self.times.as_ref()?;
        let mut fold = Fold { fit: Vec::new(), held_out: Vec::new() };
        let mut held_groups = Vec::new();
        for (index, group) in self.groups().enumerate() {
            let (later, earlier): (Vec<usize>, Vec<usize>) = group.partition(|&position| times[position] >= moment);
            if later.is_empty() || is_used[index] || held_groups.len() == most_groups {
                fold.fit.extend(earlier.into_iter().map(|position| self.order[position]));
            } else {
                fold.held_out.extend(later.into_iter().map(|position| self.order[position]));
                held_groups.push(index);
            }
        }
        if fold.fit.len().min(fold.held_out.len()) < FEWEST_ROWS {
            return None;
        }
        held_groups.into_iter().for_each(|index| is_used[index] = true);
        Some(fold)
    }
}

/// The time before which there are most nearly `earlier` rows. Rows of one time are never parted.
fn moment_near(sorted: &[f64], earlier: usize) -> Option<f64> {
    let cuts = (FEWEST_ROWS..=sorted.len().checked_sub(FEWEST_ROWS)?).filter(|&cut| sorted[cut - 1] < sorted[cut]);
    cuts.min_by_key(|cut| cut.abs_diff(earlier)).map(|cut| sorted[cut])
}
