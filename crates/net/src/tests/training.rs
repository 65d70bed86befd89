//! What a caller can change about training.

use super::{assert_close, levels, random};
use crate::{
    Decay, Head, Key, Matrix, Network, Noise, Regime, Shape, Trainer,
    adam::{Adam, Step},
    buffer::LINE,
};

const SHAPE: Shape = Shape { inputs: 3, width: 6, depth: 2, head: Head::NUMBER };

fn network(p: f32, seed: u64) -> Network {
    Network::new(SHAPE, Noise::default(), p, Key::new(seed))
}

/// Gradients of 1 and then 3 leave a corrected momentum of 0.39 / 0.19, and a corrected square of 4.75 / 0.75.
#[test]
fn two_steps_with_another_square_decay_are_those_worked_out_by_hand() {
    for level in levels() {
        let (mut adam, mut parameters) = (Adam::new(LINE), [0.0; LINE]);
        for (number, gradient) in [(1, 1.0), (2, 3.0)] {
            adam.gradient.fill(gradient);
            let step = Step { number, rate: 1.0, decay: Decay::NONE, square_decay: 0.5 };
            adam.update(level, step, &mut parameters, 0..LINE);
        }
        assert_close(&parameters, &[-1.0 - 0.39 / 0.19 / (4.75f32 / 0.75).sqrt(); LINE], 1e-6, "parameters");
    }
}

#[test]
fn regularisation_that_is_set_later_acts_as_if_set_at_the_start() {
    let trainer = |lasso, p| {
        let (decay, lasso) = (Decay::NONE, Some(lasso));
        let regime =
            Regime { batch: 8, rate: 0.01, decay, square_decay: 0.95, anneal_steps: None, phase_in_steps: 0, lasso };
        Trainer::new(network(p, 0), regime, (0..8).collect(), Key::new(1))
    };
    let trained = |mut trainer: Trainer| {
        trainer.advance(&Matrix::new(3, random(24, 2)), &random(8, 3), 5).unwrap();
        (trainer.network().parameters(), trainer.network().p)
    };
    let mut adjusted = trainer(0.0, 0.1);
    adjusted.regularise(0.2, 0.3);
    assert_eq!(trained(adjusted), trained(trainer(0.2, 0.3)));
}

#[test]
fn the_mean_of_networks_has_the_mean_of_each_parameter() {
    let networks = [network(0.1, 0), network(0.2, 1), network(0.3, 2)];
    let (mean, parameters) = (Network::mean(&networks), networks.map(|network| network.parameters()));
    let of_all = |at: usize| parameters.iter().map(|own| own[at]).sum::<f32>() / 3.0;
    assert_close(&mean.parameters(), &(0..SHAPE.parameters()).map(of_all).collect::<Vec<_>>(), 1e-7, "parameters");
    assert_eq!(mean.p, 0.1);
}
