//! The flags that say what other sites may hear.

use confero_answers::{Protection, SharingOptions};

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

    /// Make all that leaves differentially private for each person, at this epsilon; smaller is stronger. It needs a
    /// dictionary that bounds every column
    #[arg(long, value_name = "E", allow_negative_numbers = true, help_heading = HEADING)]
    epsilon: Option<f64>,

    /// The chance that this guarantee may fail [default: 1e-6, which is the most]
    #[arg(long, value_name = "D", allow_negative_numbers = true, help_heading = HEADING)]
    delta: Option<f64>,
}

impl SharingFlags {
    pub fn protection(&self) -> Result<Protection, Failure> {
        let Self { fewest_persons, epsilon, delta, .. } = *self;
        SharingOptions { share: self.share.clone(), fewest_persons, epsilon, delta }.check().map_err(Failure::input)
    }
}
