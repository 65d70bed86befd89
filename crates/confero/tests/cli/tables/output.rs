//! What `predict` writes.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use super::*;
use crate::support::{Printed, assert_mentions};

#[test]
fn each_row_is_predicted_by_the_site_that_knows_it() {
    let folder = two_sites();
    let Printed { stdout, stderr } = folder.run(&format!("predict q.csv {BOTH} --explain --keep y"));
    let explained = "weight:east,mean:east,uncertainty:east,weight:west,mean:west,uncertainty:west";
    assert_eq!(stdout.lines().next().unwrap(), format!("y,prediction,lower,upper,familiar,answered,{explained}"));
    assert_eq!((cells(&stdout, "answered"), stderr.as_str()), (vec!["2"; 20], ""));
    let [y, prediction, lower, upper, west] =
        ["y", "prediction", "lower", "upper", "weight:west"].map(|name| numbers(&stdout, name));
    for row in 0..20 {
        assert!((prediction[row] - y[row]).abs() < 1.0 && lower[row] < prediction[row] && prediction[row] < upper[row]);
        assert_eq!(west[row] > 0.5, row < 10);
    }
    assert!(cells(&stdout, "familiar").iter().filter(|&&cell| cell == "true").count() >= 18);
    folder.write("none.csv", "a,b,colour\n");
    assert_eq!(folder.run(&format!("predict none.csv {BOTH}")).stdout, "prediction,lower,upper,familiar,answered\n");
}

#[test]
fn a_row_gets_the_same_bits_alone_in_any_chunk_and_on_any_threads() {
    let folder = two_sites();
    let (header, rows) = ("a,b,colour\n", ["2.5,0.1,red\n", "T,,unseen\n", "-2.125,0.3,Blue\n"]);
    let predict = |text: &str, threads: u32| {
        folder.write("rows.csv", format!("{header}{text}"));
        let printed = folder.run(&format!("predict rows.csv {BOTH} --threads {threads}")).stdout;
        printed.split_once('\n').unwrap().1.to_owned()
    };
    let alone: String = rows.map(|row| predict(row, 1)).concat();
    assert!(predict(&rows.concat().repeat(6_000), 3) == alone.repeat(6_000));
}

#[test]
fn kept_text_and_site_names_stay_text() {
    let folder = two_sites();
    folder.run(&format!("train west.csv --target y --out odd.model --name =1+1,\"<b> {QUICK}"));
    folder.write("ids.csv", "=id,a,b,colour\n007,1,1,red\n=1+1,1,1,red\n-5,1,1,red\n@x,1,1,red\n");
    let csv = folder.run("predict ids.csv --model odd.model --keep =ID --explain").stdout;
    assert_eq!(cells(&csv, "'=ID"), ["007", "'=1+1", "-5", "'@x"]);
    assert_mentions(&csv, &[",\"weight:=1+1,\"\"<b>\","]);
    let lines = folder.run("predict ids.csv --model odd.model --keep =id --format jsonl").stdout;
    assert_mentions(&lines, &["{\"=id\":\"007\",", "{\"=id\":\"=1+1\","]);
}

#[test]
fn truth_measures_the_fusion_and_each_site() {
    let folder = two_sites();
    let printed = folder.run(&format!("predict q.csv {BOTH} --truth y --keep y"));
    assert_eq!(printed.stdout, folder.run(&format!("predict q.csv {BOTH} --keep y")).stdout);
    assert_eq!(folder.run(&format!("predict q.csv {BOTH} --truth y --out p.csv")).stdout, printed.stderr);
    let west = folder.run("predict q.csv --model west.model --keep y").stdout;
    for (label, csv, weight) in [("fused", &printed.stdout, 1.0), ("site \"west\"", &west, 0.5)] {
        let line = printed.stderr.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap();
        let figures: Vec<f64> = line.split_whitespace().map(|figure| figure.parse().unwrap()).collect();
        let [y, prediction, lower, upper] = ["y", "prediction", "lower", "upper"].map(|name| numbers(csv, name));
        let mean = |of: &dyn Fn(usize) -> f64| (0..20).map(of).sum::<f64>() / 20.0;
        let expected = [
            20.0,
            mean(&|row| (prediction[row] - y[row]).abs()),
            mean(&|row| (prediction[row] - y[row]).powi(2)).sqrt(),
            mean(&|row| (lower[row]..=upper[row]).contains(&y[row]).into()),
            mean(&|row| upper[row] - lower[row]),
            weight,
        ];
        assert!((0..6).all(|at| (figures[at] - expected[at]).abs() <= 0.01 * expected[at]), "{figures:?} {expected:?}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = two_sites();
    folder.write("many.csv", site_csv(5_000, 3.0));
    let mut command = folder.command(&format!("predict many.csv {BOTH}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    assert_eq!(Printed::expecting(0, child.wait_with_output().unwrap()).stderr, "");
}

#[test]
#[cfg(target_os = "linux")]
fn out_never_erases_a_log_or_replaces_a_dangling_link() {
    let folder = two_sites();
    folder.write("log", "earlier\n");
    let log = std::fs::File::options().append(true).open(folder.path("log")).unwrap();
    assert!(folder.command(&format!("predict q.csv {BOTH} --out /dev/stdout")).stdout(log).status().unwrap().success());
    assert!(folder.read("log").starts_with(b"earlier\nprediction,"));

    std::os::unix::fs::symlink("absent.csv", folder.path("link.csv")).unwrap();
    assert!(folder.refused(&format!("predict q.csv {BOTH} --out link.csv")).contains("a link to a file that does not"));
    assert!(folder.path("link.csv").is_symlink());
}
