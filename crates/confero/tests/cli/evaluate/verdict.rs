use super::{QUICK, change_targets, comparison, evaluate, folder_of, rmse, verdict};
use crate::support::{Folder, assert_mentions};

fn small_sites_and_a_large_one() -> Folder {
    let names = ["a", "b", "c", "d", "e", "f"];
    let small = names.iter().zip(1..).map(|(&name, step)| (name, 20, 0.013 * f64::from(step)));
    folder_of(&small.chain([("large", 300, 0.0)]).collect::<Vec<_>>())
}

#[test]
fn small_sites_gain_from_a_large_one() {
    let found = evaluate(&small_sites_and_a_large_one(), "--site-column site --seeds 2");
    assert!(verdict(&found).starts_with("Does each member gain on its own rows? Yes"), "{}", verdict(&found));
    assert_eq!([&found["helps"], &found["helps_members"]], [true, true]);
    let learned = &comparison(&found, "learned", "own-site")["overall"];
    let [lower, gain, upper] = ["lower", "gain", "upper"].map(|key| learned[key].as_f64().unwrap());
    assert!(0.0 < lower && lower < gain && gain < upper && upper < 1.0, "{learned}");
    assert!((1.0 - rmse(&found, "learned") / rmse(&found, "own-site") - gain).abs() < 1e-9);
    // The large site alone knows all there is to know.
    assert_eq!(found["helps_clients"], false);
}

#[test]
fn the_text_opens_with_both_answers_and_names_the_sites_that_lose() {
    let folder = folder_of(&[("north", 100, 0.0), ("odd", 100, 0.013), ("south", 100, 0.026), ("far", 100, 9.0)]);
    change_targets(&folder, |_, site, y| if site == "odd" { -y } else { y });
    let stdout = folder.run(&format!("{QUICK} --site-column site --seeds 1")).stdout;
    let order = [
        "Does each member gain on its own rows?",
        "Does a client gain, with rows of no site? Yes, if its rows are like the members'.",
        "Fusing is clearly worse than the site's own model at \"odd\" (",
        "its gain from learning",
        "each site's mean",
        "familiarity (the default)",
        "near-mean",
        "Oracle",
    ];
    assert_mentions(&stdout, &order);
    assert!(order.map(|part| stdout.find(part)).is_sorted() && stdout.starts_with(order[0]), "{stdout}");
    let table = stdout.lines().skip_while(|line| !line.starts_with("Site ")).skip(1).take(4);
    let gains = table.map(|line| line.split_whitespace().nth(1).unwrap().trim_end_matches('%').parse::<f64>().unwrap());
    assert!(gains.collect::<Vec<_>>().is_sorted_by(|a, b| a >= b), "{stdout}");
}

#[test]
fn an_outlier_is_named_whether_it_is_trained_on_or_tested() {
    // Seed 0 trains on the first of these rows, and tests the second. An earlier row has no target, and is left out.
    for (outlier, is_tested) in [(133, false), (134, true)] {
        let folder = small_sites_and_a_large_one();
        change_targets(&folder, |row, _, y| match row {
            2 => f64::NAN,
            _ if row == outlier => 1000.0,
            _ => y,
        });
        let found = evaluate(&folder, "--site-column site --seeds 1");
        assert_eq!(found["outlier_row"], outlier);
        assert_eq!(comparison(&found, "learned", "own-site")["overall"]["row"] == outlier, is_tested);
        assert_eq!([&found["helps"], &found["helps_members"], &found["helps_clients"]], [false; 3]);
        assert_mentions(
            &verdict(&found),
            &["own rows? That turns on one row.", &format!("number {outlier} of the table")],
        );
    }
}

#[test]
fn rounding_errors_on_a_constant_target_are_no_gain() {
    let folder = folder_of(&[("north", 40, 0.0), ("south", 40, 0.1), ("west", 40, 0.2)]);
    change_targets(&folder, |_, _, _| 7.0);
    let found = evaluate(&folder, "--site-column site --seeds 2");
    assert_eq!([&found["helps"], &found["helps_members"], &found["helps_clients"]], [false; 3]);
    assert_mentions(&verdict(&found), &["nothing to predict"]);
    assert!(found["comparisons"].as_array().unwrap().iter().all(|found| found["overall"]["gain"] == 0.0));
}
