//! The refusals of the public routes, as their description has them.

use std::collections::BTreeMap;

use utoipa::{
    IntoResponses, ToSchema,
    openapi::{self, Content, Ref, RefOr, ResponseBuilder},
};

/// Describes [`confero_wire::Refusal`].
#[derive(ToSchema)]
#[schema(description = "Why a request was refused.")]
#[expect(dead_code)]
pub struct Error {
    /// For people.
    error: String,
    /// For programs: `bad_request`, `credential`, `role`, `too_large`, `busy`, `quorum`, `unavailable`, and others.
    code: String,
    /// The column of a cell that cannot be read, if that is the cause.
    column: Option<String>,
}

/// The refusals that any route may give.
pub struct Errors;

impl IntoResponses for Errors {
    fn responses() -> BTreeMap<String, RefOr<openapi::Response>> {
        let refusals = [
            ("400", "The request is wrong"),
            ("401", "The token is absent, unknown or revoked"),
            ("403", "The token is a site's"),
            ("413", "The query is past a limit, which the message names"),
            ("429", "The hub is busy; try again"),
            ("503", "No site is connected, the quorum was missed, a limit on connections was met, or the hub stops"),
        ];
        let response = |(status, description): (&str, &str)| {
            let content = Content::new(Some(Ref::from_schema_name(Error::name())));
            (status.into(), ResponseBuilder::new().description(description).content("application/json", content).into())
        };
        refusals.map(response).into()
    }
}
