//! `confero accept`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use confero_answers::Answerer;
use confero_jobs::JobError;
use confero_model::Model;
use confero_sites::Acceptance;

use super::Failure;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  confero accept arctic.model\n\nThis writes arctic.model.accepted, and leaves the model as it \
                        is. Delete that file to undo it. On a hub, use `confero hub accept`."
)]
pub struct Args {
    /// The model files of sites that truly differ from the others
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let models = args.models.iter().map(|path| Model::load(path)).collect::<Result<Vec<_>, _>>()?;
    for (model, path) in models.iter().zip(&args.models) {
        let record = Acceptance::path(path);
        Acceptance::write(path, model.profile()).map_err(|cause| JobError::writing(&record, cause))?;
        writeln!(io::stdout(), "Accepted the units of site {:?}, in {}", model.profile().name, record.display())?;
    }
    Ok(())
}
