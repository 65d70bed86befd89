//! What a card, the text and the JSON may hold. tests/test_reports.py opens the card in a browser.

use super::*;

/// Every run of digits, with its decimals.
fn numbers_in(text: &str) -> Vec<f64> {
    text.split(|it: char| !it.is_ascii_digit() && it != '.')
        .filter_map(|word| word.trim_matches('.').parse().ok())
        .collect()
}

#[test]
fn no_output_holds_a_row_a_rare_level_or_an_extreme_cell() {
    let folder = of_doses();
    let mut rows = patients(300, 1);
    rows[7] = Patient { weight: 7_654.321, age: 131.313, ward: "Erika's room", ..rows[7] };
    let cells = csv(&rows).replacen("2031-04-15", "2077-07-07", 1);
    folder.write("new.csv", cells.replacen(&format!("-15,{:.3}", rows[0].weight), "-15,Mustermann", 1));
    let line =
        "validate new.csv --model old.model --truth dose --by ward --by weight --by seen --by person --budget 8000";
    let text = folder.run(&format!("{line} --report card.html"));
    assert_mentions(&text.stderr, &["Mustermann", r#"column "person" makes no subgroups, since it is an identifier"#]);
    let card = String::from_utf8(folder.read("card.html")).unwrap();
    for output in [&text.stdout, &card, &folder.run(&format!("{line} --json")).stdout] {
        assert_mentions(output, &[", or rarer", "or more"]);
        for secret in ["Erika", "Mustermann", "2077-", "p17", "7654.", "131.3"] {
            assert!(!output.contains(secret), "{secret}");
        }
        let cells = rows.iter().flat_map(|it| [it.weight, it.age, it.dose]).map(|cell| (cell * 1e3).round());
        let shown = numbers_in(output);
        // A few figures equal some cell by chance.
        assert!(cells.filter(|cell| cell % 100.0 != 0.0 && shown.contains(&(cell / 1e3))).count() < 10);
    }
    assert!(card.matches("class=\"marker").count() < rows.len() / 2);
    let of_weight = card.split(r#"aria-label="weight" viewBox"#).nth(1).unwrap().split("</svg>").next().unwrap();
    let ticks = of_weight.split(r#"<text class="middle" x"#).skip(1).map(|tick| tick.split(['>', '<']).nth(1).unwrap());
    assert_eq!(ticks.flat_map(numbers_in).collect::<Vec<_>>(), [60.0, 70.0, 80.0, 90.0]);
}

#[test]
fn two_columns_that_differ_in_one_row_are_not_both_shown() {
    let folder = of_doses();
    let rows = csv(&patients(300, 1));
    let with_doctor = |(row, line): (usize, &str)| {
        format!(
            "{line},{}\n",
            match row {
                0 => "doctor",
                1 => "west",
                _ => line.split(',').nth(5).unwrap(),
            }
        )
    };
    folder.write("new.csv", rows.lines().enumerate().map(with_doctor).collect::<String>());
    let found = json(&folder, "new.csv --model old.model --truth dose --by ward --by doctor --by age --budget 0");
    let mut columns = each(&found["subgroups"], "column");
    columns.dedup();
    assert_eq!(columns, ["ward", "age"]);
    assert_mentions(&found["warnings"].to_string(), &["would give away fewer than 20 rows"]);
}

#[test]
fn the_card_of_a_learned_model_names_its_teachers_and_several_models_are_judged_each() {
    let folder = of_doses();
    folder.write("own.csv", csv(&patients(40, 2)));
    let flags = format!("--target dose --ignore need --ignore person --ignore seen {QUICK}");
    folder.run(&format!("learn own.csv {flags} --model old.model --budget 200 --out own.model"));
    folder.run("validate new.csv --model own.model --truth dose --budget 0 --report card.html");
    let card = String::from_utf8(folder.read("card.html")).unwrap();
    assert_mentions(
        &card,
        &[
            "the learned model of own",
            "Whom own learned from",
            "these sites&#39; answers to",
            "using it sends nothing",
            "made-up rows",
            "On the site&#39;s own rows",
        ],
    );

    let alone = json(&folder, "new.csv --model old.model --truth dose --budget 0");
    let fused = json(&folder, "new.csv --model old.model own.model --truth dose --budget 0");
    assert_eq!(each(&fused["overall"]["errors"], "site")[3..], ["old", "own"]);
    let rmse = |found: &Value, at: usize| number(&found["overall"]["errors"][at]["rmse"]["value"]);
    assert!((1.0..1.5).contains(&(rmse(&fused, 3) / rmse(&alone, 0))), "{fused:#}");
}

#[test]
fn one_more_row_does_not_give_its_truth_away() {
    let folder = of_doses();
    let mut rows = patients(101, 1);
    let mut outputs = [-0.1, 0.0, 0.1].map(|change| {
        rows[100].dose += change;
        folder.write("new.csv", csv(&rows));
        json(&folder, "new.csv --model old.model --truth dose --budget 0")["overall"]["calibration"].to_string()
    });
    outputs.sort();
    assert!(outputs[0] == outputs[1] || outputs[1] == outputs[2], "{outputs:?}");
    let observed = number(&serde_json::from_str::<Value>(&outputs[0]).unwrap()["observed"]);
    assert!(((20.0 * observed).round() - 20.0 * observed).abs() < 1e-9, "{observed}");
}

#[test]
fn a_person_with_many_rows_is_no_subgroup_and_a_rare_class_has_no_name() {
    let folder = Folder::new();
    folder.write("old.csv", csv(&patients(300, 0)).replacen(",low", ",Erika's disease", 2));
    folder.run(&format!(
        "train old.csv --target need --ignore dose --ignore person --ignore seen --out old.model {QUICK}"
    ));
    let mut rows = patients(360, 1);
    for (row, patient) in rows.iter_mut().enumerate() {
        patient.person = row / 30;
        patient.ward = ["east", "west", "Meier"][if patient.person == 0 { 2 } else { patient.person % 2 }];
    }
    folder.write("new.csv", csv(&rows));
    let line = "new.csv --model old.model --truth need --by person --by ward --budget 2000 --report card.html";
    let found = json(&folder, line);
    assert_eq!(found["groups"], 12);
    assert_eq!(each(&found["subgroups"], "label"), ["west", "east, or rarer"]);
    assert!(found["classes"].as_array().unwrap().contains(&"(rare class 1)".into()));
    let card = String::from_utf8(folder.read("card.html")).unwrap();
    assert_mentions(&card, &["Others hear only the model&#39;s protected part"]);
    for output in [card, found.to_string()] {
        assert!(!["Erika", "Meier", "p11"].iter().any(|secret| output.contains(secret)));
    }
}

#[test]
fn persons_are_found_by_their_ages_and_copies_of_a_few_rows_are_refused() {
    let folder = of_doses();
    let names = ["Meier", "Huber", "Schmid", "Wagner", "Becker", "Koch", "Richter", "Klein"];
    let persons = patients(names.len(), 2);
    let mut rows = patients(240, 1);
    for (row, patient) in rows.iter_mut().enumerate() {
        (patient.ward, patient.age) = (names[row / 30], persons[row / 30].age);
    }
    folder.write("new.csv", csv(&rows).replacen("person", "other", 1));
    let found = json(&folder, "new.csv --model old.model --truth dose --by ward --budget 0");
    assert!(found["groups"] == 8 && !found.to_string().contains("Meier"), "{found:#}");

    folder.write("new.csv", csv(&[&persons[..4]; 50].concat()).replacen("person", "other", 1));
    assert_mentions(&folder.refused("validate new.csv --model old.model --truth dose"), &["into 4 groups"]);
}
