//! What is hidden where only a few persons are behind a figure.

use crate::{cases::Cases, decisions::Decisions, statistics::Events};

/// 200 rows, the first 50 with the event, of which the first `missed` have a low risk. So have rows from 100 on.
fn sensitivity(missed: usize, rows_per_person: u32) -> String {
    let cases = Cases::of_groups((0..200).map(|row| if row < 20 { row / rows_per_person } else { row }).collect());
    let risks: Vec<f64> = (0..200).map(|row| if (missed..100).contains(&row) { 0.6 } else { 0.1 }).collect();
    let events = Events::known((0..200).map(|row| row < 50));
    let decisions = Decisions { cases: &cases, sample: &cases.sample(0..200), events: &events, risks: &risks };
    decisions.at(0.5).sensitivity.text(crate::numbers::percent)
}

#[test]
fn a_cell_of_under_five_persons_gives_one_bound_whatever_its_size() {
    assert_eq!([0, 1, 4].map(|missed| sensitivity(missed, 1)), ["over 80%"; 3]);
    assert!(sensitivity(5, 1).starts_with("90% ("));
    assert!(sensitivity(10, 10).starts_with("over "));
}

#[test]
fn a_count_is_round_and_a_small_one_is_not_told() {
    let cases = Cases::of_groups((0..100).collect());
    let counts = [0, 4, 5, 33, 37, 96].map(|count| cases.shown_count(|row| row < count));
    assert_eq!(counts, [None, None, Some(5), Some(35), Some(35), None]);
}
