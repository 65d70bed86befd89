//! What a model adds to its networks' mean: smooth fits, and what other sites taught.

use confero_columns::{Cells, Columns};
use confero_table::Table;

use crate::ensemble::EncodedNetwork;

/// A network that runs without noise, and its weight in a sum.
#[derive(Debug, Clone)]
pub(crate) struct Addend {
    pub weight: f64,
    pub member: EncodedNetwork,
}

/// Addends that read the columns as the queries to the teachers had them, which may hold levels that the site lacks.
#[derive(Debug, Clone)]
pub(crate) struct Taught {
    pub columns: Columns,
    pub addends: Vec<Addend>,
}

/// A sum, in the networks' units.
#[derive(Debug, Clone, Default)]
pub(crate) struct Supplement {
    /// These read the site's own columns.
    pub own: Vec<Addend>,
    pub taught: Option<Taught>,
}

impl Supplement {
    pub(crate) fn addends(&self) -> impl Iterator<Item = &Addend> {
        self.own.iter().chain(self.taught.iter().flat_map(|taught| &taught.addends))
    }

    /// Adds `factor` times `other`. At most one of the two may have a taught part.
    pub(crate) fn add(&mut self, factor: f64, mut other: Self) {
        let taught = other.taught.iter_mut().flat_map(|taught| &mut taught.addends);
        other.own.iter_mut().chain(taught).for_each(|addend| addend.weight *= factor);
        self.own.extend(other.own);
        self.taught = self.taught.take().or(other.taught);
    }

    /// `[rows, outputs]`. `cells` are those of `table` in the site's `columns`.
    pub(crate) fn outputs(
        &self,
        table: &Table,
        columns: &Columns,
        cells: &Cells<'_>,
        rows: &[usize],
        outputs: usize,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len() * outputs];
        add_outputs(&self.own, columns, cells, rows, &mut sums);
        if let Some(Taught { columns, addends }) = &self.taught {
            add_outputs(addends, columns, &Cells::new(columns, table), rows, &mut sums);
        }
        sums
    }
}

fn add_outputs(addends: &[Addend], columns: &Columns, cells: &Cells<'_>, rows: &[usize], sums: &mut [f64]) {
    for Addend { weight, member } in addends {
        sums.iter_mut().zip(member.outputs(columns, cells, rows)).for_each(|(sum, output)| *sum += weight * output);
    }
}
