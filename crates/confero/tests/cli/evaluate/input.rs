use super::{QUICK, change_targets, evaluate, folder_of};
use crate::support::assert_mentions;

#[test]
fn ten_rows_make_a_site_and_smaller_ones_are_named() {
    let folder = folder_of(&[("ten", 10, 0.0), ("nine", 9, 1.0), ("also ten", 10, 2.0)]);
    folder.write("data.csv", [folder.read("data.csv"), b"ten,1,1,red,\n,1,1,red,1\n".to_vec()].concat());
    for recipe in ["thesis", "default"] {
        let line = format!(
            "evaluate data.csv --target y --site-column site --seeds 1 --width 8 --epochs 9 --budget 50 --recipe {recipe}"
        );
        let printed = folder.run(&line);
        assert_mentions(&printed.stderr, &["\"nine\" (9)", "\"y\" is empty", "\"site\" is empty"]);
        assert_mentions(&printed.stdout, &["of the 2 sites", "also ten", "unbounded"]);
    }
}

#[test]
fn clusters_give_the_same_bits_on_any_number_of_threads() {
    let folder = folder_of(&[("north", 150, 0.0), ("south", 100, 10.0)]);
    let [one, three] =
        [1, 3].map(|threads| evaluate(&folder, &format!("--clusters 3 --ignore site --seeds 2 --threads {threads}")));
    assert_eq!(one, three);
    assert_eq!(one["sites"].as_array().unwrap().iter().map(|site| site["rows"].as_u64().unwrap()).sum::<u64>(), 250);
    assert_ne!(one, evaluate(&folder, "--clusters 3 --ignore site --seeds 2 --seed 7"));
}

#[test]
fn site_names_stay_text() {
    let folder = folder_of(&[("<script>x()</script>", 30, 0.0), ("\u{1b}[2J\"quoted\"", 30, 1.0)]);
    let stdout = folder.run(&format!("{QUICK} --site-column site --seeds 1 --report report.html")).stdout;
    let report = String::from_utf8(folder.read("report.html")).unwrap();
    assert!(report.contains("&#60;script&#62;x()") && !report.contains("<script") && !stdout.contains('\u{1b}'));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = folder_of(&[("north", 30, 0.0), ("south", 5, 1.0)]);
    folder.write("kept.html", "kept");
    let cases = [
        ("--target z --site-column site", "no column \"z\""),
        ("--target colour --task regression --site-column site", "must hold numbers"),
        ("--target y --site-column place", "no column \"place\""),
        ("--target y --site-column Y", "both the target and the site column"),
        ("--target y --site-column site --report kept.html", "two sites with 10 rows"),
        ("--target y --site-column site --ignore a --ignore b --ignore colour", "no column is left"),
        ("--target y --site-column colour --accept-units bleu", "no site \"bleu\""),
        ("--target y", "--site-column"),
        ("--target y --site-column site --clusters 2", "cannot be used with"),
        ("--target y --clusters 1", "from 2 to 1000"),
        ("--target y --clusters 2 --seeds 0", "from 1 to 1000"),
        ("--target y --clusters 2 --budget 3", "the budget is 3"),
        ("--target y --clusters 2 --level 1", "between 0 and 1"),
        ("--target y --clusters 2 --report absent/report.html", "absent/report.html"),
        ("--target y --clusters 2 --report data.csv", "would replace"),
    ];
    for (flags, cause) in cases {
        assert_mentions(&folder.refused(&format!("evaluate data.csv {flags}")), &[cause]);
    }
    assert_eq!(folder.read("kept.html"), b"kept");
}

#[test]
fn the_report_says_what_it_was_made_from() {
    let folder = folder_of(&[("north", 40, 0.0), ("south", 40, 5.0)]);
    change_targets(&folder, |row, _, y| if row == 3 { f64::NAN } else { y });
    folder.write("data.csv", [folder.read("data.csv"), b"north,0.5,oops,red,1\n".to_vec()].concat());
    let printed = folder.run(&format!("{QUICK} --clusters 2 --ignore site --numeric b --seeds 1 --report report.html"));
    let report = String::from_utf8(folder.read("report.html")).unwrap();
    assert_mentions(&printed.stdout, &["k-means", "recipe thesis"]);
    assert_mentions(&report, &["data.csv", "k-means", "recipe thesis", "width 16", "left out 1 of 81 rows", "oops"]);
}
