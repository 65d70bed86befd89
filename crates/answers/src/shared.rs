//! The one type that can be served.

use std::{ops::Deref, sync::Arc};

use crate::{Answerer, Protection};

/// An answerer that other sites may hear. Whatever serves a site takes this, so that a private part cannot be served.
#[derive(Clone)]
pub struct Shared(Arc<dyn Answerer>);

impl Shared {
    /// `None` if its profile says that it is private.
    pub fn new(answerer: Arc<dyn Answerer>) -> Option<Self> {
        (answerer.profile().protection != Protection::Private).then_some(Self(answerer))
    }
}

impl Deref for Shared {
    type Target = Arc<dyn Answerer>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
