//! `train`, `inspect` and `learn` on classes.

use std::collections::HashMap;

use super::*;

/// Columns a to d are standard normal, and y is the class that `name` gives for them and a standard normal error.
fn classes(rows: usize, seed: u64, name: impl Fn([f64; 4], f64) -> Option<&'static str>) -> String {
    let mut rng = Key::new(seed).rng();
    let line = || {
        let [a, b, c, d, error] = [(); 5].map(|()| standard_normal(&mut rng));
        Some(format!("{a},{b},{c},{d},{}\n", name([a, b, c, d], error)?))
    };
    format!("a,b,c,d,y\n{}", std::iter::repeat_with(line).flatten().take(rows).collect::<String>())
}

fn ill(row: [f64; 4], error: f64) -> Option<&'static str> {
    Some(if signal(row) + NOISE * error > 0.0 { "ill" } else { "well" })
}

/// A third class takes over where d is high.
fn with_gout(row: [f64; 4], error: f64) -> Option<&'static str> {
    if row[3] > 0.8 { Some("gout") } else { ill(row, error) }
}

/// The log loss of a model on test.csv, and the coverage of its sets.
fn score(folder: &Folder, model: &str) -> (f64, f64) {
    let printed = folder.run(&format!("predict test.csv --model {model}.model --keep y")).stdout;
    let mut lines = printed.lines().map(|line| line.split(','));
    let header = lines.next().unwrap();
    let rows: Vec<HashMap<&str, &str>> = lines.map(|cells| header.clone().zip(cells).collect()).collect();
    let chance =
        |row: &HashMap<&str, &str>| row.get(&*format!("probability:{}", row["y"])).map(|it| it.parse().unwrap());
    let loss: f64 = rows.iter().map(|row| -chance(row).unwrap_or(0f64).max(1e-3).ln()).sum();
    let covered = rows.iter().filter(|row| row["set"].split('|').any(|class| class == row["y"])).count();
    (loss / rows.len() as f64, covered as f64 / rows.len() as f64)
}

#[test]
fn classes_keep_the_names_that_the_user_wrote() {
    let folder = Folder::new();
    for [no, yes] in [["0", "1"], ["No", "Yes"], ["false", "TRUE"]] {
        folder.write("site.csv", classes(30, 0, |[a, ..], _| Some(if a > 0.0 { yes } else { no })));
        let printed = folder
            .run(&format!("train site.csv --target y --task classification --share exact --out site.model {QUICK}"));
        assert_mentions(&printed.stdout, &["30 rows, 2 classes, log loss 0."]);
        let columns = format!("prediction,probability:{no},probability:{yes},set");
        assert_mentions(&folder.run("predict site.csv --model site.model").stdout, &[&columns]);
    }
    assert_mentions(&folder.run("inspect site.model").stdout, &[r#""TRUE" (1"#, "held-out Brier", "log loss"]);
}

#[test]
fn a_target_that_is_unfit_for_classes_is_refused_with_its_cause() {
    let folder = Folder::new();
    let refusal = |rows: usize, name: &dyn Fn(usize) -> String| {
        folder.write(
            "site.csv",
            format!("a,y\n{}", (0..rows).map(|row| format!("{row},{}\n", name(row))).collect::<String>()),
        );
        folder.refused("train site.csv --target y --out site.model")
    };
    assert_mentions(&refusal(40, &|row| format!("patient-{row}")), &["site.csv", "identifier"]);
    assert_mentions(&refusal(505, &|row| format!("code-{}", row % 101)), &["101 classes"]);
    assert_mentions(&refusal(40, &|row| ["a|b", "c"][row % 2].into()), &[r#""a|b" has a "|""#]);
}

#[test]
fn teachers_help_although_one_has_a_tenth_of_the_prevalence_and_one_a_single_class() {
    let folder = Folder::new();
    train(&folder, "member", classes(60, 0, ill));
    train(&folder, "east", classes(600, 1, ill).replace("ill", "ILL"));
    let is_kept = |row: [f64; 4], class| class == "well" || (1e4 * row[3]).rem_euclid(1.0) < 0.05;
    train(&folder, "west", classes(900, 2, |row, error| ill(row, error).filter(|&class| is_kept(row, class))));
    train(&folder, "spa", classes(200, 3, |row, error| ill(row, error).filter(|&class| class == "well")));
    folder.write("copy.model", folder.read("member.model"));
    folder.write("test.csv", classes(1000, 4, ill));
    let summary: Value =
        serde_json::from_str(&folder.run(&(learn_line("east west spa copy") + " --json --name new")).stdout).unwrap();
    let (loss, coverage) = score(&folder, "learned");
    assert!(loss < 0.7 * score(&folder, "member").0 && (0.86..0.98).contains(&coverage), "{loss}, {coverage}");

    let verdict = &summary["verdict"];
    assert!(
        verdict["finding"] == "helps" && (verdict["log_loss_learned"].as_f64().unwrap() - loss).abs() < 0.15,
        "{verdict}"
    );
    let best = &summary["teachers"][0];
    assert!(best["site"] == "east" && best["helped"] == true, "{summary}");
    assert_eq!(summary["absent"][0]["reason"], "it was trained on the member's own rows");
}

#[test]
fn a_member_learns_a_class_that_it_lacks_from_the_one_teacher_that_has_it() {
    let folder = Folder::new();
    let without_gout = |row, error| with_gout(row, error).filter(|&class| class != "gout");
    train(&folder, "member", classes(80, 0, without_gout));
    train(&folder, "east", classes(400, 1, with_gout));
    train(&folder, "west", classes(800, 2, without_gout));
    folder.write("public.csv", classes(1000, 3, with_gout));
    assert_mentions(&folder.run(&(learn_line("east west") + " --queries public.csv")).stdout, &["the log loss is"]);
    folder.write("test.csv", classes(200, 4, |row, _| (row[3] > 1.5).then_some("gout")));
    let (loss_of_gout, _) = score(&folder, "learned");
    folder.write("test.csv", classes(1000, 5, without_gout));
    assert!(loss_of_gout < 0.6 && score(&folder, "learned").0 < score(&folder, "member").0, "{loss_of_gout}");
}

#[test]
fn teachers_of_another_law_cost_little_and_those_of_numbers_are_refused() {
    let folder = Folder::new();
    let own = |[a, b, ..]: [f64; 4], error: f64| Some(if a - b + error > 0.0 { "ill" } else { "well" });
    train(&folder, "member", classes(150, 0, own));
    train(&folder, "other", classes(400, 1, |[.., c, d], _| Some(if c + d > 1.0 { "ill" } else { "well" })));
    train(&folder, "noise", classes(400, 2, |_, error| Some(if error > 0.0 { "ill" } else { "well" })));
    folder.write("test.csv", classes(2000, 3, own));
    assert_ne!(learn(&folder, "other noise")["verdict"]["finding"], "helps");
    assert!(score(&folder, "learned").0 < 1.02 * score(&folder, "member").0);

    train(&folder, "numbers", with_signal(40, 4));
    assert_mentions(
        &folder.refused(&(learn_line("numbers") + " --task classification")),
        &["--task is classification, and the other sites' task is regression"],
    );
}

#[test]
fn a_tiny_member_gets_its_verdict_and_a_teacher_that_may_be_its_own_is_named() {
    let folder = Folder::new();
    // Only two rows share a class, so each row of some fold has a class of its own.
    let line = |row: usize| format!("{},c{}\n", ["red", "blue"][row % 2], row % 11);
    let rows = format!("colour,y\n{}", (0..12).map(line).collect::<String>());
    train(&folder, "member", rows.clone());
    train(&folder, "copy", rows);
    let printed = folder.run(&learn_line("copy").replace("1500", "100"));
    assert_mentions(&printed.stdout, &["the log loss is"]);
    assert_mentions(&printed.stderr, &[r#""copy" has as many rows as the member"#]);
}

#[test]
fn a_class_of_one_person_is_called_rare_however_many_rows_it_has() {
    let folder = Folder::new();
    let line = |row: usize| format!("p{},{row},{}\n", row / 6, if row < 6 { "odd" } else { "usual" });
    folder.write("site.csv", format!("person,a,y\n{}", (0..72).map(line).collect::<String>()));
    let printed = folder.run(&format!("train site.csv --target y --group person --out site.model {QUICK}"));
    assert_mentions(&printed.stderr, &["fewer than 5 groups", r#""odd" (1)"#]);
}

#[test]
fn a_member_without_events_gets_no_verdict_and_the_teachers_task_and_prevalence() {
    let folder = Folder::new();
    let rare = |[a, ..]: [f64; 4], error: f64| Some(if 0.5 * a + error > 2.45 { "1" } else { "0" });
    train(&folder, "east", classes(1500, 1, rare));
    train(&folder, "west", classes(1500, 2, rare));
    folder.write("member.csv", classes(80, 0, |_, _| Some("0")));
    assert_eq!(learn(&folder, "east west")["verdict"], Value::Null);
    folder.write("test.csv", classes(500, 3, rare));
    let printed = folder.run("predict test.csv --model learned.model").stdout;
    let risks = printed.lines().skip(1).map(|line| line.split(',').nth(2).unwrap().parse::<f64>().unwrap());
    let risk = risks.sum::<f64>() / 500.0;
    assert!((0.006..0.025).contains(&risk), "the teachers' is 0.014, and the member's {risk}");
}
