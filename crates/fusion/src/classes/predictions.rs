//! What fusing gives for classes.

use confero_table::{CLASS_SEPARATOR, Column, ColumnReading, Declared, Table, class_order, level_key};
use serde::{Deserialize, Serialize};

use super::class_positions;
use crate::Predictions;

/// The probabilities and the sets of some rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassPredictions {
    /// `[classes]`: those of every site that was asked.
    pub names: Vec<String>,
    /// `[rows, classes]`. A row sums to 1, or is NaN if no site answered it.
    pub probabilities: Vec<f64>,
    /// `[rows, classes]`: whether the class is among those that should hold the truth.
    pub in_set: Vec<bool>,
}

impl ClassPredictions {
    /// `[rows]`: the classes of each set.
    pub fn sets(&self) -> impl Iterator<Item = Vec<&str>> {
        self.in_set.chunks(self.names.len()).map(|row| {
            let members = self.names.iter().zip(row).filter(|(_, is_in)| **is_in);
            members.map(|(name, _)| name.as_str()).collect()
        })
    }

    /// `[rows]`: each set as one text.
    pub fn joined_sets(&self) -> Vec<String> {
        let separator = CLASS_SEPARATOR.to_string();
        self.sets().map(|set| set.join(&separator)).collect()
    }

    /// `[rows]`: the position of each cell's class, or `None` for an empty cell. A class that no site knows has the
    /// position past the last.
    pub fn truths(&self, column: &Column) -> Vec<Option<usize>> {
        let levels = column.levels();
        let positions = class_positions(levels.texts(), &self.names);
        let position = |&code: &u32| positions.get(code as usize).map(|known| known.unwrap_or(self.names.len()));
        levels.codes().iter().map(position).collect()
    }

    /// As [`Self::truths`] for a column as it was read, in which a class such as `None` would pass for an empty cell.
    /// `None` if there is no such column.
    pub fn truths_in(&self, table: &Table, name: &str) -> Option<Vec<Option<usize>>> {
        let reading = ColumnReading {
            name: name.to_owned(),
            spellings: self.names.iter().any(|class| class.starts_with('\'')),
            words: self.names.iter().map(|class| level_key(class)).collect(),
            ..ColumnReading::default()
        };
        let table = Declared { columns: vec![reading], ..Declared::default() }.apply(table);
        table.get(name).map(|column| self.truths(column))
    }
}

impl Predictions {
    /// With a place for each of `classes` too, spelled as there. A class that no fused site knows has the probability 0.
    #[must_use]
    pub fn over_classes(mut self, classes: &[String]) -> Self {
        if classes.is_empty() || self.class_names() == classes {
            return self;
        }
        let rows = self.rows();
        // Where no site answered, nothing has shown the task.
        let own = self.classes.take().unwrap_or_else(|| ClassPredictions {
            names: classes[..1].to_vec(),
            probabilities: vec![f64::NAN; rows],
            in_set: vec![false; rows],
        });
        let further = own.names.iter().zip(class_positions(&own.names, classes)).filter(|(_, known)| known.is_none());
        let mut names: Vec<String> = classes.iter().chain(further.map(|(name, _)| name)).cloned().collect();
        names.sort_by(|a, b| class_order(a, b));

        let mut probabilities = spread_over(&own.probabilities, &own.names, &names, 0.0);
        let moved = class_positions(&own.names, &names);
        for (likeliest, row) in self.prediction.iter_mut().zip(probabilities.chunks_mut(names.len())) {
            match moved[*likeliest as usize].filter(|_| !likeliest.is_nan()) {
                Some(position) => *likeliest = position as f64,
                None => row.fill(f64::NAN),
            }
        }
        for share in &mut self.shares {
            share.mean = spread_over(&share.mean, &own.names, &names, f64::NAN);
        }
        let in_set = spread_over(&own.in_set, &own.names, &names, false);
        Self {
            classes: Some(ClassPredictions { names, probabilities, in_set }),
            lower: Vec::new(),
            upper: Vec::new(),
            ..self
        }
    }
}

/// `[rows, own]` cells as `[rows, all]`, with `filler` for the classes that `own` lacks.
pub fn spread_over<T: Copy>(cells: &[T], own: &[String], all: &[String], filler: T) -> Vec<T> {
    let positions = class_positions(all, own);
    let mut spread = Vec::with_capacity(cells.len() / own.len() * all.len());
    for row in cells.chunks(own.len()) {
        spread.extend(positions.iter().map(|position| position.map_or(filler, |own| row[own])));
    }
    spread
}
