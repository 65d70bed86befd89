//! Secrets, and the exchange of an invitation for a credential.

use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use confero_dictionary::Dictionary;
use serde::{Deserialize, Serialize};

use crate::{
    HubUrl, Trust, WireError,
    frame::{parse_json, to_json},
};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A credential, or the secret of an invitation. It has no `Display`, and its `Debug` shows nothing.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: &str) -> Self {
        Self(text.trim_start_matches(BYTE_ORDER_MARK).trim().to_owned())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

/// All that a site needs to join, as one word that survives mail and chat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Invitation {
    pub url: HubUrl,
    pub trust: Trust,
    pub secret: Secret,
}

impl Invitation {
    const PREFIX: &str = "confero1.";

    pub fn encode(&self) -> String {
        let json = to_json(self);
        format!("{}{}", Self::PREFIX, BASE64_URL_SAFE_NO_PAD.encode(json))
    }
}

impl FromStr for Invitation {
    type Err = WireError;

    fn from_str(text: &str) -> Result<Self, WireError> {
        // Mail programs wrap long lines.
        let text: String = text.trim_start_matches(BYTE_ORDER_MARK).split_whitespace().collect();
        let json = text.strip_prefix(Self::PREFIX).and_then(|text| BASE64_URL_SAFE_NO_PAD.decode(text).ok());
        json.and_then(|json| parse_json(&json).ok()).ok_or_else(|| {
            WireError::Input(format!(
                "this is not a whole invitation: give all that `confero hub invite` printed, from {:?} to its end",
                Self::PREFIX
            ))
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Join {
    pub invitation: Secret,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Joined {
    pub name: String,
    pub credential: Secret,
    pub dictionary: Option<Dictionary>,
}
