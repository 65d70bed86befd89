//! Times to an event, thresholds, a compared score, and a population that differs.

use confero_task::risk_of;
use rand::RngExt;

use super::*;

/// The hazard grows with age and is higher in men. `died` tells whether the event came within 100 days, `points` is a
/// rough score, and `change` alters a row's age and sex.
fn cohort(rows: usize, seed: u64, factor: f64, change: fn(f64, &'static str) -> (f64, &'static str)) -> String {
    let mut random = Key::new(seed).rng();
    let mut csv = String::from("age,sex,days,seen,died,points,safety,guess\n");
    for row in 0..rows {
        let (age, sex) = change(60.0 + 10.0 * standard_normal(&mut random), ["female", "male"][row % 2]);
        let score = (age - 60.0) / 10.0 + f64::from(sex == "male");
        let [end, leaving] =
            [factor * score.exp() / 900.0, 1.0 / 400.0].map(|hazard| -random.random::<f64>().ln() / hazard);
        let points = (score + 2.0 * standard_normal(&mut random)).round();
        let (days, seen, died) = (end.min(leaving).ceil(), u8::from(end <= leaving), u8::from(end <= 100.0));
        writeln!(csv, "{age:.1},{sex},{days},{seen},{died},{points},{},{:.3}", -points, risk_of(points.exp() / 9.0))
            .unwrap();
    }
    csv
}

fn trained(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("old.csv", cohort(1000, 0, 1.0, |age, sex| (age, sex)));
    folder.write("new.csv", cohort(800, 1, 1.0, |age, sex| (age, sex)));
    folder.run(&format!(
        "train old.csv --ignore points --ignore safety --ignore guess --recipe equation --out old.model {flags}"
    ));
    folder
}

#[test]
fn times_to_an_event_are_judged_at_each_horizon() {
    let folder = trained("--target days --event seen --ignore died");
    let line = "--model old.model --truth days --horizon 300 --horizon 100 --threshold 0.2 --compare points --by sex";
    let found = json(&folder, &format!("new.csv {line} --budget 4000 --report card.html"));
    assert_eq!(found["horizons"], serde_json::json!([100.0, 300.0]));
    let errors = &found["overall"]["errors"];
    assert!(number(&errors[0]["concordance"]["lower"]) > 0.7 && errors[1]["finding"] == "helps", "{errors:#}");
    assert!(!answer(&found, "calibration").starts_with("No:") && found["classes"].is_null());
    assert_eq!(found["warnings"], serde_json::json!([]));
    assert_eq!(
        ["compared", "thresholds", "subgroups"].map(|it| answer(&found, it)),
        ["Yes.", "Yes, at 20%.", "Not clearly."]
    );
    let last = |group: usize| {
        number(&found["risk_groups"][group]["curve"].as_array().unwrap().last().unwrap()["observed"]["value"])
    };
    assert!(last(0) < last(1) && last(1) < last(2), "{:#}", found["risk_groups"]);
    let card = String::from_utf8(folder.read("card.html")).unwrap();
    assert_mentions(&card, &["Kaplan-Meier", "The decision curve", "Only the authors can add", "the risk by time 100"]);
    assert!(!card.contains("NaN"));

    folder.write("worse.csv", cohort(800, 2, 2.5, |age, sex| (age, sex)).replace("seen", "status"));
    let worse = json(&folder, &format!("worse.csv {line} --event status --budget 0"));
    assert_mentions(answer(&worse, "calibration"), &["No: its risks by time 100 are too low"]);

    let table = confero::Table::read(folder.path("worse.csv")).unwrap();
    let federation = confero::Federation::new([confero::Model::load(folder.path("old.model")).unwrap()]).unwrap();
    let validation = confero::Validation::default().truth("days").event("status").horizon(100.0).horizon(300.0);
    let validated = validation.threshold(0.2).compare("points").by("sex").budget(0).of_federation(&table, &federation);
    assert_eq!(serde_json::from_str::<Value>(&validated.unwrap().json).unwrap(), worse);

    folder.write("few.csv", cohort(25, 3, 1.0, |age, sex| (age, sex)));
    for (flags, cause) in [
        ("new.csv --truth days --horizon 90000", "past every site's follow-up"),
        ("few.csv --truth days --horizon 700", "fewer than 5 persons of the table are followed"),
        ("new.csv --truth days --horizon -1", "must be a time above 0"),
        ("new.csv --truth days --event points", "recode it"),
        ("new.csv --truth days --by seen", "cannot be both the truth and"),
        ("new.csv --truth days --min-coverage 0.9", "no coverage"),
        ("worse.csv --truth days", r#"no column "seen""#),
    ] {
        assert_mentions(&folder.refused(&format!("validate {flags} --model old.model")), &[cause]);
    }
    for flags in ["few.csv --truth days --threshold 0.1 --compare guess", "new.csv"] {
        assert!(!folder.run(&format!("validate {flags} --model old.model --budget 0")).stdout.contains("NaN"));
    }
}

#[test]
fn a_class_is_counted_flagged_and_compared_with_a_score_of_either_direction() {
    let folder = trained("--target died --ignore days --ignore seen");
    let validated = |flags: &str| json(&folder, &format!("new.csv --model old.model --truth died --budget 0 {flags}"));
    let [points, safety, guess] =
        ["points --threshold 0.2", "safety", "guess"].map(|it| validated(&format!("--compare {it}")));
    assert_eq!(points["compared"]["measures"], safety["compared"]["measures"]);
    assert!(safety["compared"]["is_reversed"] == true && answer(&safety, "compared") == "Yes.");
    assert_eq!(each(&guess["compared"]["measures"], "measure"), ["auc", "brier"]);
    let deaths = String::from_utf8(folder.read("new.csv"))
        .unwrap()
        .lines()
        .filter(|it| it.split(',').nth(4) == Some("1"))
        .count();
    assert!((number(&points["events"][1]["count"]) - deaths as f64).abs() <= 2.0);
    assert!(number(&points["thresholds"][0]["sensitivity"]["lower"]) > 0.5);
    assert_mentions(points["verdict"][0]["reasons"][0].as_str().unwrap(), &["Its AUC is"]);
    assert_eq!(points["population"][0]["quartiles"][1], "61");
    for (flags, cause) in [
        ("--truth died --threshold 20", "a risk above 0 and below 1"),
        ("--threshold 0.2", "needs the true values"),
        ("--truth died --compare sex", "must hold numbers"),
        ("--truth died --compare died", "cannot be both the truth and"),
        ("--truth died --horizon 5", "is for times to an event"),
    ] {
        assert_mentions(&folder.refused(&format!("validate new.csv --model old.model {flags}")), &[cause]);
    }
}

#[test]
fn a_shift_is_told_by_what_it_does_and_a_respelled_column_is_named_alone() {
    let folder = trained("--target died --ignore days --ignore seen");
    let drift = |change| {
        folder.write("other.csv", cohort(400, 1, 1.0, change));
        let found = json(&folder, "other.csv --model old.model --budget 8000");
        (answer(&found, "drift").to_owned(), found["drift"]["columns"].clone())
    };
    assert_eq!(drift(|age, sex| (age, sex)).0, "Yes.");
    let (short, columns) = drift(|age, sex| (0.7 * age + 26.0, sex));
    assert!(short == "Partly: they differ in age." && number(&columns[0]["moves"]) > 0.08, "{short} {columns:#}");
    let (short, columns) = drift(|age, _| (age, "female"));
    assert!(short == "Partly: they differ in sex." && number(&columns[0]["moves"]) < -0.04, "{short} {columns:#}");
    let (short, columns) = drift(|age, sex| (age, if sex == "male" { "gentleman" } else { sex }));
    assert!(
        short == "No." && columns[0]["column"] == "sex" && each(&columns, "is_cause") == [true, false],
        "{columns:#}"
    );
}

#[test]
fn a_column_that_goes_empty_is_named_alone_and_a_dose_is_compared_with_a_rule() {
    let folder = of_doses();
    for kept in [3, 1000] {
        let mut rows = patients(300, 1);
        rows.iter_mut().filter(|it| it.person % kept != kept - 1).for_each(|it| it.weight = f64::NAN);
        folder.write("gaps.csv", csv(&rows));
        let columns = &json(&folder, "gaps.csv --model old.model --budget 8000")["drift"]["columns"];
        assert!(
            columns[0]["column"] == "weight" && each(columns, "is_cause") == [true, false, false, false],
            "{columns:#}"
        );
    }
    let mut rows = patients(300, 1);
    rows.iter_mut().for_each(|it| it.person = (it.dose + 5.0 * it.noise).max(0.0) as usize);
    folder.write("rule.csv", csv(&rows).replacen("person", "rule", 1).replace("\np", "\n"));
    let found = json(&folder, "rule.csv --model old.model --truth dose --compare rule --budget 0");
    assert!(
        answer(&found, "compared") == "Yes."
            && (number(&found["compared"]["measures"][0]["score"]["value"]) - 5.0).abs() < 0.5
    );
}
