//! The flags that set how a model is trained.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use confero_model::{Noise, Recipe, TrainOptions, TrainSettings};

use super::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
pub struct TrainingFlags {
    /// A named set of the settings below [default: default]
    #[arg(long, value_name = "NAME", value_parser = recipes())]
    recipe: Option<Recipe>,

    /// What makes a network's passes differ [default: dropout]
    #[arg(long, value_name = "NAME", value_parser = noises())]
    noise: Option<Noise>,

    /// Hidden layers [default: 3]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,

    /// Units per hidden layer [default: 64, or 128 in recipe thesis]
    #[arg(long, value_name = "N")]
    width: Option<usize>,

    /// The share that dropout drops; other noises match its variance [default: 0.1; recipe default lowers it for a
    /// target with little noise]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    p: Option<f64>,

    /// Adam's step size [default: 0.004, or 0.0001 in recipe thesis]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    learning_rate: Option<f64>,

    /// Rows per training step [default: 64]
    #[arg(long, value_name = "N")]
    batch: Option<usize>,

    /// The most times that training goes through the rows [default: by the table's size, or 500 in recipe thesis]
    #[arg(long, value_name = "N")]
    epochs: Option<u64>,

    /// Stop after this many epochs without progress; 0 sets no such limit [default: 0, or 20 in recipe thesis]
    #[arg(long, value_name = "N")]
    patience: Option<u64>,

    /// Noisy passes per network, whose variance is the uncertainty u [default: 20; recipe default works u out without
    /// passes, unless the noise is on weights]
    #[arg(long, value_name = "L")]
    passes: Option<usize>,

    /// One seed always gives the same model [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl TrainingFlags {
    pub fn options(&self) -> TrainOptions {
        let Self { recipe, noise, depth, width, p, learning_rate, batch, epochs, patience, passes, seed } = *self;
        let rest = TrainOptions::default();
        TrainOptions { recipe, noise, depth, width, p, learning_rate, batch, epochs, patience, passes, seed, ..rest }
    }

    pub fn settings(&self) -> Result<TrainSettings, Failure> {
        Ok(self.options().check()?)
    }
}

fn recipes() -> impl TypedValueParser<Value = Recipe> {
    let values = Recipe::ALL.iter().map(|recipe| PossibleValue::new(recipe.name()).help(recipe.summary()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Recipe>())
}

fn noises() -> impl TypedValueParser<Value = Noise> {
    let values = Noise::ALL.iter().map(|noise| PossibleValue::new(noise.name()).help(noise.summary()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Noise>())
}
