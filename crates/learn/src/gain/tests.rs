use confero_net::Key;
use confero_smooth::standard_normal;

use super::*;

/// From both models' errors under one seed.
fn pairs(errors: impl IntoIterator<Item = [f64; 2]>) -> Vec<Pair> {
    let pair = |(row, [ours, base]): (usize, [f64; 2])| Pair { row, seed: 0, ours: ours * ours, base: base * base };
    errors.into_iter().enumerate().map(pair).collect()
}

fn in_rmse(pairs: Vec<Pair>) -> Gain {
    Gain::of(pairs, Measure::RMSE)
}

fn finding(errors: &[[f64; 2]], repeats: usize) -> Finding {
    in_rmse(pairs(errors.repeat(repeats))).finding
}

#[test]
fn the_interval_agrees_with_numpy_and_scipy() {
    let numbers = |line: &str| line.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<f64>>();
    let mut lines = include_str!("../../fixtures/gain.txt").lines().map(numbers);
    let expected = lines.next().unwrap();
    let pair = |line: Vec<f64>| Pair { row: line[0] as usize, seed: line[1] as usize, ours: line[2], base: line[3] };
    let gain = in_rmse(lines.map(pair).collect());
    for (found, expected) in [gain.estimate, gain.lower, gain.upper].into_iter().zip(expected) {
        assert!((found - expected).abs() < 1e-6, "{gain:?} is not {expected}");
    }
}

#[test]
fn a_change_must_be_beyond_chance_and_worth_having() {
    assert_eq!(finding(&[[0.0, 1.0], [1.2, 1.0]], 3), Finding::NoClearGain);
    assert_eq!(finding(&[[0.0, 1.0], [1.2, 1.0]], 100), Finding::Helps);
    assert_eq!(finding(&[[1.0, 0.0], [1.0, 1.2]], 100), Finding::Harms);
    assert_eq!(finding(&[[0.995, 1.0]], 100), Finding::NoClearGain);
    assert_eq!(finding(&[[0.0, 0.0]], 100), Finding::NoClearGain);
    assert_eq!(finding(&[[1.0, 0.0]], 100), Finding::Harms);
    assert_eq!(finding(&[[0.5, 1.0]], 1), Finding::NoClearGain);
}

#[test]
fn one_outlying_row_neither_makes_nor_hides_a_finding_in_silence() {
    let with_outlying_row = |usual, outliers| in_rmse(pairs([usual; 200].into_iter().chain([outliers])));
    let hidden = with_outlying_row([0.5, 1.0], [1e12, 1.0]);
    assert_eq!(hidden.finding, Finding::NoClearGain);
    assert_eq!(hidden.deciding_row, Some(DecidingRow { row: 200, estimate_without: 0.5 }));
    let made = with_outlying_row([1.0, 1.0], [1.0, 50.0]);
    assert!(made.estimate > 0.7 && !made.is_clear(), "{made:?}");
}

#[test]
fn testing_the_same_rows_again_does_not_narrow_the_interval() {
    let once = pairs([[0.0, 1.0], [1.2, 1.0], [0.3, 0.2]].repeat(5));
    let again = once.iter().map(|&pair| Pair { seed: 1, ..pair });
    let twice = in_rmse(once.iter().copied().chain(again).collect());
    assert!((in_rmse(once).lower - twice.lower).abs() < 1e-12);
}

#[test]
fn nineteen_intervals_in_twenty_hold_the_true_gain() {
    let mut random = Key::new(0).rng();
    let mut errors = || {
        let noise = standard_normal(&mut random);
        [noise + 0.5 * standard_normal(&mut random), noise + standard_normal(&mut random)]
    };
    let truth = 1.0 - f64::sqrt(1.25 / 2.0);
    for rows in [12, 100] {
        let mut held = 0;
        for _ in 0..1000 {
            let gain = in_rmse(pairs(std::iter::repeat_with(&mut errors).take(rows)));
            held += usize::from((gain.lower..=gain.upper).contains(&truth));
        }
        assert!((915..=975).contains(&held), "{held} of 1000, with {rows} rows");
    }
}

#[test]
fn a_gain_in_mean_loss_is_the_share_by_which_the_mean_falls() {
    let gain = Gain::of(pairs([[1.0, 2.0], [3.0, 4.0]]), Measure::LOG_LOSS);
    assert!((gain.estimate - 0.5).abs() < 1e-12, "{gain:?}");
}

#[test]
fn a_persons_repeated_rows_count_once_and_one_person_decides_nothing() {
    let once = pairs([[0.0, 1.0], [1.2, 1.0], [0.3, 0.2]].repeat(5));
    assert!((in_rmse(once.repeat(20)).lower - in_rmse(once).lower).abs() < 1e-12);

    let mut visits = pairs([[1.0, 1.0]; 200].into_iter().chain([[1.0, 3.0]; 20]));
    assert!(in_rmse(visits.clone()).is_clear());
    visits[200..].iter_mut().for_each(|visit| visit.row = 200);
    assert!(!in_rmse(visits).is_clear());
}
