//! Format 2 of the model file's header: format 1, and what that has no room for.

use confero_familiarity::{Columns, Tempering, v2::Errors};
use confero_fusion::Bounds;
use confero_net::{Head, Shape};
use confero_table::{Declared, Framing, Task};
use serde::{Deserialize, Serialize};

use super::{parameters::Parameters, trees, v1};
use crate::{
    Model,
    classes::Calibrated,
    encoding::Encoding,
    ensemble::Member,
    error::Fault,
    limits::MOST_NETWORKS,
    supplement::{self, Supplement},
    truths::head_for,
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    version: u32,
    base: v1::Header,
    declared: Declared,
    framing: Framing,
    classifier: Option<Classifier>,
    errors: Option<Errors>,
    ensemble_share: f64,
    addends: Vec<Addend>,
    taught: Option<Taught>,
    trees: Option<trees::Stored>,
    lineage: Option<Lineage>,
}

#[derive(Serialize, Deserialize)]
struct Classifier {
    classes: confero_fusion::v2::Classes,
    tempering: Tempering,
    log_loss: f64,
}

#[derive(Serialize, Deserialize)]
struct Addend {
    weight: f64,
    width: usize,
    depth: usize,
    encoding: Encoding,
}

#[derive(Serialize, Deserialize)]
struct Taught {
    columns: confero_familiarity::v1::Columns,
    addends: Vec<Addend>,
}

#[derive(Serialize, Deserialize)]
struct Lineage {
    date: String,
    queries: u64,
    teachers: Vec<Teacher>,
}

#[derive(Serialize, Deserialize)]
struct Teacher {
    site: String,
    model: String,
    rows: u64,
    weight: f64,
}

impl Header {
    /// `None` if format 1 holds all of the model.
    pub(super) fn of(model: &Model) -> Option<Self> {
        let blend = &model.site.predictor;
        let Supplement { own, taught } = &blend.supplement;
        let is_plain = model.declared().is_empty() && model.framing == Framing::REGRESSION && model.lineage.is_none();
        let errors = Errors::of(&model.site);
        let trees = blend.ensemble.trees.as_ref().map(trees::Stored::from);
        if is_plain && errors.is_none() && trees.is_none() && blend.supplement.addends().next().is_none() {
            return None;
        }
        let taught = taught.as_ref().map(|taught| Taught {
            columns: taught.columns.clone().into(),
            addends: taught.addends.iter().map(Addend::from).collect(),
        });
        Some(Self {
            version: 2,
            base: v1::Header::of(model),
            declared: model.declared().clone(),
            framing: model.framing.clone(),
            classifier: blend.calibrated.clone().map(Classifier::from),
            errors,
            ensemble_share: blend.ensemble_share,
            addends: own.iter().map(Addend::from).collect(),
            taught,
            trees,
            lineage: model.lineage.clone().map(Lineage::from),
        })
    }

    pub(super) fn into_model(self, parameters: &mut Parameters) -> Result<Model, Fault> {
        let calibrated = self.classifier.map(Calibrated::try_from).transpose()?;
        let classes = calibrated.as_ref().map(|calibrated| calibrated.classes.clone());
        let head = head_for(classes.as_ref());
        let task = if classes.is_some() { Task::Classification } else { Task::Regression };
        if !(0.0..=1.0).contains(&self.ensemble_share) || self.framing.task() != Some(task) {
            return Err(Fault::misfit());
        }
        let mut model = self.base.into_model(head, parameters)?;
        let own = take_addends(self.addends, model.site.population().columns(), head, parameters)?;
        let taught = self.taught.map(|taught| taught.take(head, parameters)).transpose()?;
        let trees = self.trees.map(|trees| trees.take(model.site.population().columns(), head, parameters));
        model.site.predictor.ensemble.trees = trees.transpose()?;
        model.site.profile.classes = classes;
        model.site.predictor.calibrated = calibrated;
        model.site.predictor.ensemble_share = self.ensemble_share;
        model.site.predictor.supplement = Supplement { own, taught };
        model.site.declared = self.declared;
        model.site.profile.bounds = Bounds::declared(&self.framing);
        if let Some(errors) = self.errors {
            model.site = errors.put_into(model.site).ok_or_else(Fault::misfit)?;
        }
        model.framing = self.framing;
        model.lineage = self.lineage.map(Into::into);
        Ok(model)
    }
}

impl Taught {
    fn take(self, head: Head, parameters: &mut Parameters) -> Result<supplement::Taught, Fault> {
        let columns = Columns::from(self.columns);
        if !columns.is_consistent() {
            return Err(Fault::misfit());
        }
        Ok(supplement::Taught { addends: take_addends(self.addends, &columns, head, parameters)?, columns })
    }
}

fn take_addends(
    stored: Vec<Addend>,
    columns: &Columns,
    head: Head,
    parameters: &mut Parameters,
) -> Result<Vec<supplement::Addend>, Fault> {
    if stored.len() > MOST_NETWORKS {
        return Err(Fault::misfit());
    }
    let take = |Addend { weight, width, depth, encoding }| {
        if !(encoding.fits(columns) && (1..=2048).contains(&width) && (1..=16).contains(&depth)) {
            return Err(Fault::misfit());
        }
        let network = parameters.take_plain(Shape { inputs: encoding.width(), width, depth, head })?;
        Ok(supplement::Addend { weight, member: Member { encoding, network } })
    };
    stored.into_iter().map(take).collect()
}

impl From<&supplement::Addend> for Addend {
    fn from(supplement::Addend { weight, member }: &supplement::Addend) -> Self {
        let Shape { width, depth, .. } = member.network.shape();
        Self { weight: *weight, width, depth, encoding: member.encoding.clone() }
    }
}

impl From<Calibrated> for Classifier {
    fn from(Calibrated { classes, tempering, log_loss }: Calibrated) -> Self {
        Self { classes: classes.into(), tempering, log_loss }
    }
}

impl TryFrom<Classifier> for Calibrated {
    type Error = Fault;

    fn try_from(Classifier { classes, tempering, log_loss }: Classifier) -> Result<Self, Fault> {
        let classes = confero_fusion::Classes::from(classes);
        classes.check().map_err(Fault::damaged)?;
        if !tempering.is_consistent() || log_loss < 0.0 {
            return Err(Fault::damaged("its calibration is out of range"));
        }
        Ok(Self { classes, tempering, log_loss })
    }
}

impl From<crate::Lineage> for Lineage {
    fn from(crate::Lineage { date, queries, teachers }: crate::Lineage) -> Self {
        let stored = |crate::Teacher { site, model, rows, weight }| Teacher { site, model, rows, weight };
        Self { date, queries, teachers: teachers.into_iter().map(stored).collect() }
    }
}

impl From<Lineage> for crate::Lineage {
    fn from(Lineage { date, queries, teachers }: Lineage) -> Self {
        let live = |Teacher { site, model, rows, weight }| crate::Teacher { site, model, rows, weight };
        Self { date, queries, teachers: teachers.into_iter().map(live).collect() }
    }
}
