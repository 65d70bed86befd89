//! Sites and queries that do not fit each other, with model files: other units, other levels and other notations.

use std::fmt::Write;

use confero::{Federation, Fusion, Model, Table};

use crate::support::{Folder, assert_mentions};

const THREE: &str = "--model a.model --model b.model --model c.model";

/// Patients of one population, whose weekly dose is about 31.
fn patients(rows: usize, first: usize, weight_factor: f64, dose_factor: f64) -> String {
    let mut csv = String::from("weight,ward,dose\n");
    for row in first..first + rows {
        let weight = 50.0 + 60.0 * (row as f64 * 0.618_034).fract();
        let dose = 0.39 * weight + 4.0 * ((row as f64 * 0.414_213).fract() - 0.5);
        let ward = if row % 100 == 7 { "rare" } else { ["ICU", "general"][row % 2] };
        writeln!(csv, "{:.1},{ward},{:.3}", weight * weight_factor, dose * dose_factor).unwrap();
    }
    csv
}

fn train(folder: &Folder, site: &str, csv: String) {
    folder.write(&format!("{site}.csv"), csv);
    let quick = "--recipe thesis --width 16 --depth 2 --epochs 30 --learning-rate 0.01";
    folder.run(&format!("train {site}.csv --target dose --out {site}.model {quick}"));
}

/// Sites b and c are right, and site a has the factors given.
fn clinics(weight_factor: f64, dose_factor: f64) -> Folder {
    let folder = Folder::new();
    train(&folder, "a", patients(100, 0, weight_factor, dose_factor));
    train(&folder, "b", patients(100, 100, 1.0, 1.0));
    train(&folder, "c", patients(100, 200, 1.0, 1.0));
    folder.write("q.csv", "weight,ward\n80,ICU\n");
    folder
}

fn prediction(csv: &str) -> f64 {
    csv.lines().nth(1).unwrap().split(',').next().unwrap().parse().unwrap()
}

#[test]
fn a_clinic_with_daily_doses_is_left_out_until_it_is_accepted() {
    let folder = clinics(1.0, 1.0 / 7.0);
    let predict = || folder.run(&format!("predict q.csv {THREE}"));
    let printed = predict();
    assert!((prediction(&printed.stdout) - 31.0).abs() < 2.0, "{}", printed.stdout);
    assert_mentions(
        &printed.stderr,
        &["site \"a\" may have the target in another unit", "`confero accept \"a.model\"`"],
    );

    let model = folder.read("a.model");
    folder.run("accept a.model");
    assert_eq!(folder.read("a.model"), model);
    assert_eq!(predict().stderr, "");
    assert!(prediction(&predict().stdout) < 25.0);
    let in_rust = |accepted: &[&str]| {
        let models = ["a", "b", "c"].map(|site| Model::load(folder.path(&format!("{site}.model"))).unwrap());
        let queries = Table::read(folder.path("q.csv"))?;
        Federation::new(models)?.accept_units(accepted)?.predict(&queries, &Fusion::default())
    };
    let fused = in_rust(&[]).unwrap();
    assert_eq!((fused.prediction[0], fused.warnings), (prediction(&predict().stdout), vec![]));

    train(&folder, "a", patients(120, 300, 1.0, 1.0 / 7.0));
    assert_eq!(predict().stderr, "", "an acceptance outlives a model");
    train(&folder, "a", patients(100, 0, 1.0, 7.0));
    let printed = predict();
    assert_mentions(&printed.stderr, &["a.model.accepted no longer holds", "times larger", "is left out"]);
    assert!((prediction(&printed.stdout) - 31.0).abs() < 2.0);
    assert_mentions(&in_rust(&[]).unwrap().warnings.concat(), &["no longer holds", "another unit"]);
    assert!(!in_rust(&["a"]).unwrap().warnings.concat().contains("another unit"));
    assert_mentions(&in_rust(&["A"]).unwrap_err().to_string(), &["no site \"A\""]);

    folder.write("a.model.accepted", "{");
    assert_mentions(&folder.refused(&format!("predict q.csv {THREE}")), &["a.model.accepted", "Delete it"]);
}

#[test]
fn pounds_are_named_by_their_column_at_a_site_and_in_the_queries() {
    let folder = clinics(2.2, 1.0);
    let printed = folder.run(&format!("predict q.csv {THREE} --rule mean"));
    assert_mentions(&printed.stderr, &["site \"a\" may have column \"weight\" in another unit", "2.2 times larger"]);
    assert!((prediction(&printed.stdout) - 31.0).abs() < 2.0);

    folder.write("pounds.csv", patients(30, 10, 1.7, 1.0));
    let printed = folder.run("predict pounds.csv --model b.model --model c.model");
    assert_mentions(&printed.stderr, &["column \"weight\" lies above every site's usual values"]);
}

#[test]
fn a_level_that_no_site_has_is_named_and_a_rare_one_reads_the_same() {
    let folder = clinics(1.0, 1.0);
    let predict = |ward: &str| {
        folder.write("q.csv", format!("weight,ward\n80,icu\n80,{ward}\n80,\n"));
        folder.run(&format!("predict q.csv {THREE} --explain"))
    };
    assert_eq!(predict("general").stderr, "");
    let (unseen, rare) = (predict("ICUU"), predict("rare"));
    assert_mentions(
        &unseen.stderr,
        &["column \"ward\" has a level that no site has learned in 1 of 3 rows", "\"ICUU\""],
    );
    assert_eq!([rare.stdout, rare.stderr.replace("\"rare\"", "\"ICUU\"")], [unseen.stdout, unseen.stderr]);
}

#[test]
fn a_model_settles_the_cells_that_its_queries_leave_open() {
    let folder = Folder::new();
    folder.write("a.csv", patients(40, 0, 20.0, 1.0));
    folder.run("train a.csv --target dose --out a.model --recipe thesis --epochs 1 --decimal point --missing unknown");
    folder.write("written.csv", "weight,ward\n\"1,600\",ICU\nunknown,unknown\n1600,ICU\n");
    folder.write("meant.csv", "weight,ward\n1600,ICU\nNA,\n1600,ICU\n");
    let written = folder.run("predict written.csv --model a.model");
    assert_eq!(written.stdout, folder.run("predict meant.csv --model a.model").stdout);
    assert_mentions(&written.stderr, &["with a decimal point, as was declared for training"]);
}
