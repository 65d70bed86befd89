//! `confero inspect`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use confero_answers::{ANSWER_FIELDS, Answerer, Answers, Field, Profile, Protection, Query, disclosed};
use confero_model::{Lineage, Model, Teacher};
use confero_site::Policy;
use confero_sites::usual_row;
use confero_table::{Column, Table};
use confero_task::{Framing, TargetKind, TargetSummary};
use confero_validate::PrintedEquation;
use serde_json::{Value, json};

use super::{Failure, figure::figure, progress::warn, service::printable};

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

fn write_profile(out: &mut impl Write, profile: &Profile) -> io::Result<()> {
    let residuals = &profile.errors.residuals;
    writeln!(out, "  site            {:?}", profile.name)?;
    writeln!(out, "  hash            {}", profile.hash)?;
    let protection = match profile.protection {
        Protection::Private => "none, since it is for the site's own use".to_owned(),
        Protection::Exact => "exact: NONE, so its answers can give rows away".to_owned(),
        Protection::Differential(guarantee) => format!("differentially private for each person, with {guarantee}"),
        Protection::Protected { fewest_persons } => {
            format!("protected: its figures are noisy, and it names nothing that under {fewest_persons} persons have")
        }
    };
    writeln!(out, "  protection      {protection}")?;
    if let Some(source) = profile.source {
        writeln!(out, "  source          {source}, by which a member knows its own site")?;
    }
    writeln!(out, "  rows            {}", profile.rows)?;
    write_target(out, profile)?;
    writeln!(out, "  mean u          {}", profile.mean_uncertainty.map_or("none".to_owned(), figure))?;
    writeln!(out, "  residuals       {} quantiles of {} held-out errors", residuals.scores.len(), residuals.count)?;
    if let Some(errors) = &profile.errors.distribution {
        writeln!(out, "  signed errors   {} quantiles", errors.scores.len())?;
    }
    for (index, column) in profile.columns.iter().enumerate() {
        let scale = profile.scales.iter().find(|scale| scale.column == column.name);
        let about = scale.map(|scale| format!(", about {} ± {}", figure(scale.centre), figure(scale.sd)));
        let label = if index == 0 { "columns" } else { "" };
        writeln!(out, "  {label:15} {:?} ({}{})", column.name, column.kind, about.unwrap_or_default())?;
    }
    if !profile.trends.is_empty() {
        writeln!(
            out,
            "  trends          how the prediction moves with {} columns, and tags of their codes",
            profile.trends.len()
        )?;
    }
    if let Some(dictionary) = &profile.dictionary {
        writeln!(out, "  dictionary      its entries for {} columns", dictionary.fields().len())?;
    }
    Ok(())
}

fn write_target(out: &mut impl Write, profile: &Profile) -> io::Result<()> {
    let summary = &profile.summary;
    let moments = |mean| format!(", with mean {} and standard deviation {}", figure(mean), figure(summary.sd()));
    if let TargetSummary::Survival(table) = summary {
        writeln!(out, "  target          {:?}, the time to an event", profile.target)?;
        for ((horizon, events), censored) in table.horizons.iter().zip(&table.events).zip(&table.censored) {
            writeln!(out, "  {:15} {events} more events, and {censored} rows censored", format!("up to {horizon}"))?;
        }
        writeln!(out, "  then            {} rows are left", table.remaining)?;
        return write_error(out, profile);
    }
    writeln!(out, "  target          {:?}{}", profile.target, summary.mean().map(moments).unwrap_or_default())?;
    summary.bounds().min.map_or(Ok(()), |bound| writeln!(out, "  target minimum  {bound}"))?;
    summary.bounds().max.map_or(Ok(()), |bound| writeln!(out, "  target maximum  {bound}"))?;
    for (index, (name, &count)) in summary.labels().iter().zip(summary.counts()).enumerate() {
        let label = if index == 0 { profile.task().noun() } else { "" };
        writeln!(out, "  {label:15} {name:?} ({count} {})", if count == 1 { "row" } else { "rows" })?;
    }
    write_error(out, profile)
}

fn write_error(out: &mut impl Write, profile: &Profile) -> io::Result<()> {
    let mean_squared = profile.errors.mean_squared;
    match profile.task().kind() {
        TargetKind::Quantity => writeln!(out, "  held-out RMSE   {}", figure(mean_squared.sqrt())),
        TargetKind::Category => writeln!(out, "  held-out Brier  {}, summed over the classes", figure(mean_squared)),
        TargetKind::Duration => {
            writeln!(out, "  held-out loss   {} of that of one curve for all", figure(mean_squared))
        }
    }
}

fn write_training(out: &mut impl Write, model: &Model) -> io::Result<()> {
    let settings = model.settings();
    writeln!(out, "\nWhat stays at the site:")?;
    if model.shared().is_ok_and(|shared| shared.profile().protection != Protection::Exact) {
        writeln!(out, "  private part    trained on {} rows", model.profile().rows)?;
        write_error(out, model.profile())?;
    }
    write_framing(out, model.framing())?;
    if let Some(loss) = model.log_loss() {
        writeln!(out, "  log loss        {} on held-out rows", figure(loss))?;
    }
    writeln!(out, "  recipe          {}, with seed {} and {} steps", settings.recipe, settings.seed, model.steps())?;
    writeln!(
        out,
        "  networks        {}, with {} hidden layers of {} units",
        model.networks(),
        settings.depth,
        settings.width
    )?;
    writeln!(out, "  parameters      {}", model.parameters())?;
    if model.network_share() < 1.0 {
        writeln!(out, "  their share     {:.2} of the mean", model.network_share())?;
    }
    if let Some((trees, share)) = model.trees() {
        writeln!(out, "  boosted trees   {trees}, which give {share:.2} of the mean")?;
    }
    let rest = 1.0 - model.network_share() - model.trees().map_or(0.0, |(_, share)| share);
    if rest > 0.005 {
        writeln!(out, "  smooth fits     give {rest:.2} of the mean")?;
    }
    if !model.declared().is_empty() {
        writeln!(out, "  reading         {}", printable(&model.declared().to_string()))?;
    }
    let source = settings.passes.map_or("the networks' slopes".to_owned(), |passes| format!("{passes} passes"));
    writeln!(out, "  noise           {} with p = {}, and u from {source}", settings.noise, figure(settings.p()))
}

fn usual_row_json(model: &Model) -> Value {
    let cell = |(name, cells): (&str, &Column)| match cells {
        Column::Numbers(numbers) => (name.to_owned(), json!(numbers[0])),
        _ => (name.to_owned(), json!(cells.levels().text(0))),
    };
    usual_row(model).columns().map(cell).collect()
}

fn write_framing(out: &mut impl Write, framing: &Framing) -> io::Result<()> {
    let lines = [
        ("task", framing.task().map(|task| task.to_string())),
        ("event", framing.event().map(|column| format!("{column:?}"))),
        ("group", framing.group().map(|column| format!("{column:?}, whose rows were held out together"))),
        ("time", framing.time().map(|column| format!("{column:?}, whose later rows were held out"))),
        (
            "left out",
            (!framing.identifiers().is_empty()).then(|| format!("the identifiers {:?}", framing.identifiers())),
        ),
    ];
    lines.iter().try_for_each(|(label, text)| text.iter().try_for_each(|text| writeln!(out, "  {label:15} {text}")))
}

fn write_lineage(out: &mut impl Write, lineage: &Lineage) -> io::Result<()> {
    let date = printable(&lineage.date);
    writeln!(
        out,
        "\nIt learned on {date} from these sites' answers to {} queries, and cannot be served:",
        lineage.queries
    )?;
    for Teacher { site, model, rows, weight } in &lineage.teachers {
        writeln!(out, "  {site:?}, with {rows} rows, weight {weight:.3} and model {:.12}", printable(model))?;
    }
    Ok(())
}

fn lineage_json(lineage: &Lineage) -> Value {
    let teacher = |it: &Teacher| json!({ "site": it.site, "model": it.model, "rows": it.rows, "weight": it.weight });
    let teachers: Vec<Value> = lineage.teachers.iter().map(teacher).collect();
    json!({ "date": lineage.date, "queries": lineage.queries, "teachers": teachers })
}
