//! A column of classes to predict.

use std::cmp::Ordering;

use crate::{Levels, Table, TableError, level_key, parse_number};

pub const MOST_CLASSES: usize = 100;
/// Joins the classes of a set in one cell.
pub const CLASS_SEPARATOR: char = '|';
/// In characters.
const LONGEST_NAME: usize = 200;
/// With fewer rows, each may have a class of its own by chance.
const FEWEST_ROWS_OF_IDENTIFIER: usize = 8;

/// A column that is fit to be predicted as classes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClassTarget<'a> {
    /// As the table spells it.
    pub name: &'a str,
    /// From 1 to [`MOST_CLASSES`], in [`class_order`]. Each is spelled as in its first row.
    pub classes: Vec<String>,
    /// `[table rows]`: a position in `classes`, or [`Levels::MISSING`].
    pub codes: Vec<u32>,
    /// The rows whose cell is filled. There is at least one.
    pub rows: Vec<usize>,
}

/// Why a text cannot be the name of a class.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadClassName {
    #[error("the class {0:?} has a \"|\" in its name, which is the sign that joins the classes of a set: rename it")]
    Separator(String),
    #[error("the class {0:?} needs a name of 1 to {LONGEST_NAME} characters on one line: rename it")]
    Unprintable(String),
}

pub fn check_class_name(name: &str) -> Result<(), BadClassName> {
    let start = || name.chars().take(60).collect();
    if name.contains(CLASS_SEPARATOR) {
        Err(BadClassName::Separator(start()))
    } else if name.trim().is_empty() || name.chars().count() > LONGEST_NAME || name.chars().any(char::is_control) {
        Err(BadClassName::Unprintable(start()))
    } else {
        Ok(())
    }
}

/// Numbers by their size, with no as 0 and yes as 1, and then words by their letters. Spelling changes nothing.
pub fn class_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (level_key(a), level_key(b));
    let size = |key: &str| parse_number(key).unwrap_or(f64::INFINITY);
    size(&a).total_cmp(&size(&b)).then(a.cmp(&b))
}

impl Table {
    pub fn class_target(&self, name: &str) -> Result<ClassTarget<'_>, TableError> {
        let target = self.class_target_of_part(name)?;
        let rows = target.rows.len();
        if target.classes.len() == rows && rows >= FEWEST_ROWS_OF_IDENTIFIER {
            return Err(TableError::TargetIsIdentifier { target: target.name.to_owned(), values: rows, rows });
        }
        Ok(target)
    }

    /// For some of the rows of a table whose target was found fit. Each may have a class of its own by chance.
    pub fn class_target_of_part(&self, name: &str) -> Result<ClassTarget<'_>, TableError> {
        let (name, column) = self.named_column(name)?;
        let levels = column.levels();
        let rows: Vec<usize> = (0..self.rows()).filter(|&row| levels.codes()[row] != Levels::MISSING).collect();
        let mut classes = levels.texts().to_vec();
        check_count(name, classes.len(), rows.len())?;
        let named = |fault| TableError::ClassName { target: name.to_owned(), fault };
        classes.iter().try_for_each(|class| check_class_name(class)).map_err(named)?;
        classes.sort_by(|a, b| class_order(a, b));
        let code =
            |text: &String| classes.iter().position(|class| class == text).expect("each level is a class") as u32;
        Ok(ClassTarget { name, codes: levels.map(Levels::MISSING, code), classes, rows })
    }
}

fn check_count(target: &str, classes: usize, rows: usize) -> Result<(), TableError> {
    let target = target.to_owned();
    if rows == 0 {
        Err(TableError::EmptyTarget(target))
    } else if classes > MOST_CLASSES && 2 * classes > rows {
        Err(TableError::TargetIsIdentifier { target, values: classes, rows })
    } else if classes > MOST_CLASSES {
        Err(TableError::TooManyClasses { target, classes })
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Column;

    fn table(cells: impl IntoIterator<Item = impl AsRef<str>>) -> Table {
        Table::new([("Y", Column::Levels(cells.into_iter().map(Some).collect()))]).unwrap()
    }

    #[test]
    fn classes_are_ordered_and_spellings_merge() {
        let table = table(["flu", "10", "", "Cold", "FLU", "9"]);
        let target = table.class_target("y").unwrap();
        assert_eq!(target.classes, ["9", "10", "Cold", "flu"]);
        assert_eq!(target.codes, [3, 1, Levels::MISSING, 2, 3, 0]);
        assert_eq!((target.name, target.rows), ("Y", vec![0, 1, 3, 4, 5]));
    }

    #[test]
    fn an_unfit_target_is_refused_with_its_cause() {
        let numbered = |rows: usize, values: usize| table((0..rows).map(|row| format!("p{}", row % values)));
        let cases = [
            (numbered(30, 30), "looks like an identifier: it has 30 values in 30 rows"),
            (numbered(300, 200), "looks like an identifier"),
            (numbered(1000, 101), "has 101 classes, but may have at most 100"),
            (table(["a|b", "c"]), r#"the class "a|b" has a "|" in its name"#),
            (table(["a\nb", "c"]), "on one line"),
            (table([""]), "has no filled cell"),
        ];
        for (table, cause) in cases {
            let message = table.class_target("y").unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        assert_eq!(numbered(1000, 100).class_target("y").unwrap().classes.len(), 100);
    }
}
