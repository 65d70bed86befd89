//! A profile, line by line.

use std::io::{self, Write};

use confero_answers::{Profile, Protection};
use confero_task::{TargetKind, TargetSummary};

use crate::cli::figure::figure;

pub fn write_profile(out: &mut impl Write, profile: &Profile) -> io::Result<()> {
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

pub fn write_error(out: &mut impl Write, profile: &Profile) -> io::Result<()> {
    let mean_squared = profile.errors.mean_squared;
    match profile.task().kind() {
        TargetKind::Quantity => writeln!(out, "  held-out RMSE   {}", figure(mean_squared.sqrt())),
        TargetKind::Category => writeln!(out, "  held-out Brier  {}, summed over the classes", figure(mean_squared)),
        TargetKind::Duration => {
            writeln!(out, "  held-out loss   {} of that of one curve for all", figure(mean_squared))
        }
    }
}
