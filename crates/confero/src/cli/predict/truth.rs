//! `--truth`: error and coverage against known values, fused and for each site on its own.

use comfy_table::{CellAlignment, presets::NOTHING};
use confero_fusion::Predictions;
use confero_table::{Table, Task};

use super::{class_truth::ClassTruth, number_truth::NumberTruth};
use crate::cli::Failure;

pub enum Truth {
    Numbers(NumberTruth),
    Classes(ClassTruth),
}

impl Truth {
    pub fn new(task: Task) -> Self {
        match task {
            Task::Regression => Self::Numbers(NumberTruth::default()),
            Task::Classification => Self::Classes(ClassTruth::default()),
        }
    }

    pub fn add(&mut self, predictions: &Predictions, rows: &Table, column: &str) {
        match self {
            Self::Numbers(truth) => {
                rows.get(column).into_iter().for_each(|cells| truth.add(predictions, &cells.numbers()))
            }
            Self::Classes(truth) => truth.add(predictions, rows, column),
        }
    }

    pub fn report(&self, column: &str, level: f64) -> Result<String, Failure> {
        match self {
            Self::Numbers(truth) => truth.report(column, level),
            Self::Classes(truth) => truth.report(column, level),
        }
    }
}

/// Labels on the left, and figures on the right.
pub fn aligned<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(NOTHING).set_header(header).add_rows(rows);
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}
