//! `confero validate` through a hub.

use serde_json::Value;

use super::relay::{Relay, find};
use crate::support::{Printed, assert_mentions, site_csv};

const ROWS: usize = 60;

/// With a truth that can be searched for, and two columns that no site uses.
fn rows() -> (String, Vec<f64>) {
    let truths: Vec<f64> = (0..ROWS).map(|row| 0.123_456_7 + row as f64 / 7.0).collect();
    let line = |(line, (row, truth)): (&str, (usize, &f64))| format!("{line},{truth},Erika{row},ward{}\n", row % 2);
    let body: String = site_csv(ROWS, 0.3).lines().skip(1).zip(truths.iter().enumerate()).map(line).collect();
    (format!("a,b,colour,y,outcome,patient,unit\n{body}"), truths)
}

#[test]
fn it_first_says_what_it_sends_counts_every_row_and_sends_no_truth() {
    let (rig, relay) = Relay::before_hub("http");
    let _site = rig.trained_site("north", 0.0, "--share exact");
    rig.operate("schema --add patient:level --add outcome:number");
    let (csv, truths) = rows();
    rig.folder.write("rows.csv", csv);
    let flags = "rows.csv --truth outcome --by unit --group patient --budget 3000";
    let through_hub =
        |more: &str| Printed::expecting(0, rig.output(&format!("validate {flags} --hub {} {more}", rig.url)));
    let queries =
        || relay.requests().into_iter().filter(|(head, _)| head.starts_with("POST") && head.contains("query"));

    let notice = through_hub("--dry-run").stdout;
    assert_mentions(&notice, &[r#"every site will see these 60 rows, in the columns ["a", "b", "colour"]"#]);
    assert_eq!(queries().count(), 0);

    let printed = through_hub("--json");
    assert!(printed.stderr.starts_with(&notice), "{}", printed.stderr);
    assert!(queries().count() > 4);
    for (_, body) in relay.requests() {
        assert!(["outcome", "patient", "Erika", "ward"].iter().all(|secret| find(&body, secret).is_none()));
        assert!(truths.iter().all(|truth| find(&body, truth.to_le_bytes()).is_none()));
    }

    let found: Value = serde_json::from_str(&printed.stdout).unwrap();
    let audit = rig.audit("north");
    let announced: u64 = notice.split(' ').rev().nth(2).unwrap().parse().unwrap();
    assert_eq!(found["rows_asked"], audit["clients"][0]["rows_answered"]);
    assert!(found["rows_asked"].as_u64().unwrap() <= announced && announced <= 3060, "{notice}");

    let local = rig.folder.run(&format!("validate {flags} --model north.model --json")).stdout;
    let local: Value = serde_json::from_str(&local).unwrap();
    assert_eq!(found["overall"], local["overall"]);
}

#[test]
fn a_budget_that_runs_out_costs_only_the_later_figures() {
    let (rig, _relay) = Relay::before_hub("http");
    rig.train("north", 0.0, "");
    rig.join("north");
    rig.folder.write("north/policy.toml", "version = 1\n[budget]\ntotal = 250\n");
    let _site = rig.serve_model("north");
    rig.folder.write("rows.csv", rows().0);
    let line = format!("validate rows.csv --truth y --hub {} --retry-for 0", rig.url);
    let printed = Printed::expecting(0, rig.output(&line));
    assert_mentions(&printed.stderr, &["some figures of columns or levels are left out"]);
    assert!(printed.stdout.contains("Does it beat") && !printed.stdout.contains("Which columns"));
    assert_mentions(&Printed::expecting(1, rig.output(&line)).stderr, &["budget"]);
}

#[test]
fn times_to_an_event_are_judged_as_with_the_file_and_cost_what_was_announced() {
    let (rig, _relay) = Relay::before_hub("http");
    for (name, first) in [("north", 0), ("rows", 200)] {
        let line = |row: u32| {
            let wear = f64::from(row).sin();
            format!(
                "{wear:.2},{:.0},{}\n",
                f64::from(20 + row * 37 % 200) * (-wear).exp(),
                u8::from(!row.is_multiple_of(3))
            )
        };
        rig.folder.write(
            &format!("{name}.csv"),
            "wear,days,seen\n".to_owned() + &String::from_iter((first..first + 200).map(line)),
        );
    }
    rig.folder.run(
        "train north.csv --target days --event seen --recipe equation --share exact --independent --out north.model",
    );
    rig.join("north");
    let _site = rig.serve_model("north");
    let line = "validate rows.csv --truth days --horizon 110 --budget 0 --json";
    assert_mentions(
        &Printed::expecting(2, rig.output(&format!("{line} --hub {}", rig.url))).stderr,
        &["column of events"],
    );
    let remote = Printed::expecting(0, rig.output(&format!("{line} --event seen --hub {}", rig.url)));
    let local = rig.folder.run(&format!("{line} --model north.model"));
    let [there, here] = [&remote, &local].map(|it| serde_json::from_str::<Value>(&it.stdout).unwrap());
    assert!(there["overall"] == here["overall"] && there["events"][0]["label"] == "110", "{there:#}");
    assert_mentions(
        &remote.stderr,
        &[&format!("They cost {} rows", rig.audit("north")["clients"][0]["rows_answered"])],
    );
}
