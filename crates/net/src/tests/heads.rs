//! Several outputs, and the log loss.

use super::{assert_close, random};
use crate::{Head, Key, Matrix, Network, Noise, Shape, backprop::Batch, log_loss, outputs_for, softmax};

const ROWS: [usize; 5] = [0, 1, 2, 3, 4];

#[test]
fn probabilities_are_those_worked_out_by_hand() {
    let narrow = |values: Vec<f64>| values.into_iter().map(|value| value as f32).collect::<Vec<_>>();
    assert_close(&narrow(softmax(&[3f64.ln()]).collect()), &[0.25, 0.75], 1e-7, "two classes");
    assert_close(&narrow(softmax(&[900.0, 900.0 + 3f64.ln(), 0.0]).collect()), &[0.25, 0.75, 0.0], 1e-7, "three");
    assert_close(&narrow(outputs_for(&[1.0, 3.0]).collect()), &[3f32.ln()], 1e-7, "odds");
    assert_close(&narrow(outputs_for(&[1.0, 2.0, 4.0]).collect()), &[-2f32.ln(), 0.0, 2f32.ln()], 1e-7, "logits");
    assert_eq!([log_loss(&[900.0], 0), log_loss(&[900.0], 1), log_loss(&[0.0], 1)], [900.0, 0.0, 2f64.ln()]);
}

/// Twenty classes are more than a hidden layer has units.
#[test]
fn the_gradient_is_the_slope_of_the_loss_for_every_noise() {
    let inputs = Matrix::new(3, random(15, 0));
    let cases = [
        (Head::Numbers(3), random(15, 1)),
        (Head::Classes(2), vec![0.0, 1.0, 1.0, 0.0, 1.0]),
        (Head::Classes(20), vec![0.0, 19.0, 7.0, 7.0, 16.0]),
    ];
    for ((head, targets), &noise) in cases.iter().flat_map(|case| Noise::ALL.iter().map(move |noise| (case, noise))) {
        let shape = Shape { inputs: 3, width: 6, depth: 2, head: *head };
        let run = |parameters: &[f32]| {
            let network = Network::from_parameters(shape, noise, 0.25, &mut &parameters[..]).unwrap();
            let mut batch = Batch::new(&network, ROWS.len());
            batch.load(&network, &inputs, targets, &ROWS);
            batch.draw_masks(&network, Key::new(2), 0.25);
            let loss = batch.forward(&network, None);
            let mut gradient = network.clone();
            batch.backward(&network, &mut gradient.buffer);
            (loss, gradient.parameters())
        };
        let start = Network::new(shape, noise, 0.25, Key::new(3)).parameters();
        let loss_after = |index: usize, change: f32| {
            let mut parameters = start.clone();
            parameters[index] += change;
            run(&parameters).0
        };
        let slopes: Vec<f32> =
            (0..start.len()).map(|at| (loss_after(at, 5e-4) - loss_after(at, -5e-4)) / 1e-3).collect();
        assert_close(&run(&start).1, &slopes, 1e-3, &format!("{head:?} with {noise}"));
    }
}

#[test]
fn rescaling_changes_each_output_by_its_own_factor_and_offset() {
    let shape = Shape { inputs: 3, width: 6, depth: 2, head: Head::Numbers(2) };
    let (network, inputs) = (Network::new(shape, Noise::default(), 0.1, Key::new(0)), Matrix::new(3, random(3, 0)));
    let before = network.predict(&inputs, &[0]);
    let after = network.rescaled(&[2.0, -1.0], &[0.5, 3.0]).predict(&inputs, &[0]);
    assert_close(&after, &[2.0 * before[0] + 0.5, 3.0 - before[1]], 1e-6, "outputs");
}
