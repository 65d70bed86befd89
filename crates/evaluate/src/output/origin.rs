//! What a report was made from.

use confero_learn::Draw;
use confero_notice::{Notice, Wording};
use confero_trial::describe_training;

use crate::scope::Scope;

/// No more columns than this are named.
const MOST_NAMED: usize = 40;
const RANDOM_SPLIT: &str = " The split is random: if a person or a machine has several rows, or the rows form a time \
                            series, all errors look lower than they would be on new rows.";
const UNDER_EPSILON: &str = " Their noise is drawn anew in each run, so the figures vary. This report is made from the \
                             rows themselves, and is not differentially private.";

/// What only the caller knows of the table.
pub struct Origin<'a> {
    /// `None` for a table that came from no file.
    pub file: Option<&'a str>,
    /// What reading the table brought up.
    pub notices: &'a [Notice],
    pub wording: Wording,
}

impl Scope {
    /// Paragraphs.
    pub(super) fn describe(&self, origin: &Origin<'_>) -> [String; 3] {
        let source =
            origin.file.map_or_else(|| "a table without a file name".to_owned(), |file| format!("the file {file}"));
        let mut features = self.features[..self.features.len().min(MOST_NAMED)].join(", ");
        if self.features.len() > MOST_NAMED {
            features += &format!(" and {} more columns", self.features.len() - MOST_NAMED);
        }
        let version = env!("CARGO_PKG_VERSION");
        [
            format!("confero {version} made this report from {source}. It predicts {} from: {features}.", self.target),
            self.describe_sites(),
            self.describe_method() + if self.draw() == Draw::Row { RANDOM_SPLIT } else { "" },
        ]
    }

    pub(super) fn describe_sites(&self) -> String {
        let rows: usize = self.sites.iter().map(|site| site.rows).sum();
        let sizes = format!("The {} sites hold {rows} rows", self.sites.len());
        match &self.site_column {
            Some(column) => format!("{sizes}, and are the values of the column {column}."),
            None => format!(
                "{sizes}, and are not real: k-means made them. Such sites are easy to tell apart, which flatters the \
                 fused answers."
            ),
        }
    }

    pub(super) fn describe_method(&self) -> String {
        let first = self.settings.seed;
        let splits = match self.seeds {
            1 => format!("once (seed {first})"),
            seeds => format!("{seeds} times (seeds {first} to {})", first.wrapping_add(seeds as u64 - 1)),
        };
        let shares = "64% to train, 16% to validate and 20% to test";
        let parts = match (self.framing.group().map(|name| name.trim_matches(['(', ')'])), self.framing.time()) {
            (None, None) => shares.to_owned(),
            (Some(group), None) => format!("about {shares}, with the rows of one {group} kept together"),
            (None, Some(time)) => format!("by {time}, about the first {shares}"),
            (Some(group), Some(time)) => {
                format!("test rows are later by {time} than those trained on, and of another {group}")
            }
        };
        let sharing = match (self.protection.guarantee(), self.protection.fewest_persons()) {
            (Some(guarantee), _) => format!("parts that are differentially private for each person, with {guarantee}"),
            (_, Some(fewest)) => format!("protected parts, which name nothing that fewer than {fewest} persons have"),
            (None, None) => "their exact models, from which rows can be recovered".to_owned(),
        };
        let caveat = self.protection.guarantee().map_or("", |_| UNDER_EPSILON);
        let training = describe_training(&self.settings);
        format!(
            "Each site's rows were split {splits}: {parts}. The models have {training}. Sites answer each other with {sharing}.{caveat}"
        )
    }
}
