//! What leaves a member.

use std::collections::HashSet;

use confero_statistics::membership_auc;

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
fn a_level_of_three_rows_is_sent_unless_many_rows_have_such_levels() {
    let folder = Folder::new();
    let is_sent = |borderline_rows: u32| {
        let level = |row: u32| if row < borderline_rows { format!("few{}", row / 3) } else { "usual".to_owned() };
        let rows = (0..60).map(|row| format!("{},{},{row}\n", f64::from(row).sin(), level(row)));
        dry_run(&folder, &format!("a,level,y\n{}", rows.collect::<String>()), "--budget 500").contains("few0")
    };
    assert!(is_sent(3));
    assert!(!is_sent(12));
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
        membership_auc(&of_all(&member), &of_all(&with_signal(60, 100 + seed)))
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
    assert_mentions(&dry_run(&folder, &member, "--ignore person"), &["seldom", &height]);
    let sent = dry_run(&folder, &member, "--group person");
    assert!(sent.starts_with("height,ward\n") && !sent.contains("seldom") && !sent.contains(&height));
}
