//! `confero completions`.

use std::io::{self, Write};

use clap_complete::aot::{Shell, generate};

use super::{Failure, definition};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  confero completions bash > ~/.local/share/bash-completion/completions/confero
  confero completions fish > ~/.config/fish/completions/confero.fish")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: Args) -> Result<(), Failure> {
    // In memory, because `generate` panics on a closed pipe.
    let mut script = Vec::new();
    generate(args.shell, &mut definition(), "confero", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
