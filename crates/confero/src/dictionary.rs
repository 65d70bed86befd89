//! What each column means, and how one site's table differs from that.

use std::{fmt, path::Path};

use confero_dictionary::{Check, Mapping, Translation};
use confero_jobs::Draft;
use confero_notice::Notice;

use crate::{Error, Table, error::wording};

/// A consortium's data dictionary, with one site's mapping if it has one.
#[derive(Debug, Clone)]
pub struct Dictionary {
    pub(crate) translation: Translation,
    warnings: Vec<String>,
}

/// How a table differs from a dictionary. It displays as `confero dictionary check` prints it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DictionaryCheck {
    /// Whether the table fits.
    pub passes: bool,
    /// Each mismatch, with its count and its first rows.
    pub faults: Vec<String>,
    /// The optional fields that the table lacks.
    pub lacking: Vec<String>,
    /// The table's columns that are no field.
    pub unread: Vec<String>,
    /// The mapping that is proposed, as TOML.
    pub mapping: String,
    report: String,
}

impl Dictionary {
    /// Reads a Table Schema or a REDCap data dictionary.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (dictionary, warnings) = confero_dictionary::Dictionary::read(path.as_ref()).map_err(Error::input)?;
        Ok(Self::new(dictionary, &warnings))
    }

    /// Proposes one from a site's table, for people to edit. It gives no person away.
    pub fn draft(table: &Table, target: &str) -> Result<Self, Error> {
        let site = confero_jobs::SiteTable::new(String::new(), &table.cells, target.to_owned(), Default::default());
        let draft = Draft::new(&site.map_err(Error::of_job)?).map_err(Error::input)?;
        Ok(Self::new(draft.dictionary, &draft.warnings))
    }

    /// Reads the TOML file that turns this site's tables into the dictionary's terms.
    pub fn mapping(mut self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let (dictionary, bad_as_missing) = (self.translation.dictionary().clone(), self.translation.bad_as_missing);
        let translation = Mapping::read(path.as_ref()).and_then(|mapping| Translation::new(dictionary, mapping));
        self.translation = translation.map_err(Error::input)?;
        Ok(self.bad_as_missing(bad_as_missing))
    }

    /// Whether training reads the cells that it does not allow as missing. By default they are an error.
    #[must_use]
    pub fn bad_as_missing(mut self, bad_as_missing: bool) -> Self {
        self.translation.bad_as_missing = bad_as_missing;
        self
    }

    /// Lists every way in which `table` differs, and proposes a mapping.
    pub fn check(&self, table: &Table) -> DictionaryCheck {
        let check = Check::new(&self.translation, &table.cells);
        let (passes, faults, mapping, report) = (check.passes(), check.faults(), check.mapping(), check.to_string());
        DictionaryCheck { passes, faults, mapping, report, lacking: check.lacking, unread: check.unread }
    }

    /// As a Table Schema, without the mapping.
    pub fn to_json(&self) -> String {
        self.translation.dictionary().to_json()
    }

    /// What in its file was passed over, or which of the table's cells a draft does not allow.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn new(dictionary: confero_dictionary::Dictionary, warnings: &[Notice]) -> Self {
        let warnings = warnings.iter().map(|notice| notice.worded(wording)).collect();
        Self { translation: Translation::plain(dictionary.into()), warnings }
    }
}

impl fmt::Display for DictionaryCheck {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.report)
    }
}
