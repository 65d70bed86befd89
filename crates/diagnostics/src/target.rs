//! What the values of a target say of its task, and what they give reason to warn of.

use confero_notice::{Notice, Remedy};
use confero_table::{Column, Levels, Spellings, Structure, Table, number_of_level};
use confero_task::{Bounds, Framing, TargetError, TargetKind, Task, Truths};

use crate::sample::Ties;

/// Zero matters as a bound if this share of the targets lies within half a typical error of it.
const SHARE_NEAR_ZERO: f64 = 0.1;
/// With fewer rows, or groups of them, little more than a class's share can be learned.
const FEW_ROWS: usize = 5;
/// Fewer levels that are each a number and a unit may well be meant as classes.
const FEWEST_MEASURES: usize = 10;
/// A warning names no more classes than this.
const MOST_NAMED: usize = 5;

/// The target's column as its task reads it. Where no task is given, numbers with two values become classes, which
/// `framing` then says, and a note too.
pub(crate) fn as_classes_or_numbers(
    table: &Table,
    target: &str,
    spellings: Option<&Spellings>,
    framing: &mut Framing,
) -> Result<(Column, Option<Notice>), TargetError> {
    let mut column = table.column(target)?.clone();
    let is_number = |text: &String| text.contains(|it: char| it.is_ascii_digit()) && number_of_level(text).is_some();
    // Marks for missing may have kept the column from being read as numbers.
    let had_marks = table.declared().reading(target).is_some_and(|reading| !reading.missing.is_empty());
    let may_be_quantity = framing.task().is_none_or(|task| task.kind() == TargetKind::Quantity);
    if had_marks && may_be_quantity && matches!(&column, Column::Levels(levels) if levels.texts().iter().all(is_number))
    {
        column = Column::Numbers(column.numbers().into_owned());
    }
    let mut note = None;
    if framing.task().is_none() && framing.bounds() == Bounds::default() && has_two_values(&column) {
        *framing = framing.with_task(Task::Classification);
        // Yes and no were read as numbers, and get their names back.
        let levels = column.levels();
        let name = |row| levels.text(row).map(|number| spellings.and_then(|it| it.text(row)).unwrap_or(number));
        column = Column::Levels(levels.relabel(name));
        note = Some(Notice::new("the target has two values, which are taken as classes", Remedy::DeclareRegression));
    }
    if let Column::Levels(levels) = &column {
        if let Some(unit) = common_unit(levels).filter(|_| framing.task().is_none()) {
            let cause = format!(
                "the target {target:?} has numbers with the unit {unit:?}: take that off its cells or, if they are \
                 classes, make the task classification"
            );
            return Err(Notice::from(cause).into());
        }
        column = Column::Levels(without_needless_decimals(levels));
    }
    Ok((column, note))
}

/// What follows the number in every one of many levels, such as `29 mg`.
fn common_unit(levels: &Levels) -> Option<&str> {
    fn unit(text: &str) -> Option<&str> {
        let unit = text.trim_start_matches(|it: char| it.is_ascii_digit() || ".,".contains(it));
        (unit.len() < text.len()).then_some(unit.trim_start())
    }
    let first = unit(levels.texts().first()?).filter(|unit| !unit.is_empty())?;
    let is_common = levels.texts().iter().all(|text| unit(text) == Some(first));
    (is_common && levels.texts().len() >= FEWEST_MEASURES).then_some(first)
}

/// `NA` beside `EU` and `APAC` would lose a whole class. In a table that has `NA` elsewhere too, it is a gap. `classes`
/// are the target's cells as training reads them.
pub(crate) fn refuse_doubtful_na(table: &Table, target: &str, classes: &Column) -> Result<(), Notice> {
    let is_na = |name: &str, row: usize| table.spellings(name).and_then(|it| it.text(row)) == Some("NA");
    let is_abbreviation =
        |text: &String| (2..=5).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_uppercase());
    let looks_alike = matches!(classes, Column::Levels(levels) if levels.texts().len() > 1 && levels.texts().iter().all(is_abbreviation));
    if !looks_alike {
        return Ok(());
    }
    let lost = (0..table.rows()).filter(|&row| is_na(target, row) && !classes.is_filled(row)).count();
    let has_na = |name: &str| name != target && (0..table.rows()).any(|row| is_na(name, row));
    if lost < FEW_ROWS.max(table.rows() / 10) || table.columns().any(|(name, _)| has_na(name)) {
        return Ok(());
    }
    let cause = format!(
        "the target {target:?} is \"NA\" in {lost} rows, and its classes look like that. If it is a gap, empty those cells"
    );
    Err(Notice::new(cause, Remedy::ReadNaAsLevel))
}

/// A site without an event has only 0, and an odd cell among two common values is a slip.
fn has_two_values(column: &Column) -> bool {
    let Column::Numbers(values) = column else { return false };
    let mut sizes = Ties::of(column).sizes;
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    match sizes[..] {
        [] => false,
        [_] => values.iter().any(|value| [0.0, 1.0].contains(value)),
        [first, second, ref odd @ ..] => {
            let odd: u32 = odd.iter().sum();
            10 * odd <= second && odd <= (first + second).div_ceil(200)
        }
    }
}

/// A data frame with a gap writes the class 1 as `1.0`.
fn without_needless_decimals(levels: &Levels) -> Levels {
    fn whole(text: &str) -> &str {
        let digits = text.trim_start_matches('\'').split_once(['.', ',']);
        let is_whole = |&(whole, zeros): &(&str, &str)| whole.parse::<i64>().is_ok() && ["0", "00"].contains(&zeros);
        digits.filter(is_whole).map_or(text, |(whole, _)| whole)
    }
    levels.relabel(|row| levels.text(row).map(whole))
}

pub(crate) fn is_constant(truths: &Truths<'_>) -> bool {
    truths.filled().all(|truth| truth == truths.values[truths.rows[0]])
}

const FEWEST_POSITIVES: usize = 20;
const FEWEST_EVENTS: usize = 10;

/// `errors` are those of a quantity on held-out rows.
pub fn notice_target(truths: &Truths<'_>, structure: &Structure, framing: &Framing, errors: &[f64]) -> Option<Notice> {
    match truths.outcome.task.kind() {
        TargetKind::Quantity => ends_at_zero(&truths.filled().collect::<Vec<_>>(), errors, framing),
        TargetKind::Category => rare_classes(truths, structure),
        TargetKind::Duration => {
            let events = truths.filled().filter(|&truth| truth > 0.0).count();
            let warning = format!("only {events} rows have the event, so the risks say little of any one row");
            (events < FEWEST_EVENTS).then(|| warning.into())
        }
    }
}

/// Whether a tenth of `targets` are 0, and enough others are positive to show that none is negative.
pub(crate) fn is_often_zero(targets: &[f64]) -> bool {
    let count = |test: fn(f64) -> bool| targets.iter().filter(|&&target| test(target)).count();
    let (zeros, positives) = (count(|target| target == 0.0), count(|target| target > 0.0));
    count(|target| target < 0.0) == 0
        && positives >= FEWEST_POSITIVES
        && zeros as f64 >= SHARE_NEAR_ZERO * (zeros + positives) as f64
}

/// Of a quantity that seems to end at zero.
fn ends_at_zero(targets: &[f64], errors: &[f64], framing: &Framing) -> Option<Notice> {
    if framing.bounds().min.is_some() || targets.iter().any(|&target| target < 0.0) {
        return None;
    }
    let typical_error = errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64;
    let near_zero = targets.iter().filter(|&&target| target < typical_error / 2.0).count();
    let cause = "the target is never negative and often near 0, so intervals may reach below 0";
    (near_zero as f64 >= SHARE_NEAR_ZERO * targets.len() as f64).then(|| Notice::new(cause, Remedy::DeclareZeroMinimum))
}

/// Of classes that the site has too few rows or groups of.
fn rare_classes(truths: &Truths<'_>, structure: &Structure) -> Option<Notice> {
    let classes = &truths.outcome.labels;
    if let [only] = &classes[..] {
        return Some(format!("every row has the class {only:?}, so the model alone can only repeat it").into());
    }
    let mut rows = vec![Vec::new(); classes.len()];
    truths.rows.iter().for_each(|&row| rows[truths.values[row] as usize].push(row));
    let counts = rows.iter().map(|rows| structure.count_groups(rows));
    let unit = if structure.groups.is_some() { "groups" } else { "rows" };
    let rare = classes.iter().zip(counts).filter(|(_, count)| (1..FEW_ROWS).contains(count));
    let mut named: Vec<String> =
        rare.clone().take(MOST_NAMED).map(|(name, count)| format!("{name:?} ({count})")).collect();
    named.extend(rare.count().checked_sub(MOST_NAMED + 1).map(|beyond| format!("and {} more", beyond + 1)));
    let cause = format!(
        "a class with fewer than {FEW_ROWS} {unit} is hardly learned, and no protected model tells of it: {}. If \
         that is another spelling of a class, correct it",
        named.join(", ")
    );
    (!named.is_empty()).then(|| cause.into())
}

#[cfg(test)]
mod tests {
    use confero_task::FramingOptions;

    use super::*;

    #[test]
    fn a_target_is_noticed_for_ending_at_zero() {
        let remedy = |targets: &[f64], framing: &Framing| ends_at_zero(targets, &[1.0, -1.0], framing)?.remedy;
        let bounded = FramingOptions { target_min: Some(0.0), ..Default::default() }.check().unwrap();
        assert_eq!(remedy(&[0.1, 2.0, 9.0], &Framing::NONE), Some(Remedy::DeclareZeroMinimum));
        assert_eq!(remedy(&[0.1, 2.0, 9.0], &bounded), None);
        assert_eq!(remedy(&[-0.1, 2.0, 9.0], &Framing::NONE), None);
        assert_eq!(remedy(&[5.0, 7.0, 9.0], &Framing::NONE), None);
    }
}
