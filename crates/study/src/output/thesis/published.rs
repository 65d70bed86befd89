//! The figures printed in N. Drenth, "Testing the effectiveness of dropout methods for inferencing in data
//! decentralized environments" (Erasmus University Rotterdam). They are only ever shown beside ours.
//!
//! `published.csv` joins its tables 3 and 8 to 11.

use confero_table::name_key;
use confero_trial::Method;

use crate::metric::Metric;

/// Table 1: name, rows, features and sites.
pub(super) const DATASETS: [(&str, [usize; 3]); 9] = [
    ("bikesharing", [17_397, 12, 9]),
    ("compactiv", [8192, 21, 4]),
    ("cpusmall", [8192, 12, 5]),
    ("ctscan", [53_500, 385, 8]),
    ("indoorloc", [19_937, 525, 6]),
    ("mv", [40_768, 10, 10]),
    ("pole", [14_998, 26, 5]),
    ("puma32h", [8192, 32, 10]),
    ("telemonitoring", [5875, 20, 7]),
];

/// Table 2: station, continent, country and rows.
pub(super) const STATIONS: [(&str, &str, &str, usize); 10] = [
    ("Accra", "Africa", "Ghana", 1157),
    ("Cape Palmas", "Africa", "Liberia", 935),
    ("Fishermans Lake", "Africa", "Liberia", 1141),
    ("Osaka", "Asia", "Japan", 61),
    ("Camp Parks", "Asia", "Iran", 320),
    ("Warrington", "Europe", "UK", 295),
    ("Paris", "Europe", "France", 429),
    ("Reykjavik", "Europe", "Iceland", 663),
    ("Brisbane", "Oceania", "Australia", 415),
    ("Georgetown", "South America", "Guyana", 1527),
];

pub(super) const REPLICATION_SEEDS: &str = "The thesis ran 10 seeds";
pub(super) const EXTENSION_SEEDS: &str = "For its extensions the thesis ran 1 seed";
const ERRORS: &str = include_str!("published.csv");

pub(super) const PRINTED_RULE_RANKS: &str = "Over its nine data sets, the thesis prints the ranks 2.0 (proposed), 3.11 \
    (D-ENS(u)), 2.0 (D-SEL(u')), 3.67 (D-SEL(u)) and 4.11 (median).";
pub(super) const PRINTED_NOISE_RANKS: &str = "Over its ten data sets, the thesis prints 2.7, 1.6, 2.6 and 1.8 for \
    dropout; an illegible figure, 2.6, 1.6 and 2.6 for DropConnect; and 1.7, 1.8, 1.7 and 1.6 for Gaussian noise.";

/// What a reader of one of our tables must know of the thesis's: the tables, the data set if only one is concerned, and
/// the remark.
const REMARKS: [(&[u8], Option<&str>, &str); 7] = [
    (&[1], Some("bikesharing"), "The thesis prints 17,397 rows for Bikesharing, whose file has 17,379."),
    (&[2], Some("weather"), "The thesis swaps the counts of Reykjavik and Fishermans Lake; they are kept as printed."),
    (&[4], None, "Our copy of the thesis has lost this table's figures, so those of its table 11 stand in."),
    (
        &[6, 7],
        Some("weather"),
        "Our copy of the thesis has RMSEs under the caption of table 6, so the figures are those of its tables 10 and 11.",
    ),
    (
        &[6, 7, 10, 11],
        Some("weather"),
        "The published weather errors cannot be had from the four features that the thesis states.",
    ),
    (
        &[10],
        Some("cpusmall"),
        "The thesis misprints two Compactiv figures in the row of Cpusmall with dropout, so those of its table 3 stand in.",
    ),
    (
        &[6, 7, 10, 11],
        None,
        "The thesis's equation for the global mean divides by the number of sites once too often, and ours does not.",
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Statistic {
    Mean,
    Deviation,
}

pub(super) fn error(dataset: &str, noise: &str, method: Method, metric: Metric, statistic: Statistic) -> Option<f64> {
    let start = format!("{}{method},", start_of_line(dataset, noise));
    let figures = ERRORS.lines().find_map(|line| line.strip_prefix(&start))?;
    let column = usize::from(metric == Metric::RMSE) + 2 * usize::from(statistic == Statistic::Deviation);
    figures.split(',').nth(column)?.parse().ok()
}

pub(super) fn has(dataset: &str, noise: &str) -> bool {
    let start = start_of_line(dataset, noise);
    ERRORS.lines().any(|line| line.starts_with(&start))
}

pub(super) fn has_rule(method: Method) -> bool {
    ERRORS.contains(&format!(",{method},"))
}

fn start_of_line(dataset: &str, noise: &str) -> String {
    format!("{},{},", name_key(dataset), printed_noise(noise))
}

/// The remarks on a table that shows these data sets, each after a space.
pub(super) fn remarks<'a>(table: u8, datasets: impl IntoIterator<Item = &'a str>) -> String {
    let shown: Vec<String> = datasets.into_iter().map(name_key).collect();
    let mut text = String::new();
    for (tables, dataset, remark) in REMARKS {
        if tables.contains(&table) && dataset.is_none_or(|name| shown.contains(&name.to_owned())) {
            text = format!("{text} {remark}");
        }
    }
    text
}

pub(super) fn shape(dataset: &str) -> Option<[usize; 3]> {
    DATASETS.iter().find(|(name, _)| *name == name_key(dataset)).map(|(_, shape)| *shape)
}

/// The text allows two readings of its one Gaussian noise.
pub(super) fn printed_noise(noise: &str) -> &str {
    noise.strip_suffix("-weights").unwrap_or(noise)
}
