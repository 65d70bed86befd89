//! The flags that say what other sites may hear.

use confero_answers::Protection;

use super::Failure;

const HEADING: &str = "What is shared";

#[derive(clap::Args)]
pub struct SharingFlags {
    /// What other sites hear of the model: a part that protects its persons, or the model itself, for a table that is
    /// not about people [default: protected]
    #[arg(long, value_name = "HOW", value_parser = ["protected", "exact"], help_heading = HEADING)]
    share: Option<String>,

    /// Name no class, level or value that fewer persons have, in answers or in queries [default: 5, which is the least]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    fewest_persons: Option<usize>,
}

impl SharingFlags {
    pub fn protection(&self) -> Result<Protection, Failure> {
        Protection::chosen(self.share.as_deref(), self.fewest_persons).map_err(Failure::input)
    }
}
