use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::{Folder, Printed, assert_mentions};

const DICTIONARY: &str = r#"{"fields": [
    {"name": "age", "type": "integer", "unit": "years", "constraints": {"minimum": 18, "maximum": 110}},
    {"name": "sex", "type": "string", "categories": ["female", "male"]},
    {"name": "weight", "title": "<b>Body</b> weight", "type": "number", "unit": "kg", "constraints": {"minimum": 30, "maximum": 200}},
    {"name": "died", "type": "integer", "role": "target", "categories": [{"value": 0, "label": "lived"}, {"value": 1, "label": "<i>died"}]}
]}"#;
const QUICK: &str = "--dictionary heart.json --width 8 --epochs 3";
const SITES: [&str; 3] = ["north", "south", "west"];

#[derive(Clone, Copy)]
struct Patient {
    id: usize,
    age: Option<u32>,
    is_male: bool,
    weight: f64,
    died: bool,
}

fn patients(site: usize) -> impl Iterator<Item = Patient> {
    (100 * site..100 * site + 90).map(|id| {
        let uniform = |step: f64| ((id * id) as f64 * step).fract();
        let (age, weight) = (40.0 + 45.0 * uniform(0.754_877), 50.0 + 55.0 * uniform(0.569_840));
        let died = uniform(0.414_213) < (age - 35.0) / 100.0 + (weight - 50.0) / 200.0;
        let age = (id % 11 > 0).then_some(age as u32);
        Patient { id, age, is_male: uniform(0.732_051) < 0.5, weight: (10.0 * weight).round() / 10.0, died }
    })
}

fn csv(site: usize, header: &str, row: impl Fn(Patient) -> String) -> String {
    patients(site).fold(format!("{header}\n"), |mut csv, patient| {
        writeln!(csv, "{}", row(patient)).unwrap();
        csv
    })
}

fn age(patient: Patient, missing: &str) -> String {
    patient.age.map_or(missing.to_owned(), |age| age.to_string())
}

fn clean(site: usize) -> String {
    let sex = |it: Patient| ["female", "male"][usize::from(it.is_male)];
    csv(site, "age,sex,weight,died", |it| format!("{},{},{},{}", age(it, ""), sex(it), it.weight, u8::from(it.died)))
}

/// The same patients as [`clean`], as each site's own system writes them.
fn export(site: usize) -> String {
    let one_or_two = |truth: bool| 1 + u8::from(truth);
    match site {
        0 => csv(site, "mrn,death,Age,gender,wt_lb", |it| {
            let sex = ["F", "M"][usize::from(it.is_male)];
            format!("P{},{},{},{sex},{}", it.id, one_or_two(it.died), age(it, "999"), it.weight / 0.453_592_37)
        }),
        1 => csv(site, "id,age_years,sex,body_weight,died", |it| {
            format!("{},{},{},{},{}", it.id, age(it, "-99"), one_or_two(it.is_male), it.weight, u8::from(it.died))
        }),
        _ => csv(site, "AGE;Sex;Weight (kg);Died", |it| {
            let (sex, died) = (["Female", "Male"][usize::from(it.is_male)], ["lived", "<i>died"][usize::from(it.died)]);
            format!("{};{sex};{};{died}", age(it, "NA"), it.weight.to_string().replace('.', ","))
        }),
    }
}

/// With each site's clean table, its export, and the mapping that the check proposes and a person fills in.
fn consortium() -> Folder {
    let folder = Folder::new();
    folder.write("heart.json", DICTIONARY);
    let answers = [r#"1 = "lived", 2 = 1"#, r#"1 = "female", 2 = "male""#, ""];
    for (position, site) in SITES.iter().enumerate() {
        folder.write(&format!("{site}-clean.csv"), clean(position));
        folder.write(&format!("{site}.csv"), export(position));
        let check = format!("dictionary check {site}.csv --dictionary heart.json");
        Printed::expecting(3, folder.command(&format!("{check} --out {site}.toml")).output().unwrap());
        let proposed = String::from_utf8(folder.read(&format!("{site}.toml"))).unwrap();
        assert!(proposed.lines().count() <= 10, "{proposed}");
        folder.write(&format!("{site}.toml"), proposed.replace(r#"1 = "?", 2 = "?""#, answers[position]));
        assert_mentions(&folder.run(&format!("{check} --mapping {site}.toml")).stdout, &["The table fits"]);
    }
    folder
}

#[test]
fn three_different_exports_give_the_model_that_three_clean_tables_do() {
    let folder = consortium();
    let learn = |suffix: &str| {
        let table = |site: &str| match suffix {
            "" => format!("{site}.csv --mapping {site}.toml --name {site} --out {site}.model"),
            _ => format!("{site}{suffix}.csv --name {site} --out {site}{suffix}.model"),
        };
        SITES[1..].iter().for_each(|site| drop(folder.run(&format!("train {} {QUICK}", table(site)))));
        let teachers = format!("--model south{suffix}.model --model west{suffix}.model");
        folder.run(&format!("learn {} {teachers} --budget 200 {QUICK}", table("north")));
        // The member's own queries are written as its table is, and those to several sites as the dictionary says.
        let own = folder.run(&format!("predict north{suffix}.csv --model north{suffix}.model --explain")).stdout;
        (own, folder.run(&format!("predict north-clean.csv {teachers} --explain")).stdout)
    };
    let (mapped, clean) = (learn(""), learn("-clean"));
    assert_eq!(mapped, clean);
    assert_eq!(mapped.0.lines().filter(|line| line.starts_with(['0', '1'])).count(), 90, "{}", mapped.0);

    let asked = "predict north.csv --model south.model --model west.model --explain --mapping north.toml";
    assert_eq!(folder.run(asked).stdout, clean.1);
    let scores =
        |line: &str| folder.run(&format!("predict {line} --out out.csv")).stdout.split_once(':').unwrap().1.to_owned();
    assert_eq!(
        scores("north.csv --model north.model --truth death"),
        scores("north-clean.csv --model north-clean.model --truth died")
    );
    assert_mentions(&folder.refused("predict north-clean.csv --model north.model"), &[r#""wt_lb" (for "weight")"#]);

    // What a site tells has the dictionary, and nothing of its export.
    let told = folder.run("inspect south.model --json").stdout;
    assert!(told.contains("<b>Body</b> weight") && !told.contains("age_years") && !told.contains("-99"), "{told}");
}

#[test]
fn a_bad_cell_stops_training_and_costs_a_query_its_row() {
    let folder = Folder::new();
    folder.write("heart.json", DICTIONARY);
    folder.write("north.csv", clean(0) + "50,male,1820,0\n");
    let train = format!("train north.csv --out north.model {QUICK}");
    assert_mentions(&folder.refused(&train), &[r#"column "weight""#, r#""1820" in data row 91"#, "--bad-as-missing"]);
    assert_mentions(&folder.refused(&format!("{train} --target age")), &[r#"the dictionary's target is "died""#]);
    assert_mentions(&folder.run(&format!("{train} --bad-as-missing")).stderr, &["read as missing"]);

    folder.write("queries.csv", "age,sex,weight\n50,male,80\n50,M,80\n50,male,F\n50,male,\n");
    let printed = folder.run("predict queries.csv --model north.model --format jsonl");
    let rows: Vec<Value> = printed.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let has_number: Vec<bool> = rows.iter().map(|row| row["probability:1"].is_number()).collect();
    assert_eq!(has_number, [true, false, false, true]);
    assert_mentions(rows[1]["error"].as_str().unwrap(), &[r#""M" is an unknown code"#]);
    assert_mentions(&printed.stderr, &["no prediction for 2 of 4 rows"]);
    assert!(!printed.stderr.contains("read as missing"), "{}", printed.stderr);
}

#[test]
fn sites_that_mean_different_things_are_refused_with_the_difference() {
    let folder = Folder::new();
    folder.write("heart.json", DICTIONARY);
    folder.write("retitled.json", DICTIONARY.replace("<b>Body</b>", "Body"));
    folder.write("pounds.json", DICTIONARY.replace("kg", "lb"));
    folder.write("table.csv", clean(0));
    for name in ["heart", "retitled", "pounds"] {
        folder.run(&format!(
            "train table.csv --dictionary {name}.json --name {name} --out {name}.model --width 8 --epochs 1"
        ));
    }
    folder.run("predict table.csv --model heart.model --model retitled.model");
    let difference = [r#""weight" has the unit "kg" here, and the unit "lb" in the model"#];
    assert_mentions(&folder.refused("predict table.csv --model heart.model --model pounds.model"), &difference);
    assert_mentions(&folder.refused(&format!("learn table.csv --model pounds.model --out m {QUICK}")), &difference);
}

#[test]
fn validate_and_evaluate_take_an_export_and_the_card_shows_the_dictionary_as_text() {
    let folder = consortium();
    folder.run(&format!("train north.csv --mapping north.toml --out north.model {QUICK}"));
    folder.run(&format!("train north-clean.csv --name north --out clean.model {QUICK}"));
    let judged =
        |line: &str| serde_json::from_str::<Value>(&folder.run(&format!("validate {line} --json")).stdout).unwrap();
    let mapped = judged("north.csv --model north.model --truth death --report card.html");
    let clean = judged("north-clean.csv --model clean.model --truth died");
    assert!(mapped["overall"].is_object() && mapped["overall"] == clean["overall"]);
    let card = String::from_utf8(folder.read("card.html")).unwrap();
    assert_mentions(&card, &["Body", "30 to 200", "kg", "female, male"]);
    assert!(!card.contains("<b>Body") && !card.contains("<i>died"));

    let with_ward = export(0)
        .lines()
        .enumerate()
        .map(|(row, line)| format!("{line},{}\n", ["ward", "a", "b"][row.min(1 + row % 2)]))
        .collect::<String>();
    folder.write("wards.csv", with_ward);
    let evaluated = folder.run(&format!(
        "evaluate wards.csv --mapping north.toml --site-column ward --seeds 1 --budget 100 {QUICK} --json"
    ));
    assert!(evaluated.stdout.contains("died") && !evaluated.stdout.contains("mrn"), "{}", evaluated.stdout);
}

#[test]
fn a_draft_names_no_identifier_no_rare_level_and_no_extreme() {
    let folder = Folder::new();
    // Forty persons with three visits each. Two of them have a rare disease, and one weighs more than anybody else.
    let mut csv = "patient,disease,weight_kg,smoker,outcome\n".to_owned();
    for (person, visit) in (0..40).flat_map(|person| (0..3).map(move |visit| (person, visit))) {
        let disease = if person < 2 { "Fabry" } else { ["gout", "asthma"][person % 2] };
        let weight = if person == 7 { 913.7 } else { 60.3 + (person * 17 % 40 + visit) as f64 };
        let outcome = if person == 9 { "vanished" } else { ["better", "worse"][(person / 3 + visit) % 2] };
        writeln!(csv, "MRN{},{disease},{weight},{},{outcome}", 70_001 + 13 * person, person / 5 % 2).unwrap();
    }
    folder.write("north.csv", csv);
    let printed = folder.run("dictionary draft north.csv --target outcome --out draft.json");
    assert_mentions(&printed.stderr, &["Fabry", "913.7", "vanished"]);
    let draft: Value = serde_json::from_slice(&folder.read("draft.json")).unwrap();
    let [patient, disease, weight, smoker, outcome] = &draft["fields"].as_array().unwrap()[..] else {
        panic!("{draft}")
    };
    assert_eq!(*patient, json!({"name": "patient", "type": "string", "role": "person"}));
    assert_eq!(
        [&disease["categories"], &outcome["categories"]],
        [&json!(["asthma", "gout"]), &json!(["better", "worse"])]
    );
    assert_eq!([&weight["unit"], &smoker["type"], &outcome["role"]], ["kg", "boolean", "target"]);
    let [least, most] = ["minimum", "maximum"].map(|end| weight["constraints"][end].as_u64().unwrap());
    assert!(least % 10 == 0 && most % 10 == 0 && least <= 60 && (110..=500).contains(&most), "{weight}");
    folder.run("train north.csv --dictionary draft.json --bad-as-missing --out north.model --width 8 --epochs 1");
}

#[test]
fn persons_are_counted_by_a_record_number_that_the_dictionary_lacks() {
    let folder = Folder::new();
    folder.write("heart.json", DICTIONARY);
    let rows = clean(0)
        .lines()
        .skip(1)
        .enumerate()
        .map(|(row, line)| format!("MRN{},{line}\n", 70_001 + row % 30))
        .collect::<String>();
    folder.write("north.csv", format!("Patient_ID,age,sex,weight,died\n{rows}"));
    let printed = folder.run(&format!("train north.csv --out north.model {QUICK}"));
    assert_mentions(&(printed.stdout + &printed.stderr), &["are of 30 persons"]);
    assert!(!String::from_utf8_lossy(&folder.read("north.model")).to_lowercase().contains("mrn7"));
    folder.write("queries.csv", clean(1));
    folder.run("predict queries.csv --model north.model");
}

#[test]
fn the_rust_api_gives_what_the_command_line_does() {
    use confero::{Dictionary, Federation, Fusion, Model, Table, Training};

    let folder = consortium();
    folder.run(&format!("train north.csv --mapping north.toml --out north.model {QUICK}"));
    let export = Table::read(folder.path("north.csv")).unwrap();
    let dictionary = Dictionary::read(folder.path("heart.json")).unwrap();
    assert!(dictionary.check(&export).mapping.contains("pounds to kilograms"));
    let training = Training::new("north", "died").dictionary(&dictionary.mapping(folder.path("north.toml")).unwrap());
    let model = Model::train(&export, &training.width(8).epochs(3)).unwrap();
    model.save(folder.path("rust.model")).unwrap();
    assert_eq!(folder.read("rust.model"), folder.read("north.model"));
    let federation = Federation::new([model]).unwrap();
    let predictions = federation.predict(&export, &Fusion::default()).unwrap();
    folder.write("none.toml", "");
    let unmapped = federation.mapping(folder.path("none.toml")).unwrap().accept_units(&[]).unwrap();
    let clean = Table::read(folder.path("north-clean.csv")).unwrap();
    assert_eq!(unmapped.predict(&clean, &Fusion::default()).unwrap().classes, predictions.classes);
    assert_eq!(predictions.errors, Some(vec![String::new(); 90]));
    assert_mentions(&Dictionary::draft(&export, "death").unwrap().to_json(), &[r#""unit": "lb""#]);
}
