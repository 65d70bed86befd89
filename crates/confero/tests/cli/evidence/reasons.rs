use std::{fs, path::Path};

use super::{QUERIES, Row, number, predicting, rows_of, with_queries};
use crate::support::{Folder, assert_mentions, released};

fn sum(row: &Row) -> f64 {
    row.keys().filter(|name| name.starts_with("reason:") || *name == "baseline").map(|name| number(row, name)).sum()
}

#[test]
fn reasons_add_up_for_every_task() {
    let folder = with_queries();
    let cases = [
        ("dose", "", "prediction"),
        ("died", "", "probability:died"),
        ("died", "--positive lived", "probability:lived"),
        ("grade", "", "probability:"),
        ("days", "--horizon 365 --horizon 90", "risk:90"),
    ];
    for (target, flags, column) in cases {
        folder.run(&format!("train own.csv --out own.model --share exact {}", predicting(target)));
        let rows = rows_of(&folder.run(&format!("predict queries.csv --model own.model --reasons {flags}")).stdout);
        for row in &rows {
            let column = if target == "grade" { format!("{column}{}", row["prediction"]) } else { column.to_owned() };
            assert!((sum(row) - number(row, &column)).abs() < 1e-9, "{row:?}");
        }
        assert_eq!((number(&rows[1], "reason:ward"), number(&rows[1], "reason:smoker")), (0.0, 0.0));
        if target != "grade" {
            assert_eq!(number(&rows[1], "reason:age") > 0.0, column.ends_with("lived"), "{target}");
            assert!(rows.iter().all(|row| row["baseline"] == rows[0]["baseline"]));
        }
    }
    assert_mentions(&folder.run("inspect own.model --usual-row").stdout, &["\"ward\": \"b\"", "\"smoker\": 0.0"]);
    let unreached = folder.run("predict queries.csv --model own.model --reasons --horizon 1e6").stdout;
    assert!(rows_of(&unreached).iter().all(|row| row["baseline"].is_empty() && row["reason:age"].is_empty()));
}

#[test]
fn a_row_has_its_reasons_whatever_the_others_and_the_threads() {
    let folder = Folder::new();
    let cells = |row: usize| (1..=14).map(move |column| (row as f64 * (f64::from(column) + 0.3).sqrt()).sin());
    let line =
        |row: usize| cells(row).chain([cells(row).take(3).product()]).map(|it| format!("{it:.3}")).collect::<Vec<_>>();
    let csv = |rows: std::ops::Range<usize>| {
        rows.fold("a,b,c,d,e,f,g,h,i,j,k,l,m,n,y\n".to_owned(), |csv, row| csv + &line(row).join(",") + "\n")
    };
    [("own.csv", 0..200), ("all.csv", 200..205), ("last.csv", 204..205)]
        .into_iter()
        .for_each(|(name, rows)| folder.write(name, csv(rows)));
    folder.run(&format!("train own.csv --target y --out own.model --share exact {}", super::QUICK));
    let last =
        |line: &str| rows_of(&folder.run(&format!("predict {line} --model own.model --reasons")).stdout).pop().unwrap();
    let row = last("all.csv --threads 2");
    assert_eq!(row, last("last.csv --threads 1"));
    assert!((sum(&row) - number(&row, "prediction")).abs() < 1e-9);
}

/// `make.py` there had shap explain what `confero predict` gives, for models whose files are kept.
#[test]
fn reasons_agree_with_shap() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/evidence/fixtures");
    let folder = Folder::new();
    for name in ["north", "west", "learned", "two-classes", "trees"] {
        let mut command = folder.command("predict --reasons");
        command.arg(fixtures.join("queries.csv")).arg("--model").arg(released(&format!("format-2/{name}.model")));
        let found = rows_of(&crate::support::Printed::expecting(0, command.output().unwrap()).stdout);
        let expected = rows_of(&fs::read_to_string(fixtures.join(format!("{name}.csv"))).unwrap());
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(&expected) {
            let tolerance = 1e-4 * number(expected, "baseline").abs().max(1.0);
            let agrees = |column: &String| (number(found, column) - number(expected, column)).abs() < tolerance;
            assert!(expected.keys().all(agrees), "{name}: {found:?} {expected:?}");
        }
    }
}

#[test]
fn under_a_mapping_reasons_bear_the_dictionary_s_names_and_a_bad_row_has_none() {
    let folder = with_queries();
    let fields = r#"{"fields": [{"name": "age", "type": "number", "constraints": {"minimum": 18, "maximum": 120}},
        {"name": "ward", "type": "string", "categories": ["a", "b", "c"]}, {"name": "dose", "type": "number"}]}"#;
    folder.write("dictionary.json", fields);
    folder.run(&format!("train own.csv --target dose --dictionary dictionary.json --out own.model {}", super::QUICK));
    let plain = rows_of(&folder.run("predict queries.csv --model own.model --reasons").stdout);
    folder.write("mapping.toml", "age = { from = \"years\" }\n");
    folder.write("renamed.csv", QUERIES.replace("age", "years").lines().take(3).collect::<Vec<_>>().join("\n"));
    let mapped = rows_of(&folder.run("predict renamed.csv --model own.model --mapping mapping.toml --reasons").stdout);
    assert_eq!(mapped, plain[..2]);
    assert!((sum(&mapped[0]) - number(&mapped[0], "prediction")).abs() < 1e-9);
    folder.write("bad.csv", "age,ward\n130,a\n");
    assert!(folder.run("predict bad.csv --model own.model --reasons").stdout.trim_end().ends_with(",,,"));
}

#[test]
fn reasons_need_one_model_and_names_of_their_own() {
    let folder = with_queries();
    for name in ["own", "other"] {
        folder.run(&format!("train own.csv --name {name} --out {name}.model --share exact {}", predicting("died")));
    }
    let refused = |flags: &str| folder.refused(&format!("predict queries.csv --reasons {flags}"));
    assert_mentions(&refused("--model own.model --model other.model"), &["one model of your own"]);
    assert_mentions(&refused("--hub https://127.0.0.1:1"), &["not for a hub"]);
    assert_mentions(&refused("--model own.model --keep Baseline"), &["two columns named"]);
    assert_mentions(&refused("--model own.model --positive cured"), &["no class \"cured\"", "lived"]);
}

#[test]
fn the_rust_api_gives_a_line_its_distance_from_the_mean() -> Result<(), confero::Error> {
    use confero::{Federation, Fusion, Model, Table, Training};

    let size: Vec<f64> = (0..101).map(f64::from).collect();
    let price: Vec<f64> = size.iter().map(|size| 2.0 * size + size.sin()).collect();
    let table = Table::default().with_numbers("size", size)?.with_numbers("price", price)?;
    let training = Training::new("flats", "price").feature("size").independent().width(32);
    let flats = Federation::new([Model::train(&table, &training)?])?;
    let reasons = flats.reasons(&Table::default().with_numbers("size", [80.0])?, &Fusion::default(), None)?;
    assert!((reasons.baseline[0] - 100.0).abs() < 2.0 && (reasons.shares[0].1[0] - 60.0).abs() < 2.0, "{reasons:?}");
    Ok(())
}
