//! `confero study`.

use super::Failure;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<(), Failure> {
    Err(Failure::other("this command is not built yet"))
}
