//! Training against PyTorch. `fixtures/make.py` made the figures, and holds the same constants.

use serde::Deserialize;

use super::{assert_close, levels};
use crate::{Decay, Head, Key, Matrix, Network, Noise, Regime, Shape, Trainer};

const SHAPE: Shape = Shape { inputs: 3, width: 6, depth: 3, head: Head::NUMBER };
const ROWS: [usize; 5] = [0, 1, 2, 3, 4];

#[derive(Deserialize)]
struct Case {
    noise: Noise,
    with_gains: bool,
    inputs: Vec<f32>,
    targets: Vec<f32>,
    masks: Vec<Vec<f32>>,
    start: Vec<f32>,
    outputs: Vec<f32>,
    gradient: Vec<f32>,
    end: Vec<f32>,
}

/// Runs `check` on a fresh trainer, with its batch loaded, for every case and instruction set.
fn for_each_case(check: impl Fn(&Case, Trainer, &str)) {
    let cases: Vec<Case> = serde_json::from_str(include_str!("../../fixtures/pytorch.json")).unwrap();
    assert!(Noise::ALL.iter().all(|&noise| cases.iter().any(|case| case.noise == noise)));
    for (case, level) in cases.iter().flat_map(|case| levels().into_iter().map(move |level| (case, level))) {
        let network =
            Network { level, ..Network::from_parameters(SHAPE, case.noise, 0.25, &mut &case.start[..]).unwrap() };
        let decay = if case.with_gains { Decay::Decoupled(0.05) } else { Decay::Coupled(0.05) };
        let lasso = case.with_gains.then_some(0.02);
        let regime =
            Regime { batch: 64, rate: 0.01, decay, square_decay: 0.999, anneal_steps: None, phase_in_steps: 0, lasso };
        let mut trainer = Trainer::new(network, regime, vec![0, 1, 2, 3, 4], Key::new(0));
        trainer.batch.load(&trainer.network, &Matrix::new(SHAPE.inputs, case.inputs.clone()), &case.targets, &ROWS);
        check(case, trainer, &format!("{} on {level:?}", case.noise));
    }
}

/// Spreads a fixture's masks, which have no padding, over the trainer's.
fn set_masks(trainer: &mut Trainer, masks: &[f32]) {
    let rows_per_layer = if trainer.network.noise.acts_on_weights() { SHAPE.width } else { ROWS.len() };
    for (index, row) in masks.chunks(SHAPE.width).enumerate() {
        let padded_row = index / rows_per_layer * 16 + index % rows_per_layer;
        trainer.batch.masks[padded_row * SHAPE.stride()..][..SHAPE.width].copy_from_slice(row);
    }
}

#[test]
fn outputs_and_gradients_agree() {
    for_each_case(|case, mut trainer, what| {
        set_masks(&mut trainer, &case.masks[0]);
        trainer.batch.forward(&trainer.network, None);
        assert_close(&trainer.batch.outputs[..ROWS.len()], &case.outputs, 1e-5, what);
        let mut gradient = trainer.network();
        trainer.batch.backward(&trainer.network, &mut gradient.buffer);
        assert_close(&gradient.parameters(), &case.gradient, 1e-5, what);
    });
}

#[test]
fn ten_adam_steps_agree() {
    for_each_case(|case, mut trainer, what| {
        for masks in &case.masks {
            set_masks(&mut trainer, masks);
            trainer.step();
        }
        assert_close(&trainer.network().parameters(), &case.end, 1e-5, what);
    });
}
