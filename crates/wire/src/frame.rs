//! A binary message is a run of sections, each a little-endian u32 length and that many bytes. A section holds JSON,
//! little-endian numbers or another message. Numbers travel as their bits, so nothing is rounded on the way.

use std::mem::take;

use serde::{Serialize, de::DeserializeOwned};

use crate::Malformed;

/// The arrays within a message that travel behind its JSON, each with its number of values per row.
#[derive(Default)]
pub(crate) struct Arrays<'a> {
    numbers: Vec<(&'a mut Vec<f64>, usize)>,
    flags: Vec<(&'a mut Vec<bool>, usize)>,
}

impl<'a> Arrays<'a> {
    pub fn numbers(&mut self, width: usize, arrays: impl IntoIterator<Item = &'a mut Vec<f64>>) {
        self.numbers.extend(arrays.into_iter().map(|array| (array, width)));
    }

    pub fn flags(&mut self, width: usize, arrays: impl IntoIterator<Item = &'a mut Vec<bool>>) {
        self.flags.extend(arrays.into_iter().map(|array| (array, width)));
    }
}

/// The JSON of `message` with its arrays left empty, and then a section for each: first numbers, then flags.
pub(crate) fn encode<T: Serialize>(mut message: T, arrays_of: impl FnOnce(&mut T) -> Arrays<'_>) -> Vec<u8> {
    let arrays = arrays_of(&mut message);
    let numbers: Vec<_> = arrays.numbers.into_iter().map(|(array, _)| take(array)).collect();
    let flags: Vec<_> = arrays.flags.into_iter().map(|(array, _)| take(array)).collect();
    let mut writer = Writer::default();
    writer.json(&message);
    numbers.iter().for_each(|values| writer.numbers(values));
    flags.iter().for_each(|values| writer.items(values, |flag| [u8::from(flag)]));
    writer.finish()
}

#[derive(Default)]
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.length(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    pub fn json(&mut self, value: &impl Serialize) {
        self.bytes(&to_json(value));
    }

    pub fn numbers(&mut self, values: &[f64]) {
        self.items(values, f64::to_le_bytes);
    }

    pub fn codes(&mut self, values: &[u32]) {
        self.items(values, u32::to_le_bytes);
    }

    pub fn finish(self) -> Vec<u8> {
        self.0
    }

    fn items<T: Copy, const SIZE: usize>(&mut self, values: &[T], to_bytes: impl Fn(T) -> [u8; SIZE]) {
        self.length(values.len() * SIZE);
        let start = self.0.len();
        self.0.resize(start + values.len() * SIZE, 0);
        self.0[start..].as_chunks_mut().0.iter_mut().zip(values).for_each(|(slot, &value)| *slot = to_bytes(value));
    }

    /// A length past u32 saturates; such a message is far beyond every limit, and is refused for its size.
    fn length(&mut self, length: usize) {
        self.0.extend(u32::try_from(length).unwrap_or(u32::MAX).to_le_bytes());
    }
}

/// Allocates only in proportion to the bytes that it is given, whatever they claim.
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let split = self.0.split_first_chunk();
        let split = split.and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
        let section;
        (section, self.0) = split.ok_or(Malformed("it is cut short"))?;
        Ok(section)
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T, Malformed> {
        parse_json(self.bytes()?)
    }

    pub fn numbers(&mut self, rows: usize) -> Result<Vec<f64>, Malformed> {
        self.items(rows, f64::from_le_bytes)
    }

    pub fn codes(&mut self, rows: usize) -> Result<Vec<u32>, Malformed> {
        self.items(rows, u32::from_le_bytes)
    }

    /// Reads the rest of a message that [`encode`] wrote into the arrays of its JSON.
    pub fn fill(mut self, arrays: Arrays<'_>, rows: usize) -> Result<(), Malformed> {
        for (array, width) in arrays.numbers {
            *array = self.numbers(rows * width)?;
        }
        for (array, width) in arrays.flags {
            *array = self.items(rows * width, |[byte]| byte != 0)?;
        }
        self.finish()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finish(self) -> Result<(), Malformed> {
        if self.is_empty() { Ok(()) } else { Err(Malformed("it has bytes past its end")) }
    }

    fn items<T, const SIZE: usize>(
        &mut self,
        rows: usize,
        from_bytes: impl Fn([u8; SIZE]) -> T,
    ) -> Result<Vec<T>, Malformed> {
        match self.bytes()?.as_chunks() {
            (items, []) if items.len() == rows => Ok(items.iter().copied().map(from_bytes).collect()),
            _ => Err(Malformed("it does not hold one value per row")),
        }
    }
}

pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("messages have text keys only")
}

pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    serde_json::from_slice(bytes).map_err(|_| Malformed("its JSON is not of the expected shape"))
}
