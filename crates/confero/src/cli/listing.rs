//! Shows how each column was read, so that a misreading is seen before a model is used.

use std::collections::HashMap;

use comfy_table::presets::NOTHING;
use confero_columns::Columns;
use confero_jobs::SiteTable;
use confero_table::{Column, ColumnReading, Levels, Table, date_text, lists_name, name_key};
use confero_task::{FOUND_PERSONS, Framing};

use super::{failure::wording, figure::figure};

/// The columns, and below them a line for each thing that was done by itself.
pub fn listing(SiteTable { table, target, framing, notes, .. }: &SiteTable) -> String {
    let pooled = pooled_levels(table, target, framing);
    let mut listing = comfy_table::Table::new();
    listing.load_style(NOTHING).set_header(["column", "read as", "missing", "holds"]);
    for (name, column) in table.columns().filter(|&(name, _)| name != FOUND_PERSONS) {
        let role = framing.roles(target).find(|(_, column)| name_key(column) == name_key(name)).map(|(role, _)| role);
        let role = role.or(lists_name(framing.identifiers(), name).then_some("identifier"));
        let kind = role.map_or_else(|| column.kind().to_string(), str::to_owned);
        let event = framing.event().filter(|_| name_key(name) == name_key(target));
        let (missing, holds) = event.map_or_else(|| contents(column), |event| times(column, event));
        let mut remarks = vec![holds];
        remarks.extend(pooled.get(name).map(|count| format!("{count} too rare to keep")));
        remarks.extend(table.declared().reading(name).into_iter().flat_map(remarks_on));
        listing.add_row([excerpt(name), kind, missing.to_string(), remarks.join("; ")]);
    }
    notes.iter().fold(listing.trim_fmt(), |text, note| format!("{text}\nNote: {}.", note.worded(wording)))
}

/// For each column that has some, how many levels are pooled.
fn pooled_levels(table: &Table, target: &str, framing: &Framing) -> HashMap<String, usize> {
    let of_levels = |name: &str| matches!(table.get(name), Some(Column::Levels(_)));
    let features = framing.features(table, target).unwrap_or_default().filter_columns(of_levels);
    let rows: Vec<usize> =
        (0..table.rows()).filter(|&row| table.get(target).is_some_and(|it| it.is_filled(row))).collect();
    let columns = Columns::framed(&features, &rows, None, &framing.structure(table, target).unwrap_or_default());
    columns.levels.into_iter().filter(|column| column.pooled > 0).map(|column| (column.name, column.pooled)).collect()
}

fn remarks_on(ColumnReading { bounds, spellings, words, .. }: &ColumnReading) -> Vec<String> {
    let mut remarks: Vec<String> = words.iter().map(|word| format!("\"{}\" is a level", excerpt(word))).collect();
    remarks.extend(bounds.then(|| "a bound such as <10 is its number".to_owned()));
    remarks.extend(spellings.then(|| "each spelling of a number is a level".to_owned()));
    remarks
}

/// The count of empty cells, and a glimpse of the others.
fn contents(column: &Column) -> (usize, String) {
    let range = |values: &[f64], show: fn(f64) -> String| {
        let filled = || values.iter().copied().filter(|value| !value.is_nan());
        let ends = filled().reduce(f64::min).zip(filled().reduce(f64::max));
        let text = ends.map(|(low, high)| format!("{} to {}", show(low), show(high)));
        (values.len() - filled().count(), text.unwrap_or_default())
    };
    match column {
        Column::Numbers(values) => range(values, figure),
        Column::Dates(values) => range(values, |seconds| date_text(seconds).unwrap_or_default()),
        Column::Levels(levels) => {
            (levels.codes().iter().filter(|&&code| code == Levels::MISSING).count(), glimpse(levels.texts()))
        }
    }
}

/// As [`contents`], for signed times.
fn times(column: &Column, event: &str) -> (usize, String) {
    let signed = column.numbers();
    // A time of 0 is stored as a tiny one, so that it can have a sign.
    let unsigned = signed.iter().map(|time| if time.abs() < 1e-200 { 0.0 } else { time.abs() });
    let (missing, range) = contents(&Column::Numbers(unsigned.collect()));
    let events = signed.iter().filter(|&&time| time > 0.0).count();
    (missing, format!("{range}; {events} end in the event, by column \"{}\"", excerpt(event)))
}

fn glimpse(texts: &[String]) -> String {
    const SHOWN: usize = 3;
    let shown: Vec<String> = texts.iter().take(SHOWN).map(|text| format!("\"{}\"", excerpt(text))).collect();
    let more = if texts.len() > SHOWN { format!(" and {} more", texts.len() - SHOWN) } else { String::new() };
    shown.join(", ") + &more
}

/// Short, and without what would steer a terminal.
fn excerpt(text: &str) -> String {
    text.chars().take(60).map(|character| if character.is_control() { ' ' } else { character }).collect()
}
