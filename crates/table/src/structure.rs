//! How a table's rows are tied to each other, which every split of them must respect.

use std::collections::HashSet;

use crate::{Column, name_key};

/// With fewer groups, the errors on those held out say next to nothing of a new one.
pub const FEWEST_GROUPS: usize = 8;
/// Groups count about alike if Kish's effective number of them is this share of their number.
const LEAST_EVENNESS: f64 = 0.85;

/// `[table rows]` each. Every row with a target has a value in each list that is there.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Structure {
    /// Rows of one group share a code.
    pub groups: Option<Vec<u32>>,
    /// Numbers, or seconds since 1970.
    pub times: Option<Vec<f64>>,
    /// Rows that share a code, such as those of one class, are dealt evenly into all parts.
    pub strata: Option<Vec<u32>>,
}

impl Structure {
    /// Independent rows.
    pub const NONE: Self = Self { groups: None, times: None, strata: None };

    /// What the rows that depend on each other share: their group's code, or else the row's own number.
    pub fn group_of(&self, row: usize) -> usize {
        self.groups.as_ref().map_or(row, |groups| groups[row] as usize)
    }

    /// How many groups `rows` have. Without groups, each row is one.
    pub fn count_groups(&self, rows: &[usize]) -> usize {
        match &self.groups {
            Some(groups) => rows.iter().map(|&row| groups[row]).collect::<HashSet<_>>().len(),
            None => rows.len(),
        }
    }

    /// The `rows` of each group. Empty without groups.
    pub fn grouped(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        let Some(groups) = &self.groups else { return Vec::new() };
        let mut sorted = rows.to_vec();
        sorted.sort_by_key(|&row| groups[row]);
        sorted.chunk_by(|&a, &b| groups[a] == groups[b]).map(<[_]>::to_vec).collect()
    }

    /// Places among `rows`, ascending, with the largest groups thinned until groups count about alike. `None` if they
    /// do.
    pub fn evened(&self, rows: &[usize]) -> Option<Vec<usize>> {
        let groups = self.take(rows).grouped(&(0..rows.len()).collect::<Vec<_>>());
        let is_even = |&most: &usize| {
            let sizes = || groups.iter().map(|group| group.len().min(most) as f64);
            let effective = sizes().sum::<f64>().powi(2) / sizes().map(|size| size * size).sum::<f64>();
            effective >= LEAST_EVENNESS * groups.len() as f64
        };
        let caps: Vec<usize> = (1..=groups.iter().map(Vec::len).max()?).collect();
        let most = Some(caps.partition_point(is_even)).filter(|&most| most < caps.len())?;
        let thinned = |group: &Vec<usize>| {
            let count = group.len().min(most);
            (0..count).map(|rank| group[rank * group.len() / count]).collect::<Vec<_>>()
        };
        let mut places: Vec<usize> = groups.iter().flat_map(thinned).collect();
        places.sort_unstable();
        Some(places)
    }

    /// Whether `rows` have enough groups and times for some to be held out.
    pub fn can_split(&self, rows: &[usize]) -> bool {
        self.count_groups(rows) >= FEWEST_GROUPS && self.times.as_ref().is_none_or(|times| has_later_rows(times, rows))
    }

    /// That of a table of the given rows.
    pub fn take(&self, rows: &[usize]) -> Self {
        fn take<T: Copy>(values: Option<&[T]>, rows: &[usize]) -> Option<Vec<T>> {
            values.map(|values| rows.iter().map(|&row| values[row]).collect())
        }
        Self {
            groups: take(self.groups.as_deref(), rows),
            times: take(self.times.as_deref(), rows),
            strata: take(self.strata.as_deref(), rows),
        }
    }
}

/// Whether a column holds dates, or numbers under a name such as `day`.
pub fn looks_like_time(name: &str, column: &Column) -> bool {
    const NAMES: [&str; 9] = ["t", "time", "timestamp", "date", "day", "week", "month", "year", "period"];
    match column {
        Column::Dates(_) => true,
        Column::Numbers(_) => NAMES.contains(&name_key(name).as_str()),
        Column::Levels(_) => false,
    }
}

/// Whether some moment has two rows before it and two after.
pub fn has_later_rows(times: &[f64], rows: &[usize]) -> bool {
    let mut sorted: Vec<f64> = rows.iter().map(|&row| times[row]).collect();
    sorted.sort_by(f64::total_cmp);
    sorted.len() >= 4 && sorted[1] < sorted[sorted.len() - 2]
}
