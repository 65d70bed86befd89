//! A plan's data sets, before their files are read.

use std::path::Path;

use confero_formats::ReadOptions;
use confero_table::{level_key, name_key};
use confero_task::Task;
use confero_trial::{MOST_SITES, Partition};
use toml::Spanned;

use super::{
    file::{Borrow, DatasetEntry, PlanFile},
    text::{Text, distinct},
};
use crate::error::{Place, StudyError};

/// Text of a plan that only the data can prove wrong.
#[derive(Debug, Clone)]
pub(crate) struct Named {
    pub text: String,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub name: Named,
    pub file: Named,
    pub target: Named,
    /// Without one, the target's cells decide.
    pub task: Option<Task>,
    pub ignore: Vec<Named>,
    /// If there are any, the only features.
    pub features: Vec<Named>,
    pub fill: Option<f64>,
    pub components: Option<usize>,
    pub sites: SiteSource,
    /// Of the file as published.
    pub rows: Option<usize>,
    pub publisher: Option<String>,
    pub domain: String,
    pub read: ReadOptions,
}

#[derive(Debug, Clone)]
pub(crate) enum SiteSource {
    /// If there are `names`, of a value and its site's name each, rows with other values are dropped.
    Column {
        column: Named,
        names: Vec<(String, String)>,
    },
    Drawn(Partition),
}

pub(super) fn read(text: &Text, file: &PlanFile) -> Result<Vec<Source>, StudyError> {
    let mut sources = file.borrow.as_ref().map_or(Ok(Vec::new()), |borrow| borrowed(text, borrow))?;
    for entry in &file.dataset {
        sources.push(source(text, entry)?);
    }
    distinct(sources.iter().map(|source| (source.name.text.clone(), source.name.place.clone())))?;
    if sources.is_empty() { Err(text.place_at(0).mistake("the plan has no [[dataset]]")) } else { Ok(sources) }
}

/// Takes only what the lender defines itself, so that plans cannot borrow in a circle.
fn borrowed(text: &Text, borrow: &Borrow) -> Result<Vec<Source>, StudyError> {
    let path = text.path.parent().unwrap_or(Path::new("")).join(borrow.plan.get_ref());
    let lender = Text::read(&path).map_err(|error| text.place(&borrow.plan).mistake(error))?;
    let entries = lender.parse()?.dataset;
    let Some(wanted) = &borrow.datasets else { return entries.iter().map(|entry| source(&lender, entry)).collect() };
    let find = |name: &Spanned<String>| {
        let entry = entries.iter().find(|entry| name_key(entry.name.get_ref()) == name_key(name.get_ref()));
        let absent =
            || text.place(name).mistake(format!("{} defines no data set {:?}", path.display(), name.get_ref()));
        source(&lender, entry.ok_or_else(absent)?)
    };
    text.items(wanted)?.iter().map(find).collect()
}

fn source(text: &Text, entry: &DatasetEntry) -> Result<Source, StudyError> {
    let is_target = |name: &Spanned<String>| name_key(name.get_ref()) == name_key(entry.target.get_ref());
    for name in entry.ignore.iter().chain(&entry.features).chain(&entry.site_column) {
        text.require(!is_target(name), name, format!("{:?} is the target", name.get_ref()))?;
    }
    if let Some(feature) = entry.features.first() {
        text.require(entry.ignore.is_empty(), feature, "a data set has either features or ignore")?;
    }
    Ok(Source {
        name: named(text, &entry.name),
        file: named(text, &entry.file),
        target: named(text, &entry.target),
        task: entry.task.as_ref().map(|task| *task.get_ref()),
        ignore: entry.ignore.iter().map(|name| named(text, name)).collect(),
        features: entry.features.iter().map(|name| named(text, name)).collect(),
        fill: text.number("fill", entry.fill.as_ref(), [-1e100, 1e100])?,
        components: text.count("components", entry.components.as_ref(), [1, 1000])?,
        sites: sites(text, entry)?,
        rows: entry.rows,
        publisher: entry.publisher.clone(),
        domain: entry.domain.clone().unwrap_or_default(),
        read: entry.read.clone(),
    })
}

fn sites(text: &Text, entry: &DatasetEntry) -> Result<SiteSource, StudyError> {
    if let Some(share) = &entry.smallest_share {
        text.require(entry.clusters.is_some(), share, "smallest-share needs clusters")?;
    }
    if let Some(names) = &entry.site_names {
        text.require(entry.site_column.is_some(), names, "site-names needs site-column")?;
        distinct(names.get_ref().keys().map(|value| (level_key(value), text.place(names))))?;
        distinct(names.get_ref().values().map(|name| (name.clone(), text.place(names))))?;
    }
    let clusters = text.count("clusters", entry.clusters.as_ref(), [2, MOST_SITES as u64])?;
    match (&entry.site_column, clusters, &entry.random_sites) {
        (Some(column), None, None) => {
            let names = entry.site_names.iter().flat_map(|names| names.get_ref().clone()).collect();
            Ok(SiteSource::Column { column: named(text, column), names })
        }
        (None, Some(count), None) => {
            let smallest_share = text.number("smallest-share", entry.smallest_share.as_ref(), [0.0, 0.5])?;
            Ok(SiteSource::Drawn(Partition::Clusters { count, smallest_share: smallest_share.unwrap_or(0.0) }))
        }
        (None, None, Some(sizes)) => {
            let shares = sizes.get_ref();
            let fits = (2..=MOST_SITES).contains(&shares.len()) && shares.iter().all(|s| *s > 0.0 && *s <= 1e12);
            text.require(fits, sizes, format!("random-sites lists 2 to {MOST_SITES} sizes above 0, such as [9, 1]"))?;
            Ok(SiteSource::Drawn(Partition::Random(shares.clone())))
        }
        _ => Err(text
            .place(&entry.name)
            .mistake("a data set needs exactly one of site-column, clusters and random-sites")),
    }
}

fn named(text: &Text, value: &Spanned<String>) -> Named {
    Named { text: value.get_ref().clone(), place: text.place(value) }
}
