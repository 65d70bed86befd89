//! What `train` and `learn` share: a site's table, its target and its name.

use std::path::{Path, PathBuf};

use confero_formats::file_name;
use confero_jobs::SiteTable;

use super::{
    Failure,
    dictionary_flags::DictionaryFlags,
    framing_flags::FramingFlags,
    listing::listing,
    progress::warn,
    reading_flags::{self, ReadingFlags},
    sharing_flags::SharingFlags,
};

#[derive(clap::Args)]
pub struct SiteFlags {
    /// The site's table: CSV, xlsx, JSON Lines, Parquet, Arrow, ARFF or KEEL, packed with gzip or zip or not, or a
    /// folder of Parquet files; "-" is standard input
    pub data: PathBuf,

    /// The column of numbers, classes or times to predict from the others
    #[arg(long, value_name = "COL", required_unless_present = "dictionary")]
    target: Option<String>,

    /// The site's name, which no other site of its federation may have [default: the data file's stem]
    #[arg(long, value_name = "SITE")]
    name: Option<String>,

    #[command(flatten)]
    sharing: SharingFlags,

    #[command(flatten)]
    dictionary: DictionaryFlags,
}

impl SiteFlags {
    /// Those that it reads.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.dictionary.files().chain([&self.data])
    }

    /// Shows how the columns were read through `show`, and warns of what looks amiss. A table from standard input is
    /// named after `out`.
    pub fn read(
        &self,
        framing: &FramingFlags,
        reading: &ReadingFlags,
        out: &Path,
        show: impl Fn(String),
    ) -> Result<SiteTable, Failure> {
        let protection = self.sharing.protection()?;
        let (target, translation) = self.dictionary.read(self.target.as_deref())?;
        let mut options = framing.read_options(reading, &target, translation.as_ref())?;
        options.is_strict = protection.guarantee().is_some();
        let framing = framing.framing()?;
        let file = file_name(&self.data);
        let table = reading_flags::read(&self.data, &options)?;
        let name =
            self.name.clone().unwrap_or_else(|| stem(if self.data == Path::new("-") { out } else { &self.data }));
        let site = SiteTable::under(translation.as_ref(), name, &table, target, framing)
            .map_err(|error| Failure::from(error).in_file(&file))?
            .protected_by(protection)?;
        show(format!("Read {} rows from {file}:\n{}", table.rows(), listing(&site)));
        site.warnings.iter().for_each(warn);
        Ok(site)
    }
}

/// `north` for `north.csv` and for `north.csv.gz`.
fn stem(path: &Path) -> String {
    let is_gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let path = if is_gzipped { path.with_extension("") } else { path.to_owned() };
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
