//! The model file, which docs/formats.md specifies. One may come from a stranger, so all of it is checked.

mod blend;
mod container;
mod earlier;
#[cfg(test)]
mod fuzz;
mod header;
mod parameters;
mod trees;

use std::{fs::File, io::Read, path::Path};

use confero_files::replace_file;

use crate::{Model, ModelError, error::Fault, limits::MOST_FILE_BYTES};
use container::{Content, version_of};
use earlier::{Format1, Format2};
use header::Header;
use parameters::Parameters;

impl Model {
    /// Gives the profile the hash of the model's file, or refuses a model that no file could hold.
    pub(crate) fn with_hash(mut self) -> Result<Self, ModelError> {
        let content = self.content();
        if !content.fits_a_file() {
            return Err(ModelError::HeaderTooLarge);
        }
        self.site.profile.hash = content.hash();
        Ok(self)
    }

    fn content(&self) -> Content {
        let mut parameters = Vec::new();
        Content::of(&Header::of(self, &mut parameters), &parameters)
    }

    fn from_content(content: &Content) -> Result<Self, Fault> {
        let header = &content.header;
        let mut parameters = Parameters::new(&content.parameters)?;
        let header = match version_of(header)? {
            0 | 1 => serde_json::from_str::<Format1>(header).map(Format2::from).map(Header::from),
            2 => serde_json::from_str::<Format2>(header).map(Header::from),
            _ => serde_json::from_str(header),
        };
        let mut model = header.map_err(Fault::damaged)?.into_model(&mut parameters)?;
        parameters.finish()?;
        model.site.profile.hash = content.hash();
        Ok(model)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.content().to_bytes()
    }

    /// `origin` names the bytes in an error.
    pub fn from_bytes(bytes: &[u8], origin: &str) -> Result<Self, ModelError> {
        let model = Content::from_bytes(bytes).and_then(|content| Self::from_content(&content));
        model.map_err(|fault| ModelError::File { origin: origin.to_owned(), fault })
    }

    pub fn save(&self, path: &Path) -> Result<(), ModelError> {
        replace_file(path, &self.to_bytes()).map_err(|source| ModelError::Write { path: path.to_owned(), source })
    }

    pub fn load(path: &Path) -> Result<Self, ModelError> {
        let (origin, mut bytes) = (path.display().to_string(), Vec::new());
        let unreadable = |source| ModelError::Read { path: path.to_owned(), source };
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > MOST_FILE_BYTES {
            return Err(ModelError::File { origin, fault: Fault::TooLarge });
        }
        // A pipe has no length to check.
        file.take(MOST_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        Self::from_bytes(&bytes, &origin)
    }
}
