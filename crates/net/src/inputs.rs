//! Where a network's input rows come from.

use crate::buffer::LINE;

/// Rows of inputs. A large table can encode each row on demand, and so need not be held twice.
pub trait Inputs: Sync {
    fn width(&self) -> usize;

    /// Overwrites all of `inputs`, which is `[width]`.
    fn write_row(&self, row: usize, inputs: &mut [f32]);

    /// As [`Self::write_row`], into the start of each row of `block`, which is `[rows, stride]`.
    fn write_rows(&self, rows: &[usize], block: &mut [f32], stride: usize) {
        for (index, &row) in rows.iter().enumerate() {
            self.write_row(row, &mut block[index * stride..][..self.width()]);
        }
    }

    /// The same rows in packed form, if they have one. A first layer reads that faster, and rounds differently.
    fn packed(&self) -> Option<PackedRows<'_>> {
        None
    }
}

/// Rows in which one float may stand for many neighbouring inputs.
#[derive(Debug, Clone, Copy)]
pub struct PackedRows<'a> {
    /// How each of a row's floats unpacks into inputs, in their order.
    pub layout: &'a [Packing],
    /// `[rows, layout]`.
    pub values: &'a [f32],
}

/// The inputs that a packed float x stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    /// One input, which is x.
    Plain,
    /// n inputs, of which input i is `(x − i).clamp(0, 1)`, less 1 if `i < n / 2`.
    Ramps(usize),
    /// n inputs, of which input x is 1 and the rest are 0. x is a whole number from 0 to n, and n stands for none.
    OneHot(usize),
}

impl PackedRows<'_> {
    /// As [`Inputs::write_row`].
    pub fn unpack_row(self, row: usize, mut inputs: &mut [f32]) {
        for (packing, &x) in self.layout.iter().zip(&self.values[row * self.layout.len()..]) {
            let (own, rest) = inputs.split_at_mut(packing.inputs());
            match packing {
                Packing::Plain => own[0] = x,
                Packing::Ramps(count) => {
                    for (input, i) in own.iter_mut().zip(0..) {
                        *input = (x - i as f32).clamp(0.0, 1.0) - f32::from(i < *count as i32 / 2);
                    }
                }
                Packing::OneHot(_) => {
                    own.fill(0.0);
                    own.get_mut(x as usize).into_iter().for_each(|input| *input = 1.0);
                }
            }
            inputs = rest;
        }
    }
}

impl Packing {
    pub fn inputs(self) -> usize {
        match self {
            Self::Plain => 1,
            Self::Ramps(count) | Self::OneHot(count) => count,
        }
    }
}

/// Inputs held in memory.
#[derive(Debug, Clone)]
pub struct Matrix {
    width: usize,
    /// `[rows, width]`.
    values: Vec<f32>,
}

impl Matrix {
    pub fn new(width: usize, values: Vec<f32>) -> Self {
        Self { width, values }
    }

    /// A copy of `rows` of `source`, in that order.
    pub fn of_rows(source: &dyn Inputs, rows: &[usize]) -> Self {
        let width = source.width();
        let mut values = vec![0.0; rows.len() * width];
        source.write_rows(rows, &mut values, width);
        Self { width, values }
    }
}

impl Inputs for Matrix {
    fn width(&self) -> usize {
        self.width
    }

    fn write_row(&self, row: usize, inputs: &mut [f32]) {
        inputs.copy_from_slice(&self.values[row * self.width..][..self.width]);
    }
}

/// Writes `rows` of `source` into `block`, padded with zeros to `stride`.
pub(crate) fn gather(source: &dyn Inputs, rows: &[usize], block: &mut [f32], stride: usize) {
    for index in 0..rows.len() {
        if let Some(last_line) = block[index * stride..][..stride].last_chunk_mut() {
            *last_line = [0.0; LINE];
        }
    }
    source.write_rows(rows, block, stride);
}
