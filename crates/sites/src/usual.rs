//! What a model's predictions are set against: a usual row, and the class that counts as the event.

use confero_answers::Profile;
use confero_columns::{Cells, LevelColumn, NumberColumn};
use confero_model::Model;
use confero_table::{Column, Table, level_key};
use confero_task::label_positions;

/// Classes with these names say that something happened, so they stay the event unless they are far commoner.
const AFFIRMING: [&str; 3] = ["1", "yes", "true"];

/// One row of each column's mean or likeliest level. It comes from the model's summaries, and is no row of its table.
pub fn usual_row(model: &Model) -> Table {
    let columns = model.site().population().columns();
    let numbers = columns.numbers.iter().map(|column| (&column.name, usual_number(column)));
    let levels = columns.levels.iter().map(|column| {
        let cell = likeliest_level(model, column);
        (&column.name, Column::Levels([cell].into_iter().collect()))
    });
    Table::new(numbers.chain(levels)).expect("they are the columns of one table")
}

/// The position of the class that the dictionary names as positive, or else of the rarer of two.
pub fn usual_positive(profile: &Profile) -> Option<usize> {
    let (labels, counts) = (profile.summary.labels(), profile.summary.counts());
    let stated = profile.dictionary.as_ref().and_then(|it| it.field(&profile.target)?.positive_class.clone());
    stated.and_then(|class| label_positions(&[class], labels)[0]).or_else(|| rarer_of_two(labels, counts))
}

/// `None` unless there are two `labels`.
pub fn rarer_of_two(labels: &[String], counts: &[u64]) -> Option<usize> {
    let [_, second] = labels else { return None };
    let factor = if AFFIRMING.contains(&level_key(second).as_str()) { 2 } else { 1 };
    Some(usize::from(factor * counts[0] >= counts[1]))
}

/// A flag or a count stays whole, since the model has seen nothing in between. So does a day.
fn usual_number(column: &NumberColumn) -> Column {
    let is_stepped = column.resolution == 1.0 || (column.is_date && column.resolution >= 86_400.0);
    let step = if column.is_date { 86_400.0 } else { 1.0 };
    let cell = if is_stepped { (column.centre / step).round() * step + 0.0 } else { column.centre };
    if column.is_date { Column::Dates(vec![cell]) } else { Column::Numbers(vec![cell]) }
}

/// By the density of the site's rows, over this column alone.
fn likeliest_level<'a>(model: &Model, column: &'a LevelColumn) -> Option<&'a String> {
    let population = model.site().population();
    let names = population.columns().features().into_iter().map(|feature| feature.name);
    let others: Vec<String> = names.filter(|name| *name != column.name).collect();
    let probes = Table::new([(&column.name, Column::Levels(column.keys.iter().map(Some).collect()))]).ok()?;
    let densities = population.answers(&Cells::new(population.columns(), &probes), &others).log_density?;
    column.keys.iter().zip(densities).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(key, _)| key)
}
