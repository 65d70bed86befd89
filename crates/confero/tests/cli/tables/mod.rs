//! `train` and `predict`.

mod bad_input;
mod declared;
mod forms;
mod output;
mod warnings;

use crate::support::{Folder, site_csv};

/// Enough for a model that knows its rows, and quick.
const QUICK: &str = "--recipe thesis --width 16 --depth 2 --epochs 30 --learning-rate 0.01";
const BOTH: &str = "--model west.model --model east.model";

/// Trains `SITE.model` on `csv`, and returns the warnings. It answers alike alone and among others.
fn train(folder: &Folder, site: &str, csv: &str) -> String {
    folder.write(&format!("{site}.csv"), csv);
    folder.run(&format!("train {site}.csv --target y --out {site}.model {QUICK} --share exact")).stderr
}

/// Holds west.model and east.model, and q.csv with ten rows of each site.
fn two_sites() -> Folder {
    let folder = Folder::new();
    assert_eq!(train(&folder, "west", &site_csv(300, -3.0)) + &train(&folder, "east", &site_csv(300, 3.0)), "");
    folder.write("q.csv", site_csv(10, -3.0) + site_csv(10, 3.0).split_once('\n').unwrap().1);
    folder
}

/// A column of a CSV text that has no quotes.
fn cells<'a>(csv: &'a str, name: &str) -> Vec<&'a str> {
    let position = csv.lines().next().unwrap().split(',').position(|other| other == name).unwrap();
    csv.lines().skip(1).map(|line| line.split(',').nth(position).unwrap()).collect()
}

fn numbers(csv: &str, name: &str) -> Vec<f64> {
    cells(csv, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

/// Rewrites each line of a CSV text that has no quotes. The header is row 0.
fn edited(csv: &str, edit: impl Fn(usize, &mut Vec<String>)) -> String {
    let line = |(row, line): (usize, &str)| {
        let mut cells = line.split(',').map(str::to_owned).collect();
        edit(row, &mut cells);
        cells.join(",") + "\n"
    };
    csv.lines().enumerate().map(line).collect()
}

/// Puts a column in front, whose `cell` may look at the row's other cells.
fn with_column(csv: &str, name: &str, cell: impl Fn(usize, &[String]) -> String) -> String {
    edited(csv, |row, cells| cells.insert(0, if row == 0 { name.to_owned() } else { cell(row, cells) }))
}
