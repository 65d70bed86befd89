//! What a hub of an older protocol cannot do for a model.

use confero_fusion::{Answerer, Profile};
use confero_wire::Protocol;

use crate::SiteError;

pub(crate) fn require_protocol(model: &dyn Answerer, protocol: Protocol) -> Result<(), SiteError> {
    match protocol {
        Protocol::V1 if model.profile().classes.is_some() => Err(SiteError::HubTooOldForClasses),
        Protocol::V1 if model.needs_second_readings() => Err(SiteError::HubTooOld),
        _ => Ok(()),
    }
}

/// What a hub of this protocol would drop of a model that can serve it.
pub(crate) fn lost_under(protocol: Protocol, profile: &Profile) -> Option<&'static str> {
    (protocol == Protocol::V1 && profile.error_law.is_some()).then_some(
        "the hub speaks protocol 1, so its intervals are symmetric, keep to no declared bound, and do not widen for empty \
         cells: ask its operator to upgrade",
    )
}
