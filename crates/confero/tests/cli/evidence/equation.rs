//! Predictions are worked out from the text that `inspect` prints, as its sentences say.

use super::{QUERIES, Row, number, patients, predicting, rows_of, with_queries};
use crate::support::assert_mentions;

/// The cells of the tables whose titles start so, each with its title.
fn tables<'a>(text: &'a str, title: &str) -> Vec<(&'a str, Vec<Vec<&'a str>>)> {
    let cells = |line: &'a str| line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
    let table = |block: &'a str| (block.lines().next().unwrap(), block.lines().skip(2).map(cells).collect());
    text.split("\n\n").filter(|block| block.starts_with(title)).map(table).collect()
}

fn value(term: &str, row: &Row) -> f64 {
    let parts: Vec<&str> = term.split('"').collect();
    let Some(cell) = parts.get(1).map(|column| row[*column].to_lowercase()) else { return 1.0 };
    match parts[2].trim() {
        "is empty" => f64::from(cell.is_empty()),
        _ if cell.is_empty() => 0.0,
        "is" => f64::from(cell == parts[3]),
        "is any other level" => f64::from(!["a", "b", "c"].contains(&&cell[..])),
        "" => cell.parse().unwrap(),
        offset => cell.parse::<f64>().unwrap() + offset.replace(' ', "").parse::<f64>().unwrap(),
    }
}

/// The output's columns, with their values for one row.
fn worked_out(text: &str, row: &Row) -> Vec<(String, f64)> {
    let scores = tables(text, "The score");
    let score = |terms: &[Vec<&str>]| {
        terms.iter().map(|term| value(term[0], row) * term[1].parse::<f64>().unwrap()).sum::<f64>()
    };
    if let [(_, baseline)] = &tables(text, "The baseline")[..] {
        let risk = |hazard: &str| 1.0 - (-hazard.parse::<f64>().unwrap() * score(&scores[0].1).exp()).exp();
        return baseline.iter().map(|point| (format!("risk:{}", point[0]), risk(point[1]))).collect();
    }
    let total = 1.0 + scores.iter().map(|(_, terms)| score(terms).exp()).sum::<f64>();
    let output = |(title, terms): &(&str, Vec<Vec<&str>>)| match title.split('"').nth(1) {
        Some(class) => (format!("probability:{class}"), score(terms).exp() / total),
        None => ("prediction".to_owned(), score(terms)),
    };
    scores.iter().map(output).collect()
}

fn check_printed(target: &str, ratio: &str) {
    let (folder, flags) = (with_queries(), predicting(target));
    folder.write("teacher.csv", patients(300, 1));
    folder.run(&format!("train teacher.csv --out teacher.model {flags}"));
    assert!(!folder.run("inspect teacher.model").stdout.contains("The equation"));
    for making in ["train own.csv", "learn own.csv --model teacher.model --budget 300"] {
        folder.run(&format!("{making} --out own.model --recipe equation {flags}"));
        let text = folder.run("inspect own.model").stdout;
        assert_mentions(&text, &["\"ward\" is \"a\" (against \"b\")", "no confidence intervals", ratio]);
        let expected: Vec<_> = rows_of(QUERIES).iter().map(|row| worked_out(&text, row)).collect();
        let horizons = expected[0].iter().filter_map(|(name, _)| name.strip_prefix("risk:"));
        let horizons: String = horizons.map(|time| format!(" --horizon {time}")).collect();
        let predicted = rows_of(&folder.run(&format!("predict queries.csv --model own.model{horizons}")).stdout);
        for (expected, row) in expected.iter().zip(&predicted) {
            let agrees = |(column, value): &(String, f64)| (number(row, column) - value).abs() < 5e-6;
            assert!(!expected.is_empty() && expected.iter().all(agrees), "{making}: {expected:?} {row:?}\n{text}");
        }
    }
}

#[test]
fn a_printed_linear_regression_gives_the_predictions() {
    check_printed("dose", "The prediction of dose is the score");
}

#[test]
fn a_printed_logistic_regression_gives_the_probabilities() {
    check_printed("died", "Odds ratio");
    check_printed("grade", "Odds ratio");
}

#[test]
fn a_printed_proportional_hazards_regression_gives_the_risks() {
    check_printed("days", "Hazard ratio");
}

#[test]
fn a_card_has_the_equation_without_what_few_persons_have() {
    let folder = with_queries();
    let with_rare = |seed| patients(200, seed).replacen(",a,", ",isolation,", 4);
    folder.write("own.csv", with_rare(0));
    folder.write("later.csv", with_rare(2));
    folder.run(&format!("train own.csv --out own.model --recipe equation {}", predicting("died")));
    assert_mentions(&folder.run("inspect own.model").stdout, &["isolation"]);
    folder.run("validate later.csv --model own.model --truth died --report card.html");
    let card = String::from_utf8(folder.read("card.html")).unwrap();
    assert_mentions(&card, &["Odds ratio", "ward&#34; is &#34;a", "weights are rounded"]);
    assert!(!card.contains("isolation"));
}
