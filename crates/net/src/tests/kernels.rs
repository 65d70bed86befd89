//! The fast kernels against slow and obvious ones.

use super::{assert_close, levels, random};
use crate::{
    Key, Noise,
    buffer::padded,
    kernels::{Finish, Left, Rows, product},
};

/// `[rows, columns]` becomes `[columns, rows]`.
fn transposed(values: &[f32], rows: usize, columns: usize) -> Vec<f32> {
    (0..rows * columns).map(|at| values[at % rows * columns + at / rows]).collect()
}

/// Three loops, which skip nothing.
fn slow_product(left: Rows<'_>, right: Rows<'_>, finish: Finish<'_>, rows: usize, is_fused: bool) -> Vec<f32> {
    let entry = |at: usize| {
        let (row, column) = (at / right.stride, at % right.stride);
        let mut sum = 0f32;
        for term in 0..left.stride {
            let (factor, value) = (left.values[row * left.stride + term], right.values[term * right.stride + column]);
            sum = if is_fused { factor.mul_add(value, sum) } else { factor * value + sum };
        }
        let sum = finish.biases.map_or(sum, |biases| (sum + biases[column]).max(0.0));
        let sum = finish.mask.map_or(sum, |mask| sum * mask[at]);
        if finish.activations.is_some_and(|activations| activations[at] == 0.0) { 0.0 } else { sum }
    };
    (0..rows * right.stride).map(entry).collect()
}

/// The order of a sum fixes its bits, but for whether the instruction set fuses a multiplication with its addition.
#[test]
fn the_product_has_the_bits_of_three_loops_on_awkward_shapes() {
    let half_zero = |count, seed| random(count, seed).iter().map(|value| value.max(0.0)).collect::<Vec<f32>>();
    for (rows, terms, columns) in [(1, 16, 16), (3, 80, 48), (7, 144, 208), (2, 0, 32), (70, 128, 96), (131, 48, 64)] {
        let (left, right) = (half_zero(padded(rows) * terms, 1), random(terms * columns, 2));
        let (biases, mask, activations) = (random(columns, 3), random(rows * columns, 4), half_zero(rows * columns, 5));
        let stored = transposed(&left, padded(rows), terms);
        let (left, right) = (Rows::new(&left, terms), Rows::new(&right, columns));
        let everything = Finish { biases: Some(&biases), mask: Some(&mask), activations: Some(&activations) };
        for finish in [Finish::default(), everything] {
            let expected = [true, false].map(|is_fused| slow_product(left, right, finish, rows, is_fused));
            for left in [Left::Plain(left), Left::Transposed(Rows::new(&stored, padded(rows)))] {
                for level in levels() {
                    let mut output = vec![f32::NAN; rows * columns];
                    product(level, left, right, finish, &mut output);
                    assert!(expected.contains(&output), "{rows} × {terms} × {columns} on {level:?}");
                }
            }
        }
    }
}

fn mask(noise: Noise, level: fearless_simd::Level, seed: u64) -> Vec<f32> {
    let mut mask = vec![0.0; 1 << 18];
    (noise.draw)(level, Key::new(seed), 0.2, &mut mask);
    mask
}

#[test]
fn masks_do_not_depend_on_the_vector_width() {
    for &noise in Noise::ALL {
        let expected = mask(noise, levels()[0], 0);
        levels().into_iter().for_each(|level| assert_close(&mask(noise, level, 0), &expected, 1e-4, noise.name()));
    }
}

#[test]
fn masks_have_the_right_moments_and_no_correlation() {
    for &noise in Noise::ALL {
        let [ours, other] = [0, 1].map(|seed| mask(noise, levels()[0], seed));
        let moment = |other: &[f32], power: i32| {
            let products = ours.iter().zip(other).map(|(a, b)| f64::from((a - 1.0) * (b - 1.0).powi(power)));
            (products.sum::<f64>() / other.len() as f64) as f32
        };
        let measured =
            [moment(&ours, 0), moment(&ours, 1), moment(&ours[1..], 1), moment(&ours[128..], 1), moment(&other, 1)];
        assert_close(&measured, &[0.0, 0.2 / 0.8, 0.0, 0.0, 0.0], 0.004, noise.name());
        // A normal distribution's fourth moment is 3σ⁴; dropout's is 0.2 · 1⁴ + 0.8 · 0.25⁴.
        let fourth = if noise.name().starts_with("drop") { 0.2031 } else { 0.1875 };
        assert_close(&[moment(&ours, 3)], &[fourth], 0.005, noise.name());
    }
}
