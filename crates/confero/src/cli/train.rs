//! `confero train`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use confero_answers::{Answerer, Protection};
use confero_model::Model;
use confero_task::TargetKind;

use super::{
    Failure,
    figure::figure,
    framing_flags::FramingFlags,
    out_file::check_output,
    progress::{Progress, warn},
    reading_flags::ReadingFlags,
    site_flags::SiteFlags,
    training_flags::TrainingFlags,
};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  confero train north.csv --target price --out north.model")]
pub struct Args {
    #[command(flatten)]
    site: SiteFlags,

    /// The model file to write; an existing one is replaced only once training has succeeded
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,

    #[command(flatten)]
    framing: FramingFlags,

    #[command(flatten)]
    training: TrainingFlags,

    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let settings = args.training.settings()?;
    check_output(&args.out, args.site.files())?;
    // The model matters more than a listing that nobody reads to its end.
    let site =
        args.site.read(&args.framing, &args.reading, &args.out, |listing| drop(writeln!(io::stdout(), "{listing}")))?;

    let bar = Progress::bar("training");
    let model = site.train(&settings, &|share| bar.follow(share))?;
    drop(bar);
    model.warnings().iter().for_each(warn);
    model.save(&args.out)?;
    let profile = model.profile();
    let measure = profile.task().error().name;
    let held_out = format!("{measure} {} on held-out rows", figure(model.held_out_error()));
    let error = match profile.task().kind() {
        TargetKind::Quantity => held_out,
        TargetKind::Duration => {
            let (events, plain) = (profile.summary.events().unwrap_or(0), figure(profile.summary.plain_error()));
            let reach = profile.summary.labels().last().map_or("", String::as_str);
            format!("{events} events, risks up to time {reach}, {held_out}, against {plain} for one curve for all")
        }
        TargetKind::Category => {
            let count = profile.summary.width();
            let classes = if count == 1 { "class" } else { "classes" };
            let plain = figure(profile.summary.plain_error());
            format!("{count} {classes}, {held_out}, against {plain} for the classes' shares alone")
        }
    };
    let summary = format!("site {:?}, {} rows, {error}", profile.name, profile.rows);
    Ok(writeln!(io::stdout(), "Wrote {}: {summary}.\n{}", args.out.display(), sharing(&model, site.protection))?)
}

fn sharing(model: &Model, asked: Protection) -> String {
    if let Some(guarantee) = asked.guarantee() {
        return format!("Other sites hear only its shared part, which is differentially private with {guarantee}.");
    }
    match (asked.fewest_persons(), model.shared()) {
        (None, _) => "Other sites hear this very model, from which its rows can be recovered.".to_owned(),
        (Some(fewest), Ok(_)) => format!(
            "Other sites hear only its protected part, which names no class or level of fewer than {fewest} persons."
        ),
        (Some(fewest), Err(_)) => format!(
            "It is for your own use and cannot be shared: the table has too few persons to protect, in groups of \
             {fewest} or more."
        ),
    }
}
