//! The Rust API as released. A break stops this file from compiling; add to it, and change a line only if
//! CHANGELOG.md has its upgrade step.

use std::{fmt::Debug, path::Path};

use confero::{
    Absence, Error, Estimate, Federation, Fusion, Hub, Learned, Learning, Model, Predictions, Share, Table, Training,
    Validated, Validation, Verdict,
};

const fn is_shared<T: Debug + Send + Sync + 'static>() {}
const fn is_value<T: Clone + Debug + Send + Sync + 'static>() {}
const fn has_default<T: Default>() {}
const fn compares<T: PartialEq>() {}
const fn is_error<T: std::error::Error>() {}

const _: () = {
    is_shared::<Hub>();
    is_value::<(Absence, Error, Federation, Fusion, Model, Predictions, Share, Table, Training)>();
    has_default::<(Fusion, Table)>();
    compares::<(Absence, Predictions, Share)>();
    is_error::<Error>();
};

type Made<T> = Result<T, Error>;

const _: fn(&Error) -> bool = Error::is_input;

const _: fn(String) -> Made<Table> = Table::read;
const _: fn(Table, &str, Vec<f64>) -> Made<Table> = |table, name, cells| table.with_numbers(name, cells);
const _: fn(Table, &str, [String; 1]) -> Made<Table> = |table, name, cells| table.with_levels(name, cells);
const _: fn(Table, &str, &[&str]) -> Made<Table> = |table, name, cells| table.with_dates(name, cells);
const _: fn(Table, &str) -> Made<Table> = Table::without;
const _: fn(&Table) -> usize = Table::rows;
const _: fn(&Table) -> &[String] = Table::warnings;

const _: fn(&'static str, String) -> Training = Training::new;
const _: [fn(Training, &str) -> Training; 2] = [Training::recipe, Training::noise];
const _: [fn(Training, u64) -> Training; 3] = [Training::epochs, Training::patience, Training::seed];
const _: fn(Training, usize) -> Training = Training::width;
const _: fn(Training, f64) -> Training = Training::learning_rate;

const _: fn(&Table, &Training) -> Made<Model> = Model::train;
const _: fn(&Path) -> Made<Model> = |path| Model::load(path);
const _: fn(&Model, &str) -> Made<()> = |model, path| model.save(path);
const _: fn(&Model) -> &str = Model::site;

const _: fn(Fusion, &str) -> Fusion = Fusion::rule;
const _: [fn(Fusion, f64) -> Fusion; 3] = [Fusion::alpha, Fusion::target_scale, Fusion::level];
const _: fn(Fusion, bool) -> Fusion = Fusion::explain;

const _: fn(Vec<Model>) -> Made<Federation> = Federation::new;
const _: fn(Federation, &[&str]) -> Made<Federation> = Federation::accept_units;
const _: fn(&Federation, &Table, &Fusion) -> Made<Predictions> = Federation::predict;
const _: fn(&str, &str, Option<&Path>) -> Made<Hub> = Hub::connect;
const _: fn(&Hub, &Table, &Fusion) -> Made<Predictions> = Hub::predict;

const _: fn(Predictions) -> [Vec<f64>; 3] = |fused| [fused.prediction, fused.lower, fused.upper];
const _: fn(Predictions) -> (Vec<bool>, Vec<String>) = |fused| (fused.familiar, fused.answered);
const _: fn(Predictions) -> (Vec<Absence>, Vec<Share>) = |fused| (fused.absent, fused.shares);
const _: fn(Predictions) -> Vec<String> = |fused| fused.warnings;
const _: fn(Share) -> (String, [Vec<f64>; 2]) = |share| (share.site, [share.weight, share.mean]);
const _: fn(Share) -> Option<Vec<f64>> = |share| share.uncertainty;
const _: fn(Absence) -> [String; 2] = |absence| [absence.site, absence.reason];

const _: () = is_value::<(Learned, Learning, Verdict)>();
const _: fn(Training) -> Learning = Learning::new;
const _: fn(Learning, usize) -> Learning = Learning::budget;
const _: fn(Learning, Table) -> Learning = Learning::queries;
const _: fn(Learning, &str) -> Learning = |learning, path| learning.out(path);
const _: fn(&Learning, &Table, &[Model]) -> Made<Learned> = Learning::from_models;
const _: fn(&Learning, &Table, &Hub) -> Made<Learned> = Learning::from_hub;
const _: fn(&Learning, &Table, &str) -> Made<()> = |learning, table, path| learning.dry_run(table, path);
const _: fn(Learned) -> (Model, Option<Verdict>) = |learned| (learned.model, learned.verdict);
const _: fn(Learned) -> [Vec<String>; 2] = |learned| [learned.teachers, learned.warnings];
const _: fn(Learned) -> Vec<Absence> = |learned| learned.absent;
const _: fn(Verdict) -> [f64; 3] = |verdict| [verdict.rmse_alone, verdict.rmse_learned, verdict.gain];
const _: fn(Verdict) -> [Option<f64>; 2] = |verdict| [verdict.log_loss_alone, verdict.log_loss_learned];
const _: fn(Verdict) -> (bool, Vec<String>) = |verdict| (verdict.helps, verdict.helped);
const _: fn(Verdict) -> (f64, f64) = |verdict| verdict.gain_interval;

const _: [fn(Training, &str) -> Training; 3] = [Training::task, Training::group, Training::time];
const _: [fn(Training, f64) -> Training; 2] = [Training::target_min, Training::target_max];
const _: fn(&Model) -> Vec<String> = Model::warnings;

const _: () = is_value::<(Estimate, Validated, Validation)>();
const _: () = has_default::<Validation>();
const _: [fn(Validation, &str) -> Validation; 3] = [Validation::truth, Validation::by, Validation::group];
const _: [fn(Validation, usize) -> Validation; 2] = [Validation::min_rows, Validation::budget];
const _: fn(Validation, Fusion) -> Validation = Validation::fusion;
const _: fn(&Validation, &Table, &Federation) -> Made<Validated> = Validation::of_federation;
const _: fn(&Validation, &Table, &Hub) -> Made<Validated> = Validation::of_hub;
const _: fn(Validated) -> ([Option<Estimate>; 2], Estimate) = |found| ([found.error, found.coverage], found.unfamiliar);
const _: fn(Validated) -> Vec<(String, String)> = |found| found.worse_subgroups;
const _: fn(Validated) -> ([String; 3], Vec<String>) = |found| ([found.text, found.json, found.report], found.warnings);
const _: fn(Estimate) -> [f64; 3] = |estimate| [estimate.value, estimate.lower, estimate.upper];

const _: () = is_value::<confero::Classes>();
const _: fn(Predictions) -> Option<confero::Classes> = |fused| fused.classes;
const _: fn(confero::Classes) -> [Vec<String>; 2] = |classes| [classes.names, classes.likeliest];
const _: fn(confero::Classes) -> Vec<Vec<f64>> = |classes| classes.probabilities;
const _: fn(confero::Classes) -> Vec<Vec<String>> = |classes| classes.sets;
