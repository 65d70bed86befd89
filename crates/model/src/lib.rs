//! Internal to confero: what a site trains, and its file.
//!
//! A model's mean is a sum of networks, boosted trees and smooth fits, each with the share that it earns on held-out
//! rows. None of them keeps a row. Only the networks have noise, and so only they give u.

mod blend;
mod blueprint;
mod boosting;
mod differential;
mod encoding;
mod ensemble;
mod error;
mod file;
mod held_out;
mod hyperparameters;
mod limits;
mod lineage;
mod mixing;
mod model;
mod objective;
mod probing;
mod progress;
mod recipes;
mod settings;
mod shares;
mod site_data;
mod skill;
mod smoothing;
mod student;
mod supplement;
mod taught_baseline;
mod training;

pub use blueprint::Blueprint;
pub use confero_net::Noise;
pub use differential::shared_part;
pub use error::ModelError;
pub use hyperparameters::Hyperparameters;
pub use lineage::{Benefit, Lineage, Sent, Teacher};
pub use model::Model;
pub use progress::{OnProgress, unwatched};
pub use recipes::Recipe;
pub use settings::{TrainOptions, TrainSettings};
pub use student::{Lesson, Student};
pub use training::{Draft, Training, check_name};
