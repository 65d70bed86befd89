//! One site in this process.

use std::{path::Path, sync::Arc};

use confero_answers::{Abstention, Answerer, Answers, Profile, Query, Shared, Staged};
use confero_model::{Model, ModelError};
use confero_table::Declared;

#[cfg(feature = "hub")]
use crate::replied::Replied;
use crate::{Acceptance, SitesError};

/// A model, with what is recorded beside its file.
#[derive(Debug, Clone)]
pub struct SiteModel {
    pub model: Arc<Model>,
    pub acceptance: Acceptance,
}

impl SiteModel {
    pub fn load(path: &Path) -> Result<Self, SitesError> {
        let model = Model::load(path)?;
        Ok(Self { acceptance: Acceptance::read(path, model.profile())?, model: model.into() })
    }
}

impl From<Model> for SiteModel {
    fn from(model: Model) -> Self {
        Self { model: model.into(), acceptance: Acceptance::None }
    }
}

/// A model of ours, or any other answerer. A clone shares it.
#[derive(Clone)]
pub struct Site {
    /// The answerer's, but under the name that the site has here.
    profile: Arc<Profile>,
    pub(crate) declared: Arc<Declared>,
    pub(crate) answerer: Arc<dyn Answerer>,
    model: Option<Arc<Model>>,
    pub(crate) acceptance: Acceptance,
    #[cfg(feature = "hub")]
    pub(crate) replied: Option<Arc<Replied>>,
}

impl From<SiteModel> for Site {
    fn from(SiteModel { model, acceptance }: SiteModel) -> Self {
        let site = Self::new(Arc::clone(&model) as _, model.declared().clone());
        Self { model: Some(model), acceptance, ..site }
    }
}

impl Site {
    /// Sites that have answered a member's queries with these files.
    #[cfg(feature = "hub")]
    pub fn of_replies(paths: &[std::path::PathBuf]) -> Result<Vec<Self>, SitesError> {
        let site = |replied: Arc<Replied>| Self {
            replied: Some(Arc::clone(&replied)),
            ..Self::new(replied, Declared::default())
        };
        Ok(Replied::read_all(paths)?.into_iter().map(site).collect())
    }

    /// `declared` is how its training rows were read.
    pub fn new(answerer: Arc<dyn Answerer>, declared: Declared) -> Self {
        let profile = answerer.profile().clone().into();
        Self {
            profile,
            declared: declared.into(),
            answerer,
            model: None,
            acceptance: Acceptance::None,
            #[cfg(feature = "hub")]
            replied: None,
        }
    }

    #[must_use]
    pub fn named(mut self, name: String) -> Self {
        Arc::make_mut(&mut self.profile).name = name;
        self
    }

    /// The site as others hear it: by its model's shared part. Whoever holds a model without one can ask its private
    /// part anyway, so that one stays.
    #[must_use]
    pub fn as_heard(&self) -> Self {
        let Some(shared) = self.model().and_then(|model| model.shared().ok()) else { return self.clone() };
        let profile = Profile { name: self.profile.name.clone(), ..shared.profile().clone() };
        Self { profile: profile.into(), answerer: Arc::clone(&shared), ..self.clone() }
    }

    /// What may be served.
    pub fn shared(&self) -> Result<Shared, ModelError> {
        self.check_may_teach()?;
        Shared::new(Arc::new(self.as_heard())).ok_or_else(|| ModelError::NotShared(self.profile.name.clone()))
    }

    pub fn model(&self) -> Option<&Model> {
        self.model.as_deref()
    }

    pub fn check_may_teach(&self) -> Result<(), ModelError> {
        self.model().map_or(Ok(()), Model::check_may_teach)
    }
}

impl Answerer for Site {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        self.answerer.answer(query)
    }

    fn staged(&self) -> Option<&dyn Staged> {
        self.answerer.staged()
    }
}
