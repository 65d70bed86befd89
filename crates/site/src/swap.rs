//! A model that is to replace the one being served, until the hub takes it.

use std::time::{Duration, Instant};

use confero_answers::Shared;
use confero_wire::{Code, Description, Terms, limit};

use crate::SiteError;

/// How often a site that is never idle looks whether a refusal still stands.
const LOOK_INTERVAL: Duration = limit::HOLD;

pub(crate) struct Candidate {
    pub model: Shared,
    next_look: Instant,
    obstacle: Option<Obstacle>,
    /// The last error that was logged.
    logged: String,
}

/// What must change at the hub before the model is worth offering again.
enum Obstacle {
    Terms(Terms),
    Held,
}

impl Candidate {
    pub fn new(model: Shared) -> Self {
        Self { model, next_look: Instant::now(), obstacle: None, logged: String::new() }
    }

    pub fn is_due(&self) -> bool {
        self.next_look <= Instant::now()
    }

    pub fn look_now(&mut self) {
        self.next_look = Instant::now();
    }

    pub fn look_later(&mut self) {
        self.next_look = Instant::now() + LOOK_INTERVAL;
    }

    /// Whether a hub that describes itself so would refuse the model as it did before.
    pub fn is_blocked(&self, hub: &Description) -> bool {
        match &self.obstacle {
            Some(Obstacle::Terms(terms)) => *terms == hub.terms,
            Some(Obstacle::Held) => hub.held_model.as_ref() == Some(&self.model.profile().hash),
            None => false,
        }
    }

    /// `hub` is how the hub described itself before the offer.
    pub fn note_failure(&mut self, error: &SiteError, hub: Description) {
        self.obstacle = match error.code() {
            Some(Code::Schema) => Some(Obstacle::Terms(hub.terms)),
            Some(Code::Held) => Some(Obstacle::Held),
            _ => None,
        };
        self.look_later();
        if self.logged != error.to_string() {
            self.logged = error.to_string();
            tracing::error!(%error, "kept the old model, and will offer the new one again");
        }
    }
}
