//! Bounds on what is trained and what is read.

/// The most floats that a model's networks, with a copy per pass for a noise on weights, may take.
pub(crate) const MOST_NUMBERS: usize = 100_000_000;
pub(crate) const MOST_NETWORKS: usize = 64;
/// A wider table gets no trees. No parameter stands for an input of theirs, so nothing else bounds those.
pub(crate) const MOST_TREE_INPUTS: usize = 20_000;
pub(crate) const MOST_FILE_BYTES: u64 = 512 << 20;
/// The latest format of the model file.
pub(crate) const NEWEST_FORMAT: u32 = 3;
/// safetensors takes headers of 100 MB, and escapes each quote in ours.
pub(crate) const MOST_HEADER_BYTES: usize = 99_000_000;
