//! A matrix laid out for products with a few rows at a time, one row in each lane of a vector.

use fearless_simd::{Simd, prelude::*};

/// This many directions, for two vectors of rows, are enough sums to keep a processor's multipliers busy.
pub(crate) const PANEL: usize = 4;

/// One number of each of a few rows.
pub(crate) type Tile<S> = [<S as Simd>::f64s; 2];

/// Vectors to multiply by, laid out as the loop reads them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Directions {
    length: usize,
    /// `[directions / PANEL, length]`. Directions of zeros fill the last panel.
    panels: Vec<[f64; PANEL]>,
    /// Whether each direction is 0 before its own index.
    is_triangular: bool,
}

impl Directions {
    /// `entry` takes a direction and an index in it.
    pub fn new(count: usize, length: usize, is_triangular: bool, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut panels = vec![[0.0; PANEL]; count.div_ceil(PANEL) * length];
        for direction in 0..count {
            for (index, entries) in panels[direction / PANEL * length..][..length].iter_mut().enumerate() {
                entries[direction % PANEL] = entry(direction, index);
            }
        }
        Self { length, panels, is_triangular }
    }

    pub fn entry(&self, direction: usize, index: usize) -> f64 {
        self.panels[direction / PANEL * self.length + index][direction % PANEL]
    }

    /// The sum of the squared products of `inputs` with each direction. `keep` gets the products, a panel at a time.
    #[inline(always)]
    pub fn project<S: Simd>(&self, simd: S, inputs: &[Tile<S>], mut keep: impl FnMut([Tile<S>; PANEL])) -> Tile<S> {
        let zero = [S::f64s::splat(simd, 0.0); 2];
        let mut squares = zero;
        let (mut rest, mut first) = (&self.panels[..], 0);
        while !rest.is_empty() {
            let mut products = [zero; PANEL];
            for (entries, input) in rest[first..self.length].iter().zip(&inputs[first..]) {
                for (product, &entry) in products.iter_mut().zip(entries) {
                    *product = [input[0].mul_add(entry, product[0]), input[1].mul_add(entry, product[1])];
                }
            }
            for product in products {
                squares = add_square::<S>(squares, product);
            }
            keep(products);
            rest = &rest[self.length..];
            first += if self.is_triangular { PANEL } else { 0 };
        }
        squares
    }
}

#[inline(always)]
pub(crate) fn add_square<S: Simd>(sum: Tile<S>, value: Tile<S>) -> Tile<S> {
    [value[0].mul_add(value[0], sum[0]), value[1].mul_add(value[1], sum[1])]
}
