//! Floats that start on a cache line, so that no vector load straddles two.

use std::{
    cell::Cell,
    ops::{Deref, DerefMut},
};

/// The floats in a cache line, and in the widest vector. Rows are padded with zeros to a multiple of it.
pub(crate) const LINE: usize = 16;

pub(crate) fn padded(length: usize) -> usize {
    length.next_multiple_of(LINE)
}

/// Lends `work` parts of these lengths, each a multiple of [`LINE`], from memory that the thread keeps between calls.
/// They hold whatever earlier work left there.
pub(crate) fn with_scratch<const PARTS: usize, T>(
    lengths: [usize; PARTS],
    work: impl FnOnce([&mut [f32]; PARTS]) -> T,
) -> T {
    thread_local!(static KEPT: Cell<Option<Buffer>> = const { Cell::new(None) });
    let total = lengths.iter().sum();
    let mut buffer = KEPT.take().filter(|kept| kept.len() >= total).unwrap_or_else(|| Buffer::zeros(total));
    let mut rest = &mut *buffer;
    let result = work(lengths.map(|length| rest.split_off_mut(..length).expect("the buffer holds the total")));
    KEPT.set(Some(buffer));
    result
}

#[derive(Debug)]
pub(crate) struct Buffer {
    storage: Vec<f32>,
    start: usize,
    length: usize,
}

impl Buffer {
    pub(crate) fn zeros(length: usize) -> Self {
        let storage = vec![0.0; length + LINE];
        let start = storage.as_ptr().align_offset(LINE * size_of::<f32>()) % LINE;
        Self { storage, start, length }
    }

    pub(crate) fn copy_of(values: &[f32]) -> Self {
        let mut buffer = Self::zeros(values.len());
        buffer.copy_from_slice(values);
        buffer
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.storage[self.start..][..self.length]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.storage[self.start..][..self.length]
    }
}
