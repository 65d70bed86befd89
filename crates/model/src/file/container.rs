//! The safetensors file around a model's header and parameters, which is the same in every format.

use std::collections::HashMap;

use safetensors::{Dtype, SafeTensorError, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    error::Fault,
    limits::{MOST_HEADER_BYTES, NEWEST_FORMAT},
};

/// safetensors writes several metadata keys in a random order, so there is one, which holds JSON.
const METADATA_KEY: &str = "confero";
const PARAMETERS: &str = "parameters";
const CHECKSUM: &str = "sha256";

/// The two parts of a file that its checksum covers.
pub(super) struct Content {
    pub header: String,
    pub parameters: Vec<u8>,
}

impl Content {
    pub(super) fn of(header: &impl Serialize, parameters: &[f32]) -> Self {
        let header = serde_json::to_string(header).expect("a header is plain data");
        Self { header, parameters: parameters.iter().flat_map(|parameter| parameter.to_le_bytes()).collect() }
    }

    fn checksum(&self) -> [u8; 32] {
        Sha256::new().chain_update(&self.header).chain_update(&self.parameters).finalize().into()
    }

    pub(super) fn hash(&self) -> String {
        self.checksum().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub(super) fn fits_a_file(&self) -> bool {
        let escapes = self.header.bytes().filter(|byte| matches!(byte, b'"' | b'\\')).count();
        self.header.len() + escapes <= MOST_HEADER_BYTES
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let checksum = self.checksum();
        let tensors = [
            (PARAMETERS, Dtype::F32, self.parameters.len() / 4, &self.parameters[..]),
            (CHECKSUM, Dtype::U8, 32, &checksum),
        ]
        .map(|(name, kind, length, bytes)| {
            (name, TensorView::new(kind, vec![length], bytes).expect("the lengths match"))
        });
        let metadata = HashMap::from([(METADATA_KEY.to_owned(), self.header.clone())]);
        safetensors::serialize(tensors, Some(metadata)).expect("a model is made only if its header fits")
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, Fault> {
        let starts_as_ours = bytes.get(8..).is_some_and(|rest| rest.starts_with(br#"{"__metadata__":{"confero""#));
        let unreadable = |error| match error {
            _ if !starts_as_ours => Fault::Foreign,
            SafeTensorError::InvalidHeaderLength | SafeTensorError::MetadataIncompleteBuffer => Fault::Truncated,
            error => Fault::damaged(error),
        };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let header = metadata.metadata().as_ref().and_then(|keys| keys.get(METADATA_KEY)).ok_or(Fault::Foreign)?;
        version_of(header)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let data = |name| tensors.tensor(name).map(|tensor| tensor.data()).map_err(Fault::damaged);
        let content = Self { header: header.clone(), parameters: data(PARAMETERS)?.to_vec() };
        if content.checksum() == data(CHECKSUM)? {
            Ok(content)
        } else {
            Err(Fault::damaged("its checksum does not match"))
        }
    }
}

/// The format of a header, if we can read it.
pub(super) fn version_of(header: &str) -> Result<u32, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Versioned { version } = serde_json::from_str(header).map_err(Fault::damaged)?;
    if version <= NEWEST_FORMAT { Ok(version) } else { Err(Fault::Newer(version)) }
}
