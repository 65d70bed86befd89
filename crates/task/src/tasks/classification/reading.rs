//! A column as classes.

use confero_notice::Notice;
use confero_table::{Column, ColumnReading, Declared, Levels, Table, level_key, number_of_level};

use super::classes::{MOST_CLASSES, check_name, distinct_names};
use crate::{TargetError, label_positions};

/// Whether a column is taken for classes when no task is given.
pub(crate) fn holds_words(column: &Column) -> bool {
    matches!(column, Column::Levels(levels) if !are_damaged_numbers(levels))
}

/// Whether most cells are numbers, and the others keep the column from being read so. An empty column counts too.
fn are_damaged_numbers(levels: &Levels) -> bool {
    let is_number = |text: &String| text.contains(|it: char| it.is_ascii_digit()) && number_of_level(text).is_some();
    let filled: Vec<bool> = levels.map(None, |text| Some(is_number(text))).into_iter().flatten().collect();
    let numbers = filled.iter().filter(|&&is_number| is_number).count();
    filled.is_empty() || 2 * numbers > filled.len() && numbers < filled.len()
}

/// In order. Each is spelled as in its first row.
pub(super) fn classes_in(target: &str, column: &Column) -> Result<Vec<String>, TargetError> {
    let levels = column.levels();
    let rows = levels.codes().iter().filter(|&&code| code != Levels::MISSING).count();
    let count = levels.texts().len();
    if count > MOST_CLASSES && 2 * count > rows {
        return Err(TargetError::Identifier { target: target.to_owned(), values: count, rows });
    }
    if count > MOST_CLASSES {
        let cause =
            format!("the target {target:?} has {count} classes, but may have at most {MOST_CLASSES}: merge the rarest");
        return Err(Notice::from(cause).into());
    }
    let placed = |fault| Notice::from(format!("in the target {target:?}, {fault}"));
    levels.texts().iter().try_for_each(|class| check_name(class)).map_err(placed)?;
    Ok(distinct_names(levels.texts().iter()))
}

/// `[rows]`: the position of each cell's class, or NaN for an empty cell. Any other class is past the last.
pub(super) fn positions(column: &Column, classes: &[String]) -> Vec<f64> {
    let levels = column.levels();
    let mut positions = label_positions(levels.texts(), classes).into_iter();
    levels.map(f64::NAN, |_| positions.next().flatten().unwrap_or(classes.len()) as f64)
}

/// `table` with a column read as the target of these classes was. A class such as `None` would else be an empty cell.
pub(super) fn as_trained(table: &Table, name: &str, classes: &[String]) -> Table {
    let reading = ColumnReading {
        name: name.to_owned(),
        spellings: classes.iter().any(|class| class.starts_with('\'')),
        words: classes.iter().map(|class| level_key(class)).collect(),
        ..ColumnReading::default()
    };
    Declared { columns: vec![reading], ..Declared::default() }.apply(table)
}
