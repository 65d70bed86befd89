//! `confero inspect`.

mod profile;
mod training;

use std::{
    io::{self, Write},
    path::PathBuf,
};

use confero_answers::{ANSWER_FIELDS, Answerer, Answers, Field, Query, disclosed};
use confero_model::Model;
use confero_site::Policy;
use confero_sites::usual_row;
use confero_table::{Column, Table};
use confero_validate::PrintedEquation;
use serde_json::{Value, json};

use super::{Failure, progress::warn};
use profile::write_profile;
use training::{lineage_json, write_lineage, write_training};

#[derive(clap::Args)]
pub struct Args {
    /// A model file, as `confero train` or `confero learn` writes it
    model: PathBuf,

    /// A site's state folder, to show only what its policy lets out
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,

    /// Print JSON, with every value of the profile that a hub receives
    #[arg(long)]
    json: bool,

    /// Print only the usual row that `predict --reasons` measures from, as JSON; it names levels of the private part
    #[arg(long, conflicts_with = "state")]
    usual_row: bool,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let model = Model::load(&args.model)?;
    if args.usual_row {
        return Ok(writeln!(io::stdout(), "{:#}", usual_row_json(&model))?);
    }
    let policy = args.state.as_deref().map(Policy::read).transpose()?.unwrap_or_default();
    let shared = model.shared();
    let part: &dyn Answerer = shared.as_ref().map_or(&model, |shared| &***shared);
    let profile = policy.redact_profile(part.profile());
    let answer_fields = answer_fields(part, &policy)?;
    let mut out = io::stdout().lock();
    if args.json {
        let told = json!(disclosed(&profile));
        let report = json!({
            "profile": told,
            "answer_fields": answer_fields.iter().map(|field| field.key).collect::<Vec<_>>(),
            "column_scales": profile.scales,
            "classes": told["classes"],
            "error_law": told["error_law"],
            "target_min": told["target_min"],
            "target_max": told["target_max"],
            "log_loss": model.log_loss(),
            "private": disclosed(model.profile()),
            "settings": model.settings(),
            "framing": model.framing(),
            "learned": model.lineage().map(lineage_json),
            "equation": PrintedEquation::of(&model),
        });
        writeln!(out, "{report:#}")?;
    } else {
        match &shared {
            Ok(_) => writeln!(out, "The shared part's profile, which the site tells once:")?,
            Err(refusal) => writeln!(out, "Nothing leaves: {refusal}.\n\nThe private part's profile:")?,
        }
        write_profile(&mut out, &profile)?;
        if shared.is_ok() {
            write_answer_fields(&mut out, &answer_fields, &policy)?;
            writeln!(out, "\n`confero privacy DATA --model MODEL` measures what these give away about a person.")?;
        }
        write_training(&mut out, &model)?;
        model.lineage().map_or(Ok(()), |lineage| write_lineage(&mut out, lineage))?;
        if let Some(equation) = PrintedEquation::of(&model) {
            writeln!(out, "\nThe equation. It is the private part, so it can name a rare level and give rows away.\n")?;
            write!(out, "{}", equation.text())?;
        }
    }
    if let (Ok(_), Err(refusal)) = (shared, policy.admit(&profile)) {
        warn(refusal.to_string());
    }
    Ok(())
}

/// Found by asking the model about a row of empty cells, so that it is what a site's audit would record.
fn answer_fields(model: &dyn Answerer, policy: &Policy) -> Result<Vec<&'static Field<Answers, bool>>, Failure> {
    let profile = model.profile();
    let empty = profile.columns.iter().map(|column| (column.name.as_str(), Column::Numbers(vec![f64::NAN])));
    let rows = Table::new(empty).map_err(Failure::other)?;
    let answers = model.answer(Query { rows: &rows, uncompared: &[] }).map_err(Failure::other)?;
    let answers = policy.redact(answers, &profile.summary);
    Ok(ANSWER_FIELDS.iter().filter(|field| field.is_in(&answers, profile.task())).collect())
}

fn write_answer_fields(out: &mut impl Write, fields: &[&Field<Answers, bool>], policy: &Policy) -> io::Result<()> {
    let rounding = policy.significant_digits.map(|digits| format!(", to {digits} significant digits"));
    writeln!(out, "\nWhat it tells about each row of a query{}:", rounding.unwrap_or_default())?;
    fields.iter().try_for_each(|field| writeln!(out, "  {:15} {}", field.key, field.meaning))
}

fn usual_row_json(model: &Model) -> Value {
    let cell = |(name, cells): (&str, &Column)| match cells {
        Column::Numbers(numbers) => (name.to_owned(), json!(numbers[0])),
        _ => (name.to_owned(), json!(cells.levels().text(0))),
    };
    usual_row(model).columns().map(cell).collect()
}
