//! Packed rows against the same rows, unpacked by the definition.

use super::{assert_close, levels, random};
use crate::{Head, Inputs, Key, Linearised, Matrix, Network, Noise, PackedRows, Packing, Shape, backprop::Batch};

const ROWS: usize = 70;
const LAYOUT: [Packing; 7] = [
    Packing::Ramps(7),
    Packing::Plain,
    Packing::OneHot(3),
    Packing::Ramps(1),
    Packing::Ramps(24),
    Packing::Plain,
    Packing::OneHot(0),
];

struct Packed(Vec<f32>);

impl Packed {
    /// Floats that go past both ends of their ramps, or lie on a knot.
    fn new() -> Self {
        let float = |(uniform, packing): (&f32, &Packing)| match *packing {
            Packing::Plain => *uniform,
            Packing::Ramps(count) => ((0.5 + 0.6 * uniform) * count as f32 * 3.0).round() / 3.0,
            Packing::OneHot(count) => (uniform.abs() * (count + 2) as f32).floor(),
        };
        Self(random(ROWS * LAYOUT.len(), 0).iter().zip(LAYOUT.iter().cycle()).map(float).collect())
    }
}

impl Inputs for Packed {
    fn width(&self) -> usize {
        37
    }

    fn write_row(&self, row: usize, inputs: &mut [f32]) {
        let unpack = |(&x, packing): (&f32, Packing)| match packing {
            Packing::Plain => vec![x],
            Packing::Ramps(n) => (0..n).map(|i| (x - i as f32).clamp(0.0, 1.0) - f32::from(i < n / 2)).collect(),
            Packing::OneHot(n) => (0..n).map(|i| f32::from(i as f32 == x)).collect(),
        };
        inputs.copy_from_slice(&Vec::from_iter(self.0[row * LAYOUT.len()..].iter().zip(LAYOUT).flat_map(unpack)));
    }

    fn packed(&self) -> Option<PackedRows<'_>> {
        Some(PackedRows { layout: &LAYOUT, values: &self.0 })
    }
}

fn networks() -> impl Iterator<Item = Network> {
    [(6, 1), (64, 3), (150, 2)].into_iter().flat_map(|(width, depth)| {
        let shape = Shape { inputs: 37, width, depth, head: Head::NUMBER };
        levels()
            .into_iter()
            .map(move |level| Network { level, ..Network::new(shape, Noise::default(), 0.2, Key::new(1)) })
    })
}

#[test]
fn packed_rows_get_the_answers_of_unpacked_ones_and_the_same_bits_alone() {
    let (packed, rows) = (Packed::new(), Vec::from_iter((0..ROWS).rev()));
    let unpacked = Matrix::of_rows(&packed, &Vec::from_iter(0..ROWS));
    for network in networks() {
        let predicted = network.predict(&packed, &rows);
        assert_close(&predicted, &network.predict(&unpacked, &rows), 1e-6, "means");
        assert_eq!(predicted, Vec::from_iter(rows.iter().flat_map(|&row| network.predict(&packed, &[row]))));
        let linearised = Linearised::new(network);
        let [own, expected] = [&packed as &dyn Inputs, &unpacked].map(|inputs| linearised.moments(inputs, &rows));
        assert_eq!(own.means, Vec::from_iter(predicted.into_iter().map(f64::from)));
        assert!(
            own.variances
                .iter()
                .zip(expected.variances)
                .all(|(own, expected)| (own - expected).abs() <= 1e-4 * expected)
        );
    }
}

/// One batch takes both forms in turn, and fewer rows than before.
#[test]
fn packed_rows_get_the_gradient_of_unpacked_ones() {
    let (packed, targets) = (Packed::new(), random(ROWS, 2));
    let unpacked = Matrix::of_rows(&packed, &Vec::from_iter(0..ROWS));
    for network in networks() {
        let mut batch = Batch::new(&network, ROWS);
        batch.draw_masks(&network, Key::new(3), network.p);
        let mut gradient = |inputs: &dyn Inputs, rows: usize| {
            let mut gradient = network.clone();
            batch.load(&network, inputs, &targets, &Vec::from_iter(ROWS - rows..ROWS));
            batch.forward(&network, None);
            batch.backward(&network, &mut gradient.buffer);
            gradient.parameters()
        };
        let own = [ROWS, 5].map(|rows| gradient(&packed, rows));
        assert_close(&own.concat(), &[ROWS, 5].map(|rows| gradient(&unpacked, rows)).concat(), 1e-6, "gradient");
    }
}
