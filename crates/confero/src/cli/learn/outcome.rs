//! The verdict of `learn`, in words.

use std::path::Path;

use comfy_table::{CellAlignment, Table, presets::NOTHING};
use confero_learn::{Finding, Summary, TeacherSummary, Verdict};

use crate::cli::{figure::figure, service::printable};

pub fn text(summary: &Summary, out: &Path) -> String {
    let verdict = summary.verdict.as_ref().map_or_else(
        || {
            "There is no verdict: the table has too few rows or persons, or too few events or rows outside its most \
             common class."
                .to_owned()
        },
        verdict,
    );
    let sites = match summary.teachers.len() {
        1 => "1 site".to_owned(),
        count => format!("{count} sites"),
    };
    let written = match &summary.verdict {
        Some(verdict) if !verdict.is_learned_kept() => {
            format!("Wrote {}, your own model without the teachers.", out.display())
        }
        _ => format!("Wrote {}, learned from {sites} and {} queries.", out.display(), summary.queries),
    };
    format!("{verdict}\n\n{}\n\n{written}", teachers(&summary.teachers))
}

fn verdict(verdict: &Verdict) -> String {
    let Verdict { finding, rows, errors: (measure, errors), gain, .. } = verdict;
    let deciding = format!("The held-out rows alone are not clear: one {} would decide.", verdict.draw.name());
    let finding = match finding {
        Finding::Helps => "Learning helps.",
        Finding::NoClearGain if verdict.turns_on_one_row => &deciding,
        Finding::NoClearGain if gain.lower > 0.0 || gain.upper < 0.0 => "The two differ by too little to matter.",
        Finding::NoClearGain => "The held-out rows alone show no clear gain: the interval below holds 0.",
        Finding::Harms => "Learning harms.",
    };
    let (model, chance) = match verdict.is_learned_kept() {
        true => ("the learned model", verdict.chance_better),
        false => ("your own model", 1.0 - verdict.chance_better),
    };
    let chance = if chance > 0.99 { "over 99".to_owned() } else { format!("about {:.0}", 100.0 * chance) };
    let headline = format!("Use {model}: the chance that it is the better one is {chance}%.\n{finding}");
    let measure = measure.name;
    let [alone, learned] = errors.map(figure);
    let [estimate, lower, upper] =
        [gain.estimate, gain.lower, gain.upper].map(|share| format!("{:.1}%", 100.0 * share));
    format!(
        "{headline}\nJudged by {rows} held-out rows of yours, the {measure} is {alone} alone and {learned} after learning.\n\
         That is a gain of {estimate}, with a 95% confidence interval from {lower} to {upper}."
    )
}

fn teachers(teachers: &[TeacherSummary]) -> String {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(["site", "rows", "weight", "helped"]);
    for TeacherSummary { site, rows, weight, helped, .. } in teachers {
        let helped = if *helped { "yes" } else { "not clearly" };
        table.add_row([printable(site), rows.to_string(), format!("{weight:.3}"), helped.to_owned()]);
    }
    table.column_iter_mut().skip(1).take(2).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}
