use std::collections::HashSet;

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::*;

fn split_by(rows: usize, structure: &Structure, seed: u64) -> Split {
    Split::new(&(0..rows).collect::<Vec<_>>(), structure, &mut ChaCha8Rng::seed_from_u64(seed))
}

fn split(rows: usize) -> Split {
    split_by(rows, &Structure::NONE, 0)
}

fn sorted(mut rows: Vec<usize>) -> Vec<usize> {
    rows.sort_unstable();
    rows
}

#[test]
fn each_row_is_held_out_once_and_fitted_on_otherwise() {
    let all: Vec<usize> = (0..30).collect();
    let one_large_group = Structure { groups: Some((0..30).map(|row| row.max(22)).collect()), ..Structure::NONE };
    for structure in [Structure::NONE, one_large_group] {
        let folds: Vec<Fold> = split_by(30, &structure, 0).folds(4, usize::MAX).collect();
        assert_eq!(folds.iter().filter(|fold| !fold.held_out.is_empty()).count(), 4);
        assert_eq!(sorted(folds.iter().flat_map(|fold| fold.held_out.clone()).collect()), all);
        for Fold { fit, held_out } in folds {
            assert_eq!(sorted([fit, held_out].concat()), all);
        }
    }
}

#[test]
fn lone_rows_are_parted_like_groups_that_list_their_starts() {
    let lone = split(103);
    let listed = lone.only(lone.rows());
    assert!(lone.starts.is_none() && listed.starts.is_some());
    let held_out = |split: &Split| Vec::from_iter(split.folds(4, 20).map(|fold| fold.held_out));
    assert_eq!(held_out(&lone), held_out(&listed));
    assert_eq!(lone.hold_out(21).held_out, listed.hold_out(21).held_out);
    assert_eq!(lone.parts(&[3.0, 1.0, 1.0]), listed.parts(&[3.0, 1.0, 1.0]));
    assert_eq!(lone.at_most(40).rows(), listed.at_most(40).rows());
}

#[test]
fn sizes_follow_the_request() {
    assert!(split(100).folds(4, 5).all(|fold| fold.held_out.len() == 5 && fold.fit.len() == 95));
    assert_eq!(split(3).folds(4, 5).count(), 3);
    assert_eq!(split(10).hold_out(2).fit.len(), 8);
    assert!(split(12).parts(&[1.0, 2.0]).iter().map(Vec::len).eq([4, 8]));
}

#[test]
fn a_sample_thins_groups_before_it_drops_any() {
    let structure = Structure { groups: Some((0..1000).map(|row| row / 100).collect()), ..Structure::NONE };
    let sample = split_by(1000, &structure, 0).at_most(50);
    assert_eq!((sample.rows().len(), structure.count_groups(sample.rows())), (50, 10));
}

#[test]
fn folds_in_time_follow_each_other_back_from_the_end() {
    let structure = Structure { times: Some((0..60).map(f64::from).collect()), ..Structure::NONE };
    let split = split_by(60, &structure, 0);
    for (Fold { fit, held_out }, start) in split.folds(4, usize::MAX).zip([50, 40, 30, 20]) {
        assert_eq!((sorted(fit), sorted(held_out)), ((0..start).collect(), (start..start + 10).collect()));
    }
    assert_eq!(sorted(split.hold_out(3).held_out), [57, 58, 59]);
}

#[test]
fn no_fold_parts_a_group_or_fits_on_a_later_row() {
    for seed in 0..300 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (rows, groups, moments) = (rng.random_range(40..120), rng.random_range(10..40), rng.random_range(2..30));
        let mut draw = |kinds: u32| (0..rows).map(|_| rng.random_range(0..kinds)).collect::<Vec<_>>();
        let structure = Structure {
            groups: (seed % 3 != 0).then(|| draw(groups)),
            times: (seed % 3 != 1).then(|| draw(moments).into_iter().map(f64::from).collect()),
            strata: (seed % 2 == 0).then(|| draw(3)),
        };
        let split = split_by(rows, &structure, seed);
        let folds: Vec<Fold> = split.folds(4, 20).collect();
        let mut judged = HashSet::new();
        assert!(folds.iter().flat_map(|fold| &fold.held_out).all(|row| judged.insert(row)), "seed {seed}");
        for Fold { fit, held_out } in folds.iter().chain([&split.hold_out(rows / 5)]) {
            assert!(!fit.is_empty() && !held_out.is_empty(), "seed {seed}");
            for (&fitted, &held) in fit.iter().flat_map(|fitted| held_out.iter().map(move |held| (fitted, held))) {
                assert_ne!(structure.group_of(fitted), structure.group_of(held), "seed {seed}");
                assert!(structure.times.as_ref().is_none_or(|times| times[fitted] < times[held]), "seed {seed}");
            }
        }
    }
}

#[test]
fn every_fold_gets_its_share_of_a_rare_class() {
    let classes: Vec<u32> = (0..800).map(|row| u32::from(row % 100 == 0)).collect();
    for groups in [None, Some((0..800).map(|row| row / 4).collect())] {
        let structure = Structure { groups, times: None, strata: Some(classes.clone()) };
        let folds = (0..20).flat_map(|seed| Vec::from_iter(split_by(800, &structure, seed).folds(4, usize::MAX)));
        let counts: Vec<u32> = folds.map(|fold| fold.held_out.iter().map(|&row| classes[row]).sum()).collect();
        assert!(counts.iter().all(|count| (1..=3).contains(count)), "{counts:?}");
        assert!(counts.iter().filter(|&&count| count == 2).count() > 70, "{counts:?}");
    }
}
