//! Training's settings, the model file, and `inspect`.

use serde_json::Value;

use crate::support::{Folder, assert_mentions, site_csv};

const TRAIN: &str = "train north.csv --target y --epochs 10 --width 32";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("north.csv", site_csv(200, 0.0));
    folder
}

#[test]
fn one_seed_gives_one_file_on_any_number_of_threads() {
    let folder = folder();
    for recipe in ["default", "thesis"] {
        for (name, flags) in [("one", "--threads 1"), ("three", "--threads 3"), ("other", "--seed 1")] {
            folder.run(&format!("{TRAIN} --recipe {recipe} --out {name}.model {flags}"));
        }
        assert!(folder.read("one.model") == folder.read("three.model"), "{recipe}");
        assert!(folder.read("one.model") != folder.read("other.model"), "{recipe}");
    }
}

#[test]
fn inspect_shows_the_profile_and_the_settings_but_no_level() {
    let folder = folder();
    folder.run(&format!("{TRAIN} --out north.model --noise gaussian --depth 2 --p 0.2 --passes 8"));
    let text = folder.run("inspect north.model").stdout;
    assert_mentions(
        &text,
        &["\"north\"", "\"colour\" (level)", "confero privacy", "2 hidden layers of 32", "gaussian"],
    );
    let json = folder.run("inspect north.model --json").stdout;
    let report: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((&report["private"]["rows"], &report["settings"]["passes"]), (&200.into(), &8.into()));
    assert_eq!(report["profile"]["protection"], "protected");
    assert!(!text.contains("green") && !json.contains("green"));
}

#[test]
fn a_bad_model_file_is_refused_with_its_cause() {
    let folder = folder();
    folder.run(&format!("{TRAIN} --out north.model"));
    let whole = folder.read("north.model");
    let mut flipped = whole.clone();
    flipped[whole.len() - 100] ^= 1;
    let at = whole.windows(11).position(|window| window == br#"version\":3"#).unwrap();
    let newer = [&whole[..at + 10], b"9", &whole[at + 11..]].concat();
    let cases: [(&[u8], &str); 6] = [
        (&whole[..200], "is truncated"),
        (&whole[..whole.len() - 1], "is truncated"),
        (&flipped, "checksum"),
        (&newer, "has model format 9"),
        (b"", "is not a confero model file"),
        (&folder.read("north.csv"), "is not a confero model file"),
    ];
    for (bytes, cause) in cases {
        folder.write("bad.model", bytes);
        assert_mentions(&folder.refused("inspect bad.model"), &["bad.model", cause]);
    }
    std::fs::File::create(folder.path("huge.model")).unwrap().set_len(1 << 30).unwrap();
    assert_mentions(&folder.refused("inspect huge.model"), &["larger than 512 MiB"]);
    assert_mentions(&folder.refused("inspect absent.model"), &["cannot read absent.model"]);
}

#[cfg(unix)]
#[test]
fn a_model_is_saved_through_a_link() {
    let folder = folder();
    folder.write("real.model", "the old model");
    std::os::unix::fs::symlink("real.model", folder.path("link.model")).unwrap();
    folder.run(&format!("{TRAIN} --out link.model"));
    assert!(folder.path("link.model").is_symlink());
    folder.run("inspect real.model");
}

#[test]
fn a_setting_out_of_range_is_named() {
    let folder = folder();
    for (flags, cause) in [
        ("--p 0", "without noise there is no u"),
        ("--p NaN", "p is NaN"),
        ("--passes 1", "one pass has no variance"),
        ("--learning-rate -1", "the learning rate is -1"),
        ("--depth 0", "the depth is 0"),
        ("--batch 0", "the batch is 0"),
        ("--epochs 0", "epochs is 0"),
        ("--noise static", "dropconnect"),
        ("--width 2048 --depth 16 --noise dropconnect", "the limit is"),
    ] {
        assert_mentions(&folder.refused(&format!("train north.csv --target y --out north.model {flags}")), &[cause]);
    }
}

#[test]
fn training_that_diverges_says_so_and_keeps_the_old_model() {
    let folder = folder();
    folder.write("north.model", "the old model");
    for flags in ["--recipe thesis --learning-rate 100", "--recipe thesis --learning-rate 1e20", "--learning-rate 1e4"]
    {
        assert_mentions(&folder.refused(&format!("{TRAIN} --out north.model {flags}")), &["training diverged"]);
    }
    assert_eq!(folder.read("north.model"), b"the old model");
}
