//! The model file, which docs/model-file.md specifies. One may come from a stranger, so all of it is checked.

mod container;
#[cfg(test)]
mod fuzz;
mod parameters;
mod trees;
pub mod v1;
mod v2;

use std::{fs::File, io::Read, path::Path};

use confero_files::replace_file;
use confero_net::Head;

use crate::{Model, ModelError, error::Fault, limits::MOST_FILE_BYTES};
use container::{Content, version_of};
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

    /// In the lowest format that holds it.
    fn content(&self) -> Content {
        let header = match v2::Header::of(self) {
            Some(header) => serde_json::to_string(&header),
            None => serde_json::to_string(&v1::Header::of(self)),
        };
        let blend = &self.site.predictor;
        let added = blend.supplement.addends().map(|addend| &addend.member.network);
        let networks = blend.ensemble.members().map(|(_, network)| network).chain(added);
        let leaves = blend.ensemble.trees.iter().flat_map(|trees| trees.forest.values()).copied();
        let parameters = networks.flat_map(|network| network.parameters()).chain(leaves);
        let parameters = parameters.flat_map(f32::to_le_bytes).collect();
        Content { header: header.expect("a header is plain data"), parameters }
    }

    fn from_content(content: &Content) -> Result<Self, Fault> {
        let header = &content.header;
        let mut parameters = Parameters::new(&content.parameters)?;
        let mut model = match version_of(header)? {
            2 => serde_json::from_str::<v2::Header>(header).map_err(Fault::damaged)?.into_model(&mut parameters),
            _ => serde_json::from_str::<v1::Header>(header)
                .map_err(Fault::damaged)?
                .into_model(Head::NUMBER, &mut parameters),
        }?;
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
