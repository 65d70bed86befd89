//! The model file, which docs/model-file.md specifies. One may come from a stranger, so all of it is checked.

use std::{collections::HashMap, fs::File, io::Read, path::Path};

use confero_formats::replace_file;
use confero_net::Network;
use safetensors::{Dtype, SafeTensorError, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    Model, ModelError,
    encoding::Encoding,
    ensemble::{Ensemble, Member, check_size},
    model::Record,
};

const VERSION: u32 = 1;
const MOST_BYTES: u64 = 512 << 20;
const MOST_NETWORKS: usize = 64;
/// safetensors writes several metadata keys in a random order, so there is one, which holds JSON.
const METADATA_KEY: &str = "confero";
const PARAMETERS: &str = "parameters";
const CHECKSUM: &str = "sha256";

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("is not a confero model file")]
    Foreign,
    #[error("is truncated: copy it again")]
    Truncated,
    #[error("is larger than {} MiB, the limit for a model file", MOST_BYTES >> 20)]
    TooLarge,
    #[error("has model format {0}, and this confero reads formats up to {VERSION}: upgrade confero")]
    Newer(u32),
    #[error("is damaged: {0}")]
    Damaged(String),
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    /// One per network.
    encodings: Vec<Encoding>,
    model: Record,
}

/// The two parts of a file that its checksum covers.
struct Content {
    header: String,
    parameters: Vec<u8>,
}

impl Content {
    fn checksum(&self) -> [u8; 32] {
        Sha256::new().chain_update(&self.header).chain_update(&self.parameters).finalize().into()
    }

    fn hash(&self) -> String {
        self.checksum().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn to_bytes(&self) -> Vec<u8> {
        let checksum = self.checksum();
        let tensors = [
            (PARAMETERS, Dtype::F32, self.parameters.len() / 4, &self.parameters[..]),
            (CHECKSUM, Dtype::U8, 32, &checksum),
        ]
        .map(|(name, kind, length, bytes)| {
            (name, TensorView::new(kind, vec![length], bytes).expect("the lengths match"))
        });
        let metadata = HashMap::from([(METADATA_KEY.to_owned(), self.header.clone())]);
        safetensors::serialize(tensors, Some(metadata)).expect("limits on columns and groups keep the header small")
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, Fault> {
        let starts_as_ours = bytes.get(8..).is_some_and(|rest| rest.starts_with(br#"{"__metadata__":{"confero""#));
        let unreadable = |error| match error {
            _ if !starts_as_ours => Fault::Foreign,
            SafeTensorError::InvalidHeaderLength | SafeTensorError::MetadataIncompleteBuffer => Fault::Truncated,
            error => damaged(error),
        };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let header = metadata.metadata().as_ref().and_then(|keys| keys.get(METADATA_KEY)).ok_or(Fault::Foreign)?;
        check_version(header)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let data = |name| tensors.tensor(name).map(|tensor| tensor.data()).map_err(damaged);
        let content = Self { header: header.clone(), parameters: data(PARAMETERS)?.to_vec() };
        if content.checksum() == data(CHECKSUM)? { Ok(content) } else { Err(damaged("its checksum does not match")) }
    }
}

fn damaged(cause: impl ToString) -> Fault {
    Fault::Damaged(cause.to_string())
}

fn check_version(header: &str) -> Result<(), Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Versioned { version } = serde_json::from_str(header).map_err(damaged)?;
    if version <= VERSION { Ok(()) } else { Err(Fault::Newer(version)) }
}

impl Model {
    /// Joins a model's parts, and gives its profile their hash.
    pub(crate) fn seal(record: Record, members: Vec<Member>) -> Self {
        let mut model = Self { ensemble: Ensemble::new(members, &record.settings), record };
        model.record.profile.hash = model.content().hash();
        model
    }

    fn content(&self) -> Content {
        let mut model = self.record.clone();
        model.profile.hash.clear();
        let encodings = self.ensemble.members().map(|(encoding, _)| encoding.clone()).collect();
        let parameters = self.ensemble.members().flat_map(|(_, network)| network.parameters());
        Content {
            header: serde_json::to_string(&Header { version: VERSION, encodings, model })
                .expect("a header is plain data"),
            parameters: parameters.flat_map(f32::to_le_bytes).collect(),
        }
    }

    fn from_content(content: &Content) -> Result<Self, Fault> {
        let Header { encodings, model: mut record, .. } = serde_json::from_str(&content.header).map_err(damaged)?;
        record.profile.hash = content.hash();
        record.profile.check().map_err(damaged)?;
        let columns = record.population.columns();
        let is_consistent = record.population.is_consistent()
            && record.profile.columns == columns.features()
            && record.profile.mean_uncertainty.is_some()
            && (1..=MOST_NETWORKS).contains(&encodings.len())
            && encodings.iter().all(|encoding| encoding.fits(columns));
        if !is_consistent {
            return Err(damaged("its parts do not fit together"));
        }
        let members = members(&record, encodings, &content.parameters)?;
        Ok(Self { ensemble: Ensemble::new(members, &record.settings), record })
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
        if file.metadata().map_err(unreadable)?.len() > MOST_BYTES {
            return Err(ModelError::File { origin, fault: Fault::TooLarge });
        }
        // A pipe has no length to check.
        file.take(MOST_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        Self::from_bytes(&bytes, &origin)
    }
}

fn members(record: &Record, encodings: Vec<Encoding>, bytes: &[u8]) -> Result<Vec<Member>, Fault> {
    let (settings, count) = (&record.settings, encodings.len());
    let parameters: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    if !parameters.iter().all(|parameter| parameter.is_finite()) {
        return Err(damaged("a parameter is not finite"));
    }
    let mut rest = &parameters[..];
    let member = |encoding: Encoding| {
        check_size(settings, encoding.width(), count).map_err(damaged)?;
        let network =
            Network::from_parameters(settings.shape(encoding.width()), settings.noise, settings.p() as f32, &mut rest);
        Ok(Member { encoding, network: network.ok_or_else(|| damaged("it holds too few parameters"))? })
    };
    let members = encodings.into_iter().map(member).collect::<Result<Vec<_>, Fault>>()?;
    if rest.is_empty() { Ok(members) } else { Err(damaged("it holds too many parameters")) }
}

#[cfg(test)]
mod fuzz;
