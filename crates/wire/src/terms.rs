//! What a hub asks of every model.

use confero_answers::{Profile, Protection};
use confero_dictionary::Dictionary;
use serde::{Deserialize, Serialize};

use crate::{Code, Refusal, Schema};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// `None` until the operator or a first model has set it.
    pub schema: Option<Schema>,
    /// Whether a model that shares its exact part is refused.
    pub refuses_exact: bool,
    /// If there is one, every model must be differentially private at this ε or a smaller one.
    pub most_epsilon: Option<f64>,
}

impl Terms {
    pub fn dictionary(&self) -> Option<&Dictionary> {
        self.schema.as_ref()?.dictionary.as_deref()
    }

    /// Checks a model, and takes from it what the schema leaves open.
    pub fn admit(&mut self, profile: &Profile) -> Result<(), Refusal> {
        if profile.protection == Protection::Private || self.refuses_exact && profile.protection == Protection::Exact {
            return Err(Code::Schema.because(
                "the model's answers are not protected, and this hub takes no such model: train it again without \
                 --share exact",
            ));
        }
        let epsilon = profile.protection.guarantee().map_or(f64::INFINITY, |guarantee| guarantee.epsilon);
        if let Some(most) = self.most_epsilon.filter(|&most| epsilon > most) {
            return Err(Code::Schema.because(format!(
                "this hub takes only differentially private models: train again with --epsilon {most} or less"
            )));
        }
        let schema = self.schema.get_or_insert_with(|| Schema::of(profile));
        schema.check()?;
        schema.admit(profile)
    }
}
