//! What all trials of one table share: the features, the target, and how rows are assigned to sites.

use std::sync::Arc;

use confero_notice::Notice;
use confero_table::{Column, Structure, Table, name_key};
use confero_task::{Framing, TargetKind, Task, Truths};

use crate::{
    error::TrialError,
    partition::Partition,
    sites::{SiteRows, UnsplitSite},
};

/// Cheap to clone, since columns are shared.
#[derive(Debug, Clone)]
pub struct Scenario {
    /// The features, any group column, and the target, which is filled in every row. Classes are levels.
    pub table: Table,
    pub target: String,
    /// Its task is always set.
    pub framing: Framing,
    pub structure: Arc<Structure>,
    pub partition: Partition,
}

/// Where sites come from.
pub enum SitesFrom<'a> {
    Column(&'a str),
    Drawn(Partition),
}

impl<'a> SitesFrom<'a> {
    /// The column that tells the sites, which may have no other role.
    pub fn column(&self, target: &str, framing: &Framing) -> Result<Option<&'a str>, TrialError> {
        let &Self::Column(name) = self else { return Ok(None) };
        match framing.roles(target).find(|(_, column)| name_key(name) == name_key(column)) {
            Some((role, column)) => Err(TrialError::SiteHasRole { column: column.to_owned(), role }),
            None => Ok(Some(name)),
        }
    }
}

impl Scenario {
    /// Drops the rows that lack a target or a site, with a warning. Also returns the rows of `table` that are kept.
    pub fn new(
        table: &Table,
        target: &str,
        framing: &Framing,
        sites: SitesFrom<'_>,
        warnings: &mut Vec<Notice>,
    ) -> Result<(Self, Vec<usize>), TrialError> {
        sites.column(target, framing)?;
        let framing = framing.settled(table, target)?;
        let truths = Truths::for_training(table, target, &framing)?;
        // Checked before rows are dropped, so that an error names them as the user's table has them.
        framing.structure(table, target)?;
        let mut rows: Vec<usize> = (0..table.rows()).collect();
        keep_filled(&mut rows, target, |row| !truths.values[row].is_nan(), warnings);
        if let SitesFrom::Column(name) = sites {
            let levels = table.column(name)?.levels();
            keep_filled(&mut rows, name, |row| levels.text(row).is_some(), warnings);
        }
        let kept = if rows.len() == table.rows() { table.clone() } else { table.take(rows.iter().copied()) };
        let (table, partition) = match sites {
            SitesFrom::Drawn(partition) => (kept, partition),
            SitesFrom::Column(name) => (kept.without(&[name])?, Partition::by_column(kept.column(name)?)?),
        };
        let scenario = Self::of_filled(table, &truths.name, &framing, partition)?;
        if scenario.features().columns().len() == 0 {
            return Err(TrialError::NoFeatures);
        }
        Ok((scenario, rows))
    }

    /// Every row has a target, which is named as the table spells it.
    pub fn of_filled(
        mut table: Table,
        target: &str,
        framing: &Framing,
        partition: Partition,
    ) -> Result<Self, TrialError> {
        let framing = framing.settled(&table, target)?;
        let column = table.column(target)?;
        if framing.task_for(&table, target)?.kind() == TargetKind::Category && !matches!(column, Column::Levels(_)) {
            let classes = Column::Levels(column.levels().into_owned());
            table = table.without(&[target])?;
            table.push(target, classes)?;
        }
        let structure = framing.structure(&table, target)?.into();
        Ok(Self { table, target: target.to_owned(), framing, structure, partition })
    }

    pub fn task(&self) -> Task {
        self.framing.task().expect("the task was set when the scenario was made")
    }

    pub fn features(&self) -> Table {
        self.framing.features(&self.table, &self.target).expect("the columns were found when the scenario was made")
    }

    /// `[rows]`.
    pub fn truths(&self) -> Truths<'_> {
        Truths::read(&self.table, &self.target, self.task()).expect("the target was checked when the scenario was made")
    }

    /// The sites of one seed, and those that are too small to be sites.
    pub fn sites(&self, seed: u64) -> Result<(Vec<SiteRows>, Vec<UnsplitSite>), TrialError> {
        self.partition.sites(usize::MAX, &self.features(), &self.structure, seed)
    }

    /// The same rows and sites with other features, and with other `numbers` as the target if that is a quantity. A
    /// feature gives way to a target of its name.
    pub fn with(&self, features: &Table, numbers: Vec<f64>) -> Result<Self, TrialError> {
        let mut table = features.filter_columns(|name| name_key(name) != name_key(&self.target));
        let is_quantity = self.task().kind() == TargetKind::Quantity;
        let target = if is_quantity { Column::Numbers(numbers) } else { self.table.column(&self.target)?.clone() };
        table.push(&self.target, target)?;
        Ok(Self { table, ..self.clone() })
    }
}

fn keep_filled(rows: &mut Vec<usize>, column: &str, is_filled: impl Fn(usize) -> bool, warnings: &mut Vec<Notice>) {
    let before = rows.len();
    rows.retain(|&row| is_filled(row));
    if rows.len() < before {
        warnings.push(format!("left out {} of {before} rows, whose {column:?} is empty", before - rows.len()).into());
    }
}
