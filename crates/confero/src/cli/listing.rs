//! Shows how each column was read, so that a misreading is seen before a model is used.

use comfy_table::presets::NOTHING;
use confero_table::{Column, Levels, Table, date_text, name_key};
use confero_task::Framing;

use crate::cli::figure::figure;

pub fn listing(table: &Table, target: &str, framing: &Framing) -> String {
    let mut listing = comfy_table::Table::new();
    listing.load_style(NOTHING).set_header(["column", "read as", "missing", "holds"]);
    for (name, column) in table.columns() {
        let role = framing.roles(target).find(|(_, column)| name_key(column) == name_key(name));
        let kind = role.map_or_else(|| column.kind().to_string(), |(role, _)| role.to_owned());
        let (missing, holds) = contents(column);
        listing.add_row([excerpt(name), kind, missing.to_string(), holds]);
    }
    listing.trim_fmt()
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
