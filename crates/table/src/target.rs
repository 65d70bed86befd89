//! The column to predict.

use crate::{Column, Kind, Remedy, Table, TableError};

/// The largest target whose squared errors can be summed.
const LARGEST: f64 = 1e100;

/// A column that is fit to be predicted.
#[derive(Debug)]
pub struct Target<'a> {
    /// As the table spells it.
    pub name: &'a str,
    /// `[table rows]`; NaN is an empty cell.
    pub values: &'a [f64],
    /// The rows whose cell is filled. There is at least one.
    pub rows: Vec<usize>,
}

impl Table {
    pub fn target(&self, name: &str) -> Result<Target<'_>, TableError> {
        let (name, column) = self.named_column(name)?;
        match (column, column.kind()) {
            (_, Kind::Empty) => Err(TableError::EmptyTarget(name.to_owned())),
            (Column::Numbers(values), _) if values.iter().any(|value| value.abs() > LARGEST) => {
                Err(TableError::TargetSize(name.to_owned()))
            }
            (Column::Numbers(values), _) => {
                Ok(Target { name, values, rows: (0..values.len()).filter(|&row| !values[row].is_nan()).collect() })
            }
            (_, kind) => {
                let example = column.levels().texts().iter().take(1).flat_map(|text| text.chars()).take(60).collect();
                Err(TableError::TargetKind {
                    name: name.to_owned(),
                    kind,
                    example,
                    remedy: Remedy::ReadTargetAsNumbers,
                })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_has_its_own_spelling_and_its_filled_rows() {
        let table = Table::new([("Cost", Column::Numbers(vec![1.0, f64::NAN, -1e100]))]).unwrap();
        let target = table.target("cost").unwrap();
        assert_eq!((target.name, target.rows), ("Cost", vec![0, 2]));
    }

    #[test]
    fn an_unfit_target_is_refused_with_its_cause() {
        let cases = [
            (Column::Levels([None, Some("red")].into_iter().collect()), r#"holds levels such as "red""#),
            (Column::Dates(vec![86_400.0]), r#"holds dates such as "1970-01-02""#),
            (Column::Numbers(vec![f64::NAN]), "has no filled cell"),
            (Column::Numbers(vec![-2e100]), "too large"),
        ];
        for (column, cause) in cases {
            let message = Table::new([("y", column)]).unwrap().target("y").unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
