//! Tables with a known fault, or with none.

use super::*;

#[test]
fn a_sound_model_beats_the_baselines_and_its_columns_are_ranked() {
    let folder = of_doses();
    let found = json(&folder, "new.csv --model old.model --truth dose --by ward --by seen --budget 8000");
    assert_eq!(found["version"], 1);
    assert_eq!(found["warnings"], serde_json::json!([]));
    assert_eq!(answer(&found, "errors"), "Yes.");
    assert_eq!([answer(&found, "subgroups"), answer(&found, "drift")], ["Not clearly.", "Yes."]);
    assert_eq!(each(&found["subgroups"], "label")[3..], ["2031-01", "2031-02", "2031-03", "2031-04"]);
    assert_eq!(answer(&found, "columns"), "weight and age.");
    assert!(number(&found["rows_asked"]) <= 8300.0);

    let age = &found["effects"][1]["points"];
    let rise = |key: &str| number(age[7].pointer(key).unwrap()) - number(age[0].pointer(key).unwrap());
    assert!((rise("/predictions/0") / rise("/number") + 0.15).abs() < 0.05, "{age:#}");
}

#[test]
fn a_subgroup_with_more_noise_is_named_and_so_is_a_bias() {
    let folder = of_doses();
    let mut rows = patients(300, 1);
    rows.iter_mut().filter(|it| it.ward == "north").for_each(|it| it.dose += 3.0 + 3.0 * it.noise);
    folder.write("new.csv", csv(&rows));
    let text = folder.run("validate new.csv --model old.model --truth dose --by ward --by age --budget 0").stdout;
    assert_mentions(&text, &["any subgroup worse? Yes.\nWhere ward is north (100 rows)", "for 1 of the 8 subgroups"]);
    assert_mentions(&text, &["too low on average", "No: its predictions are too low", "No: they miss too often"]);
}

#[test]
fn drift_is_traced_to_its_columns_without_a_truth() {
    let folder = of_doses();
    type Case = (fn(&mut Patient), &'static [&'static str]);
    let cases: [Case; 4] = [
        (|_| (), &[]),
        (|it| it.weight *= 2.2, &["weight"]),
        (|it| it.age += if it.person % 4 == 0 { 45.0 } else { 0.0 }, &["age"]),
        (|it| (it.weight, it.age) = (1000.0 * it.weight, 12.0 * it.age), &["age", "weight"]),
    ];
    for (change, expected) in cases {
        let mut rows = patients(200, 1);
        rows.iter_mut().for_each(change);
        folder.write("new.csv", csv(&rows));
        let found = json(&folder, "new.csv --model old.model --budget 4000");
        let columns = found["drift"]["columns"].as_array().unwrap().iter();
        let mut causes: Vec<&str> =
            columns.filter(|it| it["is_cause"] == true).map(|it| it["column"].as_str().unwrap()).collect();
        causes.sort_unstable();
        assert_eq!(causes, expected, "{:#}", found["drift"]);
        assert_eq!(found["drift"]["has_drifted"], !expected.is_empty());
        assert!(found["overall"].is_null());
    }
}

#[test]
fn training_rows_are_noticed_also_among_others() {
    let folder = of_doses();
    folder.write("more.csv", csv(&[patients(300, 0), patients(3, 1)].concat()));
    for (flags, expected) in [("old.csv --truth dose", true), ("old.csv", true), ("more.csv", true), ("new.csv", false)]
    {
        let warned = folder.run(&format!("validate {flags} --model old.model --budget 0")).stderr;
        assert_eq!(warned.contains("may be rows that a model was trained on"), expected, "{flags}: {warned}");
    }
}

#[test]
fn copies_of_a_persons_row_do_not_narrow_the_intervals() {
    let folder = folder("--target dose --ignore need --group person");
    let persons = patients(60, 1);
    folder.write("once.csv", csv(&persons));
    folder.write("often.csv", csv(&[&persons[..]; 5].concat()));
    folder.write("unnamed.csv", csv(&[&persons[..]; 5].concat()).replace("person", "who"));
    let validated = |flags: &str| json(&folder, &format!("{flags} --model old.model --truth dose --budget 0"));
    let width = |found: &Value| {
        let rmse = &found["overall"]["errors"][0]["rmse"];
        number(&rmse["upper"]) - number(&rmse["lower"])
    };
    let [once, remembered, given, unnamed] =
        ["once.csv", "often.csv", "unnamed.csv --group who", "unnamed.csv"].map(validated);
    assert_eq!([&remembered, &given, &unnamed].map(width), [width(&once); 3]);
    assert_mentions(&unnamed["warnings"].to_string(), &["by which training kept rows together"]);
}

#[test]
fn classes_take_the_same_path() {
    let folder = folder("--target need --ignore dose --ignore person");
    folder.write("odd.csv", csv(&patients(300, 1)).replacen(",low", ",Erika", 1));
    let found = json(&folder, "new.csv --model old.model --truth need --by ward --budget 8000");
    let errors = &found["overall"]["errors"];
    assert!(number(&errors[0]["auc"]["lower"]) > 0.9 && errors[1]["finding"] == "helps", "{errors:#}");
    assert_eq!(found["importance"][0]["column"], "weight");
    let chances = each(&found["effects"][0]["points"], "predictions");
    assert!(
        found["classes"][0] == "high" && number(&chances[0][0]) < 0.4 && number(&chances[7][0]) > 0.8,
        "{chances:?}"
    );

    let with_unknown = json(&folder, "odd.csv --model old.model --truth need --budget 0");
    let auc = |found: &Value| number(&found["overall"]["errors"][0]["auc"]["value"]);
    assert!((auc(&with_unknown) - auc(&found)).abs() < 0.011);
    let odd = folder.run("validate odd.csv --model old.model --truth need --budget 0");
    assert!(odd.stderr.contains("a class that no site knows") && !(odd.stdout + &odd.stderr).contains("Erika"));
    assert_mentions(&folder.refused("validate new.csv --model old.model --truth seen"), &["none of the classes"]);

    folder.write("low.csv", csv(&patients(40, 2)).replace(",high", ",low"));
    folder.run(&format!(
        "train low.csv --target need --ignore dose --ignore person --ignore seen --out low.model {QUICK} --share exact"
    ));
    let fused = json(&folder, "new.csv --model old.model low.model --truth need --budget 0");
    let lacking = &fused["overall"]["errors"][3];
    let missed = 1.0 - number(&lacking["accuracy"]["value"]);
    assert!((number(&lacking["log_loss"]["value"]) - missed * f64::ln(81.0)).abs() < 0.1, "{lacking:#}");
}

#[test]
fn a_model_that_forecasts_is_judged_with_a_warning() {
    let folder = Folder::new();
    folder.write("old.csv", csv(&patients(100, 0)));
    folder.write("new.csv", csv(&patients(100, 1)).replace("2031-", "2032-"));
    folder
        .run(&format!("train old.csv --target dose --ignore need --ignore person --time seen --out old.model {QUICK}"));
    let found = json(&folder, "new.csv --model old.model --truth dose --budget 4000");
    assert_mentions(&found["warnings"].to_string(), &["trained to forecast along column"]);
    assert_eq!(
        [&found["drift"]["columns"][0]["column"], &found["drift"]["columns"][0]["is_cause"]],
        [&"seen".into(), &Value::from(true)]
    );
}

#[test]
fn the_event_is_the_rarer_class_and_a_few_events_reject_no_model() {
    let folder = Folder::new();
    let deaths = |rows: &[Patient], dose: f64| {
        let lines = csv(rows);
        let fates = rows.iter().map(|it| if it.dose > dose { "died" } else { "lived" });
        lines
            .lines()
            .zip(["fate"].into_iter().chain(fates))
            .map(|(line, fate)| format!("{line},{fate}\n"))
            .collect::<String>()
    };
    folder.write("old.csv", deaths(&patients(300, 0), 42.0));
    folder.write("worse.csv", deaths(&patients(300, 1), 35.0));
    folder.write("few.csv", deaths(&patients(40, 1), 43.0));
    let ignored = "--ignore need --ignore dose --ignore person --ignore seen";
    folder.run(&format!("train old.csv --target fate {ignored} --out old.model {QUICK}"));
    let validated = |flags: &str| json(&folder, &format!("{flags} --model old.model --truth fate --budget 0"));
    let [worse, turned, few] = ["worse.csv", "worse.csv --positive lived", "few.csv"].map(validated);
    assert_mentions(answer(&worse, "calibration"), &["No: its chances that fate is died are too low"]);
    assert_mentions(answer(&turned, "calibration"), &["No: its chances that fate is lived are too high"]);
    assert_eq!([answer(&few, "errors"), answer(&few, "calibration")], ["Too few events to tell."; 2]);
    assert!(few["overall"]["errors"][0]["auc"]["lower"].is_null());
    assert_mentions(&folder.refused("validate few.csv --model old.model --positive left"), &["the positive class"]);
}
