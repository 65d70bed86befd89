//! What leaves a member.

use std::collections::HashSet;

use confero_statistics::Ranking;

use super::{csv, with_signal};
use crate::support::{Folder, assert_mentions};

fn dry_run(folder: &Folder, member: &str, flags: &str) -> String {
    folder.write("member.csv", member);
    folder.run(&format!("learn member.csv --target y --dry-run sent.csv {flags}"));
    String::from_utf8(folder.read("sent.csv")).unwrap()
}

/// The cells of columns a to d.
fn points(csv: &str) -> Vec<Vec<f64>> {
    csv.lines().skip(1).map(|line| line.split(',').take(4).map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn no_cell_and_nothing_of_the_target_is_sent() {
    let folder = Folder::new();
    let member = with_signal(50, 0);
    let sent = dry_run(&folder, &member, "--budget 500");
    assert!(sent.starts_with("a,b,c,d\n") && (450..=501).contains(&sent.lines().count()));
    let cells = |csv: &str| points(csv).concat().into_iter().map(f64::to_bits).collect::<HashSet<_>>();
    assert!(cells(&sent).is_disjoint(&cells(&member)));
    assert_eq!(dry_run(&folder, &csv(50, 0, |_, error| error), "--budget 500"), sent);
}

#[test]
fn values_levels_and_gaps_that_few_rows_have_are_not_sent() {
    let rows = (0..60).map(|row| match row {
        0..2 => format!(",77,seldom,{row}\n"),
        2..4 => format!(",77,x,{row}\n"),
        _ => format!("{},{},{},{row}\n", f64::from(row).sin(), row % 2, ["x", "z"][row as usize % 2]),
    });
    let sent = dry_run(&Folder::new(), &format!("a,flag,level,y\n{}", rows.collect::<String>()), "");
    let column =
        |index: usize| sent.lines().skip(1).map(|line| line.split(',').nth(index).unwrap()).collect::<HashSet<_>>();
    assert!(!column(0).contains(""));
    assert_eq!(column(1), HashSet::from(["0.0", "1.0"]));
    assert_eq!(column(2), HashSet::from(["x", "z"]));
}

#[test]
fn a_flag_is_asked_about_whether_or_not_a_few_rows_have_it() {
    let folder = Folder::new();
    for flagged in [0, 3] {
        let rows = (0..60).map(|row| format!("{},{},{row}\n", f64::from(row).sin(), u8::from(row < flagged)));
        let sent = dry_run(&folder, &format!("a,flag,y\n{}", rows.collect::<String>()), "");
        let raised: Vec<f64> = points(&sent).iter().map(|row| row[1]).filter(|&flag| flag != 0.0).collect();
        assert!((110..190).contains(&raised.len()), "{} with {flagged} rows", raised.len());
        assert!(raised.iter().all(|&flag| flag != 1.0 && (0.75..1.25).contains(&flag)));
    }
}

#[test]
fn the_nearest_query_hardly_tells_a_row_of_the_member_from_a_new_one() {
    const SEEDS: u64 = 20;
    let folder = Folder::new();
    let auc = |seed: u64| {
        let member = with_signal(30, seed);
        let sent = points(&dry_run(&folder, &member, "--budget 2000"));
        let distance = |row: &[f64], query: &[f64]| row.iter().zip(query).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        let nearness = |row: &Vec<f64>| -sent.iter().map(|query| distance(row, query)).fold(f64::INFINITY, f64::min);
        let of_all = |csv: &str| points(csv).iter().map(nearness).collect::<Vec<_>>();
        Ranking::of(of_all(&with_signal(60, 100 + seed))).auc(&of_all(&member))
    };
    let mean = (0..SEEDS).map(auc).sum::<f64>() / SEEDS as f64;
    assert!((0.45..=0.55).contains(&mean), "{mean}");
}

#[test]
fn a_public_table_is_sent_without_its_target_and_the_members_own_is_refused() {
    let folder = Folder::new();
    let public = with_signal(80, 1);
    folder.write("public.csv", &public);
    let sent = dry_run(&folder, &with_signal(60, 0), "--queries public.csv");
    assert!(sent.starts_with("a,b,c,d\n"));
    assert!(points(&sent).len() == 80 && points(&sent).iter().all(|row| points(&public).contains(row)));
    let without_a =
        with_signal(60, 0).lines().map(|line| line.split_once(',').unwrap().1.to_owned() + "\n").collect::<String>();
    folder.write("copy.csv", without_a);
    let refusal = folder.refused("learn member.csv --target y --dry-run sent.csv --queries copy.csv");
    assert_mentions(&refusal, &["60 rows of the public table are rows of the member's own"]);
}

#[test]
fn the_size_of_an_outlier_does_not_show() {
    let folder = Folder::new();
    let largest = |outlier: f64| {
        let sent = dry_run(&folder, &format!("{}{outlier},0.5,0.5,0.5,1\n", with_signal(200, 0)), "");
        points(&sent).iter().map(|row| row[0]).fold(0.0, f64::max)
    };
    assert!(largest(1e6) < 40.0 && largest(1e200) < 40.0);
}

#[test]
fn with_groups_a_cell_is_sent_only_if_enough_persons_share_it() {
    let visit = |row: u32| {
        let person = row / 6;
        let ward = if person < 2 { "seldom" } else { ["x", "z"][person as usize % 2] };
        format!("p{person},{},{ward},{row}\n", f64::from(person).sin())
    };
    let member = format!("person,height,ward,y\n{}", (0..240).map(visit).collect::<String>());
    let height = f64::from(7).sin().to_string();
    let folder = Folder::new();
    let sent = dry_run(&folder, &member, "--group person");
    assert!(sent.starts_with("height,ward\n") && !sent.contains("seldom") && !sent.contains(&height));
}

#[test]
fn own_rows_among_public_ones_are_not_sent_even_if_they_are_rounded() {
    let folder = Folder::new();
    let member = with_signal(60, 0);
    let own: Vec<&str> = member.lines().skip(1).collect();
    let rounded = |line: &&str| {
        line.split(',').map(|cell| format!("{:.2}", cell.parse::<f64>().unwrap())).collect::<Vec<_>>().join(",")
    };
    let disguised: Vec<String> = own[15..30].iter().map(rounded).collect();
    folder.write("public.csv", format!("{}{}\n{}\n", with_signal(300, 1), own[..15].join("\n"), disguised.join("\n")));
    let sent = points(&dry_run(&folder, &member, "--queries public.csv"));
    let is_near = |row: &[f64], query: &[f64]| row.iter().zip(query).all(|(a, b)| (a - b).abs() < 0.01);
    assert!(points(&member).iter().all(|row| sent.iter().all(|query| !is_near(row, query))));
    assert!((260..300).contains(&sent.len()), "{}", sent.len());
}

#[test]
fn a_dry_run_without_teachers_has_the_real_rows_and_is_logged() {
    let folder = Folder::new();
    folder.write("other.csv", with_signal(60, 1));
    folder.run("train other.csv --target y --ignore d --out other.model --width 8 --epochs 2");
    let member = with_signal(60, 0);
    let (all, shared) = (dry_run(&folder, &member, ""), dry_run(&folder, &member, "--model other.model"));
    assert!(all.lines().map(|line| line.rsplit_once(',').unwrap().0).eq(shared.lines()));
    let log = String::from_utf8(folder.read("confero-sent.jsonl")).unwrap();
    assert_mentions(&log, &[r#""to":"the file sent.csv""#, r#""columns":["a","b","c"]"#]);
}

#[test]
fn visits_without_a_group_send_no_record_number_and_no_cell_of_one_person() {
    let height = |person: u32| format!("{:.3}", 170.0 + 10.0 * f64::from(person).sin());
    let born = |person: u32| format!("19{}-{:02}-{:02}", 40 + person * 7 % 50, 1 + person % 12, 1 + person * 5 % 28);
    for (persons, has_number) in [(12, false), (40, false), (40, true)] {
        let visit = |row: u32| {
            let (person, pulse) = (row / 6, f64::from(row * row).sin());
            let number = if has_number { format!("MRN{}", 70_001 + 37 * person) } else { "none".into() };
            format!(
                "{number},{},{},Z{person}X,{pulse},{}\n",
                born(person),
                height(person),
                pulse + f64::from(person).cos()
            )
        };
        let visits: String = (0..6 * persons).map(visit).collect();
        let sent = dry_run(&Folder::new(), &format!("record,born,height,postcode,pulse,y\n{visits}"), "--budget 500");
        let cells: HashSet<&str> = sent.lines().flat_map(|line| line.split(',')).collect();
        let is_sent = |person: &u32| cells.contains(&*born(*person)) && cells.contains(&*height(*person));
        assert!(!sent.contains("MRN") && !sent.contains('X') && !(0..persons).any(|it| is_sent(&it)), "{persons}");
    }
}
