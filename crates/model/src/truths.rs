//! What is to be predicted: numbers or classes, and the same in a network's terms.

use std::{borrow::Cow, sync::Arc};

use confero_fusion::{Classes, class_positions};
use confero_net::Head;
use confero_smooth::plain_outputs;
use confero_table::{ClassTarget, Framing, Table, TableError, Target, Task};

use crate::{FEWEST_ROWS, ModelError};

/// The table's target of numbers, if enough rows have one for a site to train on.
pub fn training_target<'a>(table: &'a Table, name: &str) -> Result<Target<'a>, ModelError> {
    with_enough_rows(table.target(name), |target| target.rows.len())
}

fn with_enough_rows<T>(target: Result<T, TableError>, rows: fn(&T) -> usize) -> Result<T, ModelError> {
    match target {
        Err(TableError::EmptyTarget(_)) => Err(ModelError::TooFewRows(0)),
        Ok(target) if rows(&target) < FEWEST_ROWS => Err(ModelError::TooFewRows(rows(&target))),
        target => Ok(target?),
    }
}

/// A target of either task, which enough rows have.
#[derive(Debug, Clone)]
pub struct Truths<'a> {
    /// As the table spells it.
    pub name: &'a str,
    /// `[table rows]`: a number, or a position among the classes. NaN where there is none.
    pub values: Cow<'a, [f64]>,
    /// The rows that have one. Clones share them, since a table may have millions.
    pub rows: Arc<[usize]>,
    pub classes: Option<Classes>,
}

impl<'a> Truths<'a> {
    pub fn of(table: &'a Table, name: &str, framing: &Framing) -> Result<Self, ModelError> {
        Self::read(table, name, framing, Table::class_target)
    }

    /// As [`Table::class_target_of_part`].
    pub(crate) fn of_part(table: &'a Table, name: &str, framing: &Framing) -> Result<Self, ModelError> {
        Self::read(table, name, framing, Table::class_target_of_part)
    }

    fn read(
        table: &'a Table,
        name: &str,
        framing: &Framing,
        read_classes: fn(&'a Table, &str) -> Result<ClassTarget<'a>, TableError>,
    ) -> Result<Self, ModelError> {
        if framing.task_for(table, name)? == Task::Regression {
            let Target { name, values, rows } = training_target(table, name)?;
            return Ok(Self { name, values: values.into(), rows: rows.into(), classes: None });
        }
        let target = with_enough_rows(read_classes(table, name), |target| target.rows.len())?;
        let mut values = vec![f64::NAN; table.rows()];
        target.rows.iter().for_each(|&row| values[row] = target.codes[row].into());
        Ok(Self {
            classes: Some(Classes::of(&target)),
            name: target.name,
            values: values.into(),
            rows: target.rows.into(),
        })
    }

    /// With these classes, in this order, where they include the target's own. Any others have no row.
    pub fn among(mut self, names: &[String]) -> Self {
        let Some(own) = &self.classes else { return self };
        let positions: Option<Vec<usize>> = class_positions(&own.names, names).into_iter().collect();
        let Some(positions) = positions else { return self };
        let mut counts = vec![0; names.len()];
        positions.iter().zip(&own.counts).for_each(|(&position, &count)| counts[position] = count);
        let values = self.values.to_mut();
        self.rows.iter().for_each(|&row| values[row] = positions[values[row] as usize] as f64);
        Self { classes: Some(Classes { names: names.to_vec(), counts }), ..self }
    }

    pub(crate) fn objective(&self) -> Objective {
        match head_for(self.classes.as_ref()) {
            head @ Head::Classes(classes) => Objective {
                head,
                start: plain_outputs(self.rows.iter().map(|&row| self.values[row] as usize), classes),
            },
            Head::Numbers(count) => Objective::numbers(count),
        }
    }
}

/// A site with one class tells it from a second that it never sees, so that its networks still have a u.
pub(crate) fn head_for(classes: Option<&Classes>) -> Head {
    classes.map_or(Head::NUMBER, |classes| Head::Classes(classes.names.len().max(2)))
}

/// What a network is trained for.
#[derive(Debug, Clone)]
pub(crate) struct Objective {
    pub head: Head,
    /// `[outputs]`: about what a new network answers. A rare class would else take many steps to become rare.
    pub start: Vec<f64>,
}

impl Objective {
    pub(crate) fn numbers(count: usize) -> Self {
        Self { head: Head::Numbers(count), start: vec![0.0; count] }
    }
}
