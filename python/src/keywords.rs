//! Settings, from dictionaries of keyword arguments.

use std::{fmt::Display, str::FromStr};

use confero_answers::{Protection, SharingOptions};
use confero_fusion::FusionOptions;
use confero_model::TrainOptions;
use confero_task::{Framing, FramingOptions, Task};
use pyo3::{conversion::FromPyObjectOwned, prelude::*, types::PyDict};

use crate::{
    dictionary::Translation,
    failure::{Failure, Outcome},
};

/// A keyword that is absent or `None` takes its default.
#[derive(FromPyObject)]
pub(crate) struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    pub(crate) fn training(&self) -> Outcome<TrainOptions> {
        Ok(TrainOptions {
            recipe: self.choice("recipe")?,
            noise: self.choice("noise")?,
            depth: self.count("depth")?,
            width: self.count("width")?,
            p: self.number("p")?,
            learning_rate: self.number("learning_rate")?,
            batch: self.count("batch")?,
            epochs: self.count("epochs")?,
            patience: self.count("patience")?,
            passes: self.count("passes")?,
            seed: self.count("random_state")?,
            ..TrainOptions::default()
        })
    }

    pub(crate) fn task(&self) -> Outcome<Option<Task>> {
        self.choice("task")
    }

    pub(crate) fn framing(&self) -> Outcome<Framing> {
        let options = FramingOptions {
            task: self.task()?,
            event: self.get("event", "a column's name")?,
            group: self.get("group", "a column's name")?,
            time: self.get("time", "a column's name")?,
            target_min: self.number("target_min")?,
            target_max: self.number("target_max")?,
            independent: self.get("independent", "True or False")?.unwrap_or(false),
            features: self.names("features")?,
            ..FramingOptions::default()
        };
        options.check().map_err(Failure::input)
    }

    pub(crate) fn protection(&self) -> Outcome<Protection> {
        let options = SharingOptions {
            share: self.get("share", "a name")?,
            fewest_persons: self.count("fewest_persons")?,
            epsilon: self.number("epsilon")?,
            delta: self.number("delta")?,
        };
        options.check().map_err(Failure::input)
    }

    pub(crate) fn translation(&self) -> Outcome<Option<confero_dictionary::Translation>> {
        Ok(self.get::<Py<Translation>>("translation", "a translation")?.map(|it| it.get().translation.clone()))
    }

    pub(crate) fn fusion(&self) -> Outcome<FusionOptions> {
        Ok(FusionOptions {
            rule: self.choice("rule")?,
            alpha: self.number("alpha")?,
            target_scale: self.number("target_scale")?,
            level: self.number("level")?,
            explain: self.get("explain", "True or False")?.unwrap_or(false),
        })
    }

    /// 0 stands for one thread per core.
    pub(crate) fn threads(&self) -> Outcome<usize> {
        match self.get("threads", "from 1 to 1024, or None")? {
            None => Ok(0),
            Some(threads @ 1..=1024) => Ok(threads),
            Some(threads) => Err(Failure::input(format_args!("threads is {threads}, but must be from 1 to 1024"))),
        }
    }

    pub(crate) fn count<T: FromPyObjectOwned<'py>>(&self, name: &str) -> Outcome<Option<T>> {
        self.get(name, "a whole number that is not negative")
    }

    pub(crate) fn number(&self, name: &str) -> Outcome<Option<f64>> {
        self.get(name, "a number")
    }

    pub(crate) fn names(&self, name: &str) -> Outcome<Vec<String>> {
        Ok(self.get(name, "a list of names")?.unwrap_or_default())
    }

    fn choice<T: FromStr<Err: Display>>(&self, name: &str) -> Outcome<Option<T>> {
        self.get::<String>(name, "a name")?.map(|text| text.parse().map_err(Failure::input)).transpose()
    }

    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str, allowed: &str) -> Outcome<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else { return Ok(None) };
        let refusal = |_| Failure::input(format_args!("{name} is {value:?}, but must be {allowed}"));
        value.extract().map(Some).map_err(refusal)
    }
}
