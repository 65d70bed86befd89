//! The flags that give a table its data dictionary.

use std::path::{Path, PathBuf};

use confero_dictionary::{Dictionary, Mapping, Role, Translation};
use confero_notice::Notice;
use confero_sites::Sites;

use super::{Failure, progress::warn};

#[derive(clap::Args)]
#[command(next_help_heading = "The data dictionary")]
pub struct DictionaryFlags {
    /// What each column means: a Table Schema or a REDCap data dictionary. Only its columns are read, and it may name
    /// the target
    #[arg(long, value_name = "FILE", conflicts_with_all = ["categorical", "numeric", "not_missing"])]
    dictionary: Option<PathBuf>,

    /// How this table differs from the dictionary, as `confero dictionary check` proposes it
    #[arg(long, value_name = "FILE", requires = "dictionary")]
    mapping: Option<PathBuf>,

    /// Read the cells that the dictionary does not allow as missing, and do not stop at them
    #[arg(long, requires = "dictionary")]
    bad_as_missing: bool,
}

impl DictionaryFlags {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.dictionary.iter().chain(&self.mapping)
    }

    /// The target that was given or that the dictionary names, and any translation.
    pub fn read(&self, target: Option<&str>) -> Result<(String, Option<Translation>), Failure> {
        let mut translation =
            self.dictionary.as_ref().map(|path| translation(path, self.mapping.as_deref())).transpose()?;
        translation.iter_mut().for_each(|translation| translation.bad_as_missing = self.bad_as_missing);
        let stated = translation.as_ref().and_then(|translation| translation.dictionary().with_role(Role::Target));
        let target = target.or(stated.map(|field| &*field.name));
        let target = target.ok_or_else(|| Failure::input("the dictionary names no target: give --target"))?;
        Ok((target.to_owned(), translation))
    }
}

/// For commands that ask sites about a table.
#[derive(clap::Args)]
#[command(next_help_heading = "The data dictionary")]
pub struct MappingFlag {
    /// How this table differs from the sites' dictionary [default: a lone model's own mapping, and else none]
    #[arg(long, value_name = "FILE")]
    pub mapping: Option<PathBuf>,
}

impl MappingFlag {
    pub fn apply(&self, sites: Sites) -> Result<Sites, Failure> {
        let Some(path) = &self.mapping else { return Ok(sites) };
        Ok(sites.with_mapping(Mapping::read(path)?).map_err(|cause| cause.at(path.display()))?)
    }
}

/// Prints the warnings.
pub fn dictionary(path: &Path) -> Result<Dictionary, Notice> {
    let (dictionary, warnings) = Dictionary::read(path)?;
    warnings.into_iter().for_each(warn);
    Ok(dictionary)
}

pub fn translation(dictionary_file: &Path, mapping: Option<&Path>) -> Result<Translation, Notice> {
    let dictionary = dictionary(dictionary_file)?.into();
    let Some(path) = mapping else { return Ok(Translation::plain(dictionary)) };
    Translation::new(dictionary, Mapping::read(path)?).map_err(|cause| cause.at(path.display()))
}
