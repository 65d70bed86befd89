use super::{assert_close, levels, random};
use crate::{
    Head, Key, Linearised, Masks, Matrix, Moments, Network, Noise, Sampler, Shape, backprop::Batch,
    buffer::with_scratch, softmax,
};

const ROWS: usize = 70;
const PASSES: usize = 7;

fn networks(shape: Shape) -> impl Iterator<Item = Network> {
    let at_each_level = move |noise| {
        levels().into_iter().map(move |level| {
            let mut network = Network { level, ..Network::new(shape, noise, 0.3, Key::new(1)) };
            network.buffer[shape.log_variances()].fill(-0.5);
            network
        })
    };
    Noise::ALL.iter().copied().flat_map(at_each_level)
}

fn shapes(inputs: usize, width: usize, depths: &[usize]) -> impl Iterator<Item = Shape> {
    let heads = [Head::NUMBER, Head::Classes(2), Head::Classes(5)];
    depths.iter().flat_map(move |&depth| heads.map(|head| Shape { inputs, width, depth, head }))
}

/// The moments of each row, taken alone.
fn singly(rows: &[usize], moments: impl Fn(&[usize]) -> Moments) -> Moments {
    let (means, variances): (Vec<_>, Vec<_>) =
        rows.chunks(1).map(moments).map(|row| (row.means, row.variances[0])).unzip();
    Moments { means: means.concat(), variances }
}

#[test]
fn a_row_gets_the_same_bits_alone_and_in_any_batch() {
    let (inputs, rows) = (Matrix::new(19, random(ROWS * 19, 0)), (0..ROWS).collect::<Vec<_>>());
    let reversed: Vec<usize> = rows.iter().rev().copied().collect();
    for network in shapes(19, 40, &[3]).flat_map(networks) {
        let alone: Vec<f32> = rows.iter().flat_map(|&row| network.predict(&inputs, &[row])).collect();
        assert_eq!(network.predict(&inputs, &rows), alone);
        for masks in [Masks::Shared, Masks::PerRow] {
            let sampler = Sampler::new(network.clone(), PASSES, Key::new(2), masks);
            for rows in [&rows, &reversed] {
                let together = sampler.sample(&inputs, rows);
                assert!(together.variances.iter().all(|&variance| variance > 0.0));
                assert_eq!(singly(rows, |row| sampler.sample(&inputs, row)), together);
            }
        }
    }
}

#[test]
fn what_earlier_work_left_in_scratch_memory_changes_nothing() {
    let (inputs, rows) = (Matrix::new(19, random(ROWS * 19, 0)), (0..ROWS).collect::<Vec<_>>());
    for shape in shapes(19, 40, &[2]) {
        let network = Network::new(shape, Noise::default(), 0.3, Key::new(1));
        let sampler = Sampler::new(network.clone(), PASSES, Key::new(2), Masks::PerRow);
        let linearised = Linearised::new(network.clone());
        let after = |left: f32| {
            let leave = || with_scratch([1 << 16], |[memory]| memory.fill(left));
            leave();
            let predicted = network.predict(&inputs, &rows);
            leave();
            let sampled = sampler.sample(&inputs, &rows);
            leave();
            (predicted, sampled, linearised.moments(&inputs, &rows))
        };
        assert_eq!(after(f32::NAN), after(0.0));
    }
}

#[test]
fn the_linearised_variance_is_that_of_many_passes_under_faint_noise() {
    let (inputs, rows) = (Matrix::new(5, random(ROWS * 5, 0)), (0..ROWS).collect::<Vec<_>>());
    let networks = shapes(5, 24, &[1, 3]).flat_map(networks);
    for network in networks.filter(|network| ["gaussian", "variational"].contains(&network.noise.name())) {
        let mut network = Network { p: 1e-6, ..network };
        let log_variance = if network.noise.is_learned { -0.5 } else { 0.0 };
        network.buffer[network.shape.log_variances()].fill(log_variance);
        let sampled = Sampler::new(network.clone(), 4000, Key::new(0), Masks::Shared).sample(&inputs, &rows[..3]);
        let head = network.shape.head;
        let linearised = Linearised::new(network);
        let exact = linearised.moments(&inputs, &rows);
        assert_eq!(singly(&rows, |row| linearised.moments(&inputs, row)), exact);
        assert_close(&told(head, &exact.means[..sampled.means.len()]), &told(head, &sampled.means), 1e-4, "means");
        assert!(
            exact.variances.iter().zip(sampled.variances).all(|(exact, sampled)| (exact / sampled - 1.0).abs() < 0.1)
        );
    }
}

/// What `[rows, outputs]` tell: numbers, or probabilities.
fn told<T: Copy + Into<f64>>(head: Head, outputs: &[T]) -> Vec<f32> {
    match head {
        Head::Numbers(_) | Head::Hazard => outputs.iter().map(|&output| output.into() as f32).collect(),
        Head::Classes(_) => outputs.chunks(head.outputs()).flat_map(softmax).map(|share| share as f32).collect(),
    }
}

/// Training's forward pass, which PyTorch has judged, is the reference.
#[test]
fn sampling_gives_the_moments_of_forward_passes_under_its_masks() {
    let (inputs, key) = (Matrix::new(5, random(5, 0)), Key::new(2));
    for network in shapes(5, 24, &[1, 2, 4]).flat_map(networks) {
        let (shape, mut batch) = (network.shape, Batch::new(&network, 1));
        batch.load(&network, &inputs, &[0.0], &[0]);
        let mut pass = |pass: u64| {
            if network.noise.acts_on_weights() {
                batch.draw_masks(&network, key.child(pass), network.p);
            } else {
                let per_layer = batch.masks.len() / shape.depth;
                for (layer, mask) in (0..).zip(batch.masks.chunks_mut(per_layer)) {
                    (network.noise.draw)(network.level, key.child(pass).child(layer), network.p, mask);
                }
            }
            batch.forward(&network, None);
            told(shape.head, &batch.outputs[..shape.outputs()])
        };
        let draws: Vec<Vec<f32>> = (0..PASSES as u64).map(&mut pass).collect();
        let mean = |column: usize| draws.iter().map(|draw| draw[column]).sum::<f32>() / PASSES as f32;
        let means: Vec<f32> = (0..draws[0].len()).map(mean).collect();
        let squares = draws.iter().flat_map(|draw| draw.iter().zip(&means).map(|(draw, mean)| (draw - mean).powi(2)));
        let sd = (squares.sum::<f32>() / PASSES as f32).sqrt();
        let moments = Sampler::new(network.clone(), PASSES, key, Masks::Shared).sample(&inputs, &[0]);
        assert_close(&told(shape.head, &moments.means), &means, 1e-5, network.noise.name());
        assert_close(&[moments.variances[0].sqrt() as f32], &[sd], 1e-5, network.noise.name());
    }
}
