use confero_net::Key;
use confero_smooth::standard_normal;

use super::*;

const TRIALS: usize = 400;

/// How many of the intervals hold `truth`. Each trial has 60 persons with 1 to 5 rows, whose errors are standard
/// normal and mostly the person's own. `knows_persons` says whether the sample is told so.
fn held(truth: f64, knows_persons: bool, estimate: impl Fn(&Sample, &[f64]) -> Estimate) -> usize {
    let mut random = Key::new(0).rng();
    let persons: Vec<u32> = (0..60).flat_map(|person| vec![person; 1 + person as usize % 5]).collect();
    let apart: Vec<u32> = (0..persons.len() as u32).collect();
    let sample = Sample::new((0..persons.len()).collect(), if knows_persons { &persons } else { &apart });
    let trial = |_: &usize| {
        let own: Vec<f64> = (0..60).map(|_| standard_normal(&mut random)).collect();
        let error = |&person: &u32| 0.96 * own[person as usize] + 0.28 * standard_normal(&mut random);
        let found = estimate(&sample, &persons.iter().map(error).collect::<Vec<_>>());
        (found.lower..=found.upper).contains(&truth)
    };
    (0..TRIALS).filter(trial).count()
}

fn each(values: &[f64], function: impl Fn(f64) -> f64) -> Vec<f64> {
    values.iter().map(|&value| function(value)).collect()
}

#[test]
fn nineteen_intervals_in_twenty_hold_the_truth_but_only_if_the_groups_are_known() {
    type Case = (f64, fn(&Sample, &[f64]) -> Estimate);
    let cases: [Case; 3] = [
        (0.0, |sample, errors| sample.mean(errors)),
        (1.0, |sample, errors| sample.positive_mean(&each(errors, |error| error * error))),
        (0.9, |sample, errors| sample.share(&each(errors, |error| f64::from(error.abs() < 1.645)))),
    ];
    for (truth, estimate) in cases {
        let [with, without] = [true, false].map(|knows_persons| held(truth, knows_persons, estimate));
        assert!((364..=392).contains(&with) && without < 330, "{with} and {without} of {TRIALS} hold {truth}");
    }
}

#[test]
fn intervals_of_the_auc_and_the_slopes_hold_the_truth() {
    let groups: Vec<u32> = (0..150).collect();
    let sample = Sample::new((0..groups.len()).collect(), &groups);
    let classes: Vec<usize> = (0..groups.len()).map(|row| row % 2).collect();
    let observed = sample.values(|row| classes[row] as f64);
    let mut random = Key::new(1).rng();
    let mut held = [0; 3];
    for _ in 0..200 {
        // The classes' scores are normal around ±1/2, so a score is the true log odds.
        let scores: Vec<f64> = observed.iter().map(|class| class - 0.5 + standard_normal(&mut random)).collect();
        let chances = each(&scores, |score| 1.0 / (1.0 + (-score).exp()));
        let noisy: Vec<f64> = scores.iter().map(|score| 2.0 * score + score * standard_normal(&mut random)).collect();
        let found = [
            (auc(&sample, &classes, 2, |row, class| (chances[row] + class as f64 - 1.0).abs()), 0.760_25),
            (slope(&sample, &chances, &observed, Scale::Probability), 1.0),
            (slope(&sample, &scores, &noisy, Scale::TargetUnits), 2.0),
        ];
        for (count, (found, truth)) in held.iter_mut().zip(found) {
            *count += usize::from((found.lower..=found.upper).contains(&truth));
        }
    }
    assert!(held.iter().all(|count| (180..=198).contains(count)), "{held:?} of 200");
}

#[test]
fn figures_without_variation_claim_no_more_than_they_know() {
    let groups: Vec<u32> = (0..20).collect();
    let sample = Sample::new((0..20).collect(), &groups);
    let all = sample.share(&[1.0; 20]);
    assert!(all.value == 1.0 && (0.8..0.85).contains(&all.lower), "{all:?}");
    assert_eq!(sample.positive_mean(&[0.0; 20]), Estimate::exact(0.0));
    assert!(sample.ratio(&[1.0; 20], &[0.0; 20]).value.is_nan());
    assert!(slope(&sample, &[0.5; 20], &[1.0; 20], Scale::TargetUnits).value.is_nan());
    let parted = sample.values(|row| f64::from(row >= 10));
    assert!(slope(&sample, &each(&parted, |class| 0.2 + 0.6 * class), &parted, Scale::Probability).value.is_nan());
}
