//! What single columns and copied rows give reason to warn of.

mod explained;
mod identifiers;

use std::{
    collections::HashSet,
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
};

use confero_notice::{Notice, Remedy};
use confero_table::{Column, ColumnReading, NONE_WORD, Table, TableError, name_key};
use confero_task::{Framing, TargetKind};
use explained::{explained_by_levels, explained_by_order};
use identifiers::{are_all_distinct, are_serial_numbers};

/// Fewer rows show these signs by chance.
const FEWEST_ROWS: usize = 20;
/// How many rows, taken evenly from the table, are looked at.
const SAMPLE_ROWS: usize = 4_000;
/// How many of the first rows are searched for copies.
const COPY_ROWS: usize = 200_000;
/// The share of the variance of the target's ranks that no honest column explains alone.
const GIVEAWAY: f64 = 0.995;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Concern {
    RowsWithoutTarget { rows: usize, of: usize },
    CopiedRows { percent: usize },
    ConstantTarget,
    Identifier { column: String },
    GivesTargetAway { column: String },
    NoneIsLevel { column: String },
    SpellingsDiffer { column: String },
}

impl fmt::Display for Concern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RowsWithoutTarget { rows, of } => {
                write!(formatter, "rows without a target are left out: {rows} of {of}")
            }
            Self::CopiedRows { percent } => write!(
                formatter,
                "{percent}% of the rows are exact copies of others. A copy of a row that was trained on flatters the \
                 held-out error, so intervals will be too narrow: remove the copies"
            ),
            Self::ConstantTarget => write!(
                formatter,
                "the target has the same value in every row, so the model can only repeat it, with intervals of no \
                 width"
            ),
            Self::Identifier { column } => {
                write!(formatter, "column {column:?} looks like an identifier, which tells nothing about new rows")
            }
            Self::GivesTargetAway { column } => write!(formatter, "column {column:?} all but gives the target away"),
            Self::NoneIsLevel { column } => {
                write!(formatter, "column {column:?}: \"None\" is read as a level, and not as an empty cell")
            }
            Self::SpellingsDiffer { column } => write!(
                formatter,
                "column {column:?} has one number in several spellings, as in 1, 01 and 1.0. Each spelling is a level \
                 of its own, so queries must spell it as this table does"
            ),
        }
    }
}

impl From<Concern> for Notice {
    fn from(concern: Concern) -> Self {
        let remedy = match concern {
            Concern::Identifier { .. } => Some(Remedy::LeaveOut),
            Concern::GivesTargetAway { .. } => Some(Remedy::LeaveOutUnlessKnown),
            Concern::NoneIsLevel { .. } => Some(Remedy::ReadNoneAsMissing),
            _ => None,
        };
        Self::new(concern, remedy)
    }
}

/// What to warn of before training to predict `target` from the other columns.
pub fn concerns(table: &Table, target: &str, framing: &Framing) -> Result<Vec<Concern>, TableError> {
    let table = &table.without(framing.group().as_slice())?;
    let is_classes = framing.task_for(table, target)?.kind() == TargetKind::Category;
    let targets =
        if is_classes { class_numbers(table.column(target)?) } else { table.column(target)?.numbers().into() };
    let with_target = || (0..table.rows()).filter(|&row| !targets[row].is_nan());
    let filled = with_target().count();
    let sample: Vec<usize> = with_target().step_by(filled.div_ceil(SAMPLE_ROWS).max(1)).collect();
    let mut concerns = Vec::new();
    if filled < table.rows() {
        concerns.push(Concern::RowsWithoutTarget { rows: table.rows() - filled, of: table.rows() });
    }
    // Training itself warns of a single class.
    if !is_classes && filled > 1 && with_target().all(|row| targets[row] == targets[sample[0]]) {
        concerns.push(Concern::ConstantTarget);
    }
    // Copies are held out together where they are rows of one group.
    concerns.extend(framing.group().is_none().then(|| copied_rows(table)).flatten());
    for ColumnReading { name, spellings, words, .. } in &table.declared().columns {
        concerns
            .extend(words.iter().any(|word| word == NONE_WORD).then(|| Concern::NoneIsLevel { column: name.clone() }));
        concerns.extend(spellings.then(|| Concern::SpellingsDiffer { column: name.clone() }));
    }
    for (name, column) in table.columns().filter(|(name, _)| name_key(name) != name_key(target)) {
        let (is_identifier, explained) = match column {
            Column::Levels(levels) => (are_all_distinct(levels), explained_by_levels(levels, &targets, &sample)),
            Column::Numbers(values) | Column::Dates(values) => {
                let filled = sample.iter().filter(|&&row| !values[row].is_nan());
                let (values, targets): (Vec<f64>, Vec<f64>) = filled.map(|&row| (values[row], targets[row])).unzip();
                let is_number = matches!(column, Column::Numbers(_));
                (is_number && are_serial_numbers(name, &values, table.rows()), explained_by_order(&values, &targets))
            }
        };
        concerns
            .extend((is_identifier && !framing.is_time(name)).then(|| Concern::Identifier { column: name.to_owned() }));
        concerns.extend((explained >= GIVEAWAY).then(|| Concern::GivesTargetAway { column: name.to_owned() }));
    }
    Ok(concerns)
}

/// `[rows]`: a number for each class, with NaN for an empty cell.
fn class_numbers(column: &Column) -> Vec<f64> {
    let mut next = 0.0;
    column.levels().map(f64::NAN, |_| {
        next += 1.0;
        next
    })
}

/// Rows of a coarse table repeat by chance, so copies count only where some column tells most other rows apart.
fn copied_rows(table: &Table) -> Option<Concern> {
    let rows = 0..table.rows().min(COPY_ROWS);
    let bits = |column: &Column, row: usize| match column {
        Column::Numbers(values) | Column::Dates(values) => values[row].to_bits(),
        Column::Levels(levels) => levels.codes()[row].into(),
    };
    let fingerprint = |row| {
        let mut hasher = DefaultHasher::new();
        table.columns().for_each(|(_, column)| bits(column, row).hash(&mut hasher));
        hasher.finish()
    };
    let distinct = rows.clone().map(fingerprint).collect::<HashSet<_>>().len();
    let values_in = |column| rows.clone().map(|row| bits(column, row)).collect::<HashSet<_>>().len();
    let percent = 100 * (rows.len() - distinct) / rows.len().max(1);
    let is_fine = || table.columns().any(|(_, column)| 2 * values_in(column) > distinct);
    (percent >= 10 && distinct > FEWEST_ROWS && is_fine()).then_some(Concern::CopiedRows { percent })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: u32 = 200;

    /// Ten values in a scattered order.
    fn target(row: u32) -> f64 {
        (row * 7 % 10).into()
    }

    fn numbers(cell: impl Fn(u32) -> f64) -> Column {
        Column::Numbers((0..ROWS).map(cell).collect())
    }

    fn levels(cell: impl Fn(u32) -> f64) -> Column {
        Column::Levels((0..ROWS).map(|row| Some(format!("level {}", cell(row)))).collect())
    }

    fn concerns_of(column: Column) -> Vec<Concern> {
        concerns(&Table::new([("x", column), ("y", numbers(target))]).unwrap(), "y", &Framing::NONE).unwrap()
    }

    #[test]
    fn identifiers_are_found_in_any_order() {
        for column in [numbers(|row| (row * 1000).into()), numbers(|row| (row * 77 % ROWS).into()), levels(f64::from)] {
            assert_eq!(concerns_of(column), [Concern::Identifier { column: "x".to_owned() }]);
        }
    }

    #[test]
    fn a_measure_in_a_tiny_unit_is_no_identifier() {
        for scale in [1e18, 1e100] {
            assert_eq!(concerns_of(numbers(|row| f64::from(row + 1).sqrt() * scale)), []);
        }
    }

    #[test]
    fn a_constant_target_is_found() {
        let table = Table::new([("x", numbers(|row| f64::from(row).sin())), ("y", numbers(|_| 4.5))]).unwrap();
        assert_eq!(concerns(&table, "y", &Framing::NONE).unwrap(), [Concern::ConstantTarget]);
    }

    #[test]
    fn the_target_is_found_in_any_guise() {
        for column in [numbers(|row| 32.0 - 1.8 * target(row)), numbers(|row| target(row).exp()), levels(target)] {
            assert_eq!(concerns_of(column), [Concern::GivesTargetAway { column: "x".to_owned() }]);
        }
    }

    #[test]
    fn a_target_of_words_is_filled_and_can_be_given_away() {
        let table = Table::new([("x", levels(target)), ("y", levels(target))]).unwrap();
        assert_eq!(
            concerns(&table, "y", &Framing::NONE).unwrap(),
            [Concern::GivesTargetAway { column: "x".to_owned() }]
        );
    }

    #[test]
    fn copies_are_found_only_where_chance_would_not_make_them() {
        assert_eq!(concerns_of(numbers(|row| f64::from(row % 50).sin())), [Concern::CopiedRows { percent: 75 }]);
        assert_eq!(concerns_of(numbers(|row| (row % 7).into())), []);
    }

    #[test]
    fn useful_constant_and_empty_columns_raise_none() {
        let useful = numbers(|row| target(row) + f64::from(row % 3));
        for column in [useful, levels(|row| (target(row) / 2.0).floor()), numbers(|_| 1.0), numbers(|_| f64::NAN)] {
            assert_eq!(concerns_of(column), []);
        }
    }
}
