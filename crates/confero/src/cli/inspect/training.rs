//! How a model was trained, and whom it learned from. None of it leaves the site.

use std::io::{self, Write};

use confero_answers::{Answerer, Protection};
use confero_model::{Lineage, Model, Teacher};
use confero_task::Framing;
use serde_json::{Value, json};

use super::profile::write_error;
use crate::cli::{figure::figure, service::printable};

pub fn write_training(out: &mut impl Write, model: &Model) -> io::Result<()> {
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

pub fn write_lineage(out: &mut impl Write, lineage: &Lineage) -> io::Result<()> {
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

pub fn lineage_json(lineage: &Lineage) -> Value {
    let teacher = |it: &Teacher| json!({ "site": it.site, "model": it.model, "rows": it.rows, "weight": it.weight });
    let teachers: Vec<Value> = lineage.teachers.iter().map(teacher).collect();
    json!({ "date": lineage.date, "queries": lineage.queries, "teachers": teachers })
}
