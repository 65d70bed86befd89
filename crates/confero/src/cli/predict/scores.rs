//! What `predict --truth` prints: the errors of the fused prediction, and of each site.

use comfy_table::{CellAlignment, presets::NOTHING};
use confero_jobs::Scoreboard;
use confero_sites::Sites;
use confero_task::{Measure, Region, Scores, Statistic};

use crate::cli::{Failure, figure::figure, progress::warn};

pub fn report(board: &Scoreboard, sites: &Sites, level: f64) -> Result<String, Failure> {
    board.check()?.into_iter().for_each(warn);
    let column = &board.column;
    Ok(match sites.roster().outcome.unanswered(0).region {
        Region::Intervals { .. } => {
            format!("Against column {column:?}, with intervals at level {level}:\n{}", table(board, true))
        }
        Region::Sets(_) => format!(
            "Against column {column:?}:\n{}\nThe sets at level {level} have a coverage of {:.3}, with {:.2} classes on \
             average.",
            table(board, false),
            board.fused.coverage.share(),
            board.fused.coverage.mean_size()
        ),
        Region::Unstated | Region::Bands { .. } => format!("Against column {column:?}:\n{}", table(board, false)),
    })
}

fn table(board: &Scoreboard, has_intervals: bool) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(NOTHING);
    let mut add = |label: String, scores: &Scores, weight: f64| {
        let mut cells = vec![("", label), ("rows", scores.rows().to_string())];
        cells.extend(scores.figures().map(|(measure, value)| (measure.name, measured(measure, value))));
        if has_intervals {
            cells.push(("coverage", format!("{:.3}", scores.coverage.share())));
            cells.push(("width", figure(scores.coverage.mean_size())));
        }
        cells.push(("weight", format!("{weight:.3}")));
        let (names, cells): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        table.set_header(names).add_row(cells);
    };
    add("fused".to_owned(), &board.fused, 1.0);
    board.sites().for_each(|(site, scores, weight)| add(format!("site {site:?}"), scores, weight));
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}

fn measured(measure: Measure, value: f64) -> String {
    match measure.statistic {
        Statistic::Mean(_) | Statistic::RootMean(_) => figure(value),
        // Rows of one class alone have no AUC.
        _ if value.is_nan() => "none".to_owned(),
        Statistic::Share(_) | Statistic::Overall(_) => format!("{value:.3}"),
    }
}
