//! The vector code against the plain formula.

use confero_table::{Column, Table};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::*;

/// Related `numbers` and a column of levels. Each number passes through `change`, which also gets its row.
fn table(rows: usize, numbers: usize, mut change: impl FnMut(usize, f64) -> f64) -> Table {
    let mut rng = ChaCha8Rng::seed_from_u64(rows as u64);
    let mut last = vec![0.0; rows];
    let levels = (0..rows).map(|row| [Some("a"), Some("b"), None][row % 3]).collect();
    let mut table = Table::new([("level", Column::Levels(levels))]).unwrap();
    for column in 0..numbers {
        last.iter_mut().for_each(|value| *value = 0.9 * *value + rng.random::<f64>());
        let values = last.iter().enumerate().map(|(row, &value)| change(row, value)).collect();
        table.push(format!("x{column}"), Column::Numbers(values)).unwrap();
    }
    table
}

fn fitted(numbers: usize, rank: usize) -> (Columns, Density) {
    let (table, rows) = (table(240, numbers, |_, value| value), (0..240).collect::<Vec<_>>());
    let columns = Columns::new(&table, &rows);
    let groups: Vec<Vec<usize>> = rows.chunks(90).map(<[_]>::to_vec).collect();
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let components = Component::fit_all(&columns, &Cells::new(&columns, &table), &groups, rank, &mut rng);
    (columns, Density { components })
}

/// Complete rows, rows with few, many or only gaps, and rows with cells that are far or endlessly far out.
fn queries(rows: usize, numbers: usize) -> Table {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    table(rows, numbers, |row, value| {
        let (share, other) = match row % 12 {
            0 => (0.1, f64::NAN),
            1 => (0.7, f64::NAN),
            2 => (1.0, f64::NAN),
            3 => (0.3, 1e6),
            4 => (0.3, -1e100),
            5 => (0.3, f64::MAX),
            _ => (0.0, value),
        };
        if rng.random::<f64>() < share { other } else { value }
    })
}

#[test]
fn every_shape_and_pattern_gives_the_plain_formula() {
    for (numbers, rank, rows) in [(0, 32, 5), (1, 32, 37), (5, 0, 37), (6, 4, 300), (11, 32, 37), (70, 32, 13)] {
        let ((columns, density), queries) = (fitted(numbers, rank), queries(rows, numbers));
        let (cells, rows) = (Cells::new(&columns, &queries), (0..rows).collect::<Vec<_>>());
        for compared in [Compared::all(&columns), Compared::new(&columns, |name| !["x1", "level"].contains(&name))] {
            let found =
                [Level::new(), Level::baseline()].map(|at| density.log_densities_at(at, &cells, &rows, &compared));
            for &row in &rows {
                let terms = density.components.iter().map(|each| each.plain_log_density(&cells, row, &compared));
                let terms: Vec<f64> = terms.collect();
                let top = terms.iter().copied().fold(f64::MIN, f64::max);
                let plain = top + terms.iter().map(|term| (term - top).exp()).sum::<f64>().ln();
                for found in found.iter().map(|found| found[row]) {
                    assert!((found - plain).abs() < 1e-9, "row {row} of {numbers} numbers: {found} is not {plain}");
                }
            }
        }
    }
}

#[test]
fn a_row_gives_the_same_bits_alone_and_in_any_company() {
    let ((columns, density), queries) = (fitted(9, 32), queries(400, 9));
    let all = Compared::all(&columns);
    let backwards: Vec<usize> = (0..400).rev().collect();
    let together = density.log_densities(&Cells::new(&columns, &queries), &backwards, &all);
    for (row, together) in backwards.into_iter().zip(together) {
        let alone = density.log_densities(&Cells::new(&columns, &queries.take([row])), &[0], &all);
        assert_eq!(alone[0].to_bits(), together.to_bits(), "row {row}");
    }
}
