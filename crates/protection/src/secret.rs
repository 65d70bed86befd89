//! Randomness that nobody outside the site can draw again, and that the same table and seed always give.
//!
//! A part of it lasts while a table grows, so that averaging many retrainings does not wear the noise away. The rest is
//! fresh for each table, so that the difference between two retrainings is not the one row that changed.

use confero_smooth::standard_normal;
use confero_table::{Column, Table, name_key};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use sha2::{Digest, Sha256};

/// The lasting part follows from this many of a table's first rows, which adding rows at its end leaves as they are.
const FIRST_ROWS: usize = 32;
/// The share of a noise's variance that lasts.
const LASTING_SHARE: f64 = 0.75;

pub struct Secret {
    lasting: [u8; 32],
    fresh: [u8; 32],
}

impl Secret {
    /// The order of the table's columns changes nothing.
    pub fn of(table: &Table, seed: u64) -> Self {
        let key =
            |digest: [u8; 32]| Sha256::new().chain_update(seed.to_le_bytes()).chain_update(digest).finalize().into();
        Self { lasting: key(unordered_digest(&first_rows(table))), fresh: key(unordered_digest(table)) }
    }

    /// 16 bits by which the holder of a table knows a model of it again, also after more rows were added.
    pub fn source_tag(table: &Table) -> u16 {
        let tag = Sha256::new().chain_update("source").chain_update(unordered_digest(&first_rows(table))).finalize();
        u16::from_le_bytes([tag[0], tag[1]])
    }

    /// An independent stream for each `label`.
    pub fn lasting(&self, label: &str) -> ChaCha8Rng {
        stream(&self.lasting, "lasting", label)
    }

    pub fn fresh(&self, label: &str) -> ChaCha8Rng {
        stream(&self.fresh, "fresh", label)
    }

    pub fn normals(&self, label: &str) -> Normals {
        Normals { lasting: self.lasting(label), fresh: self.fresh(label) }
    }
}

/// Standard normal numbers, each with a lasting and a fresh part.
pub struct Normals {
    lasting: ChaCha8Rng,
    fresh: ChaCha8Rng,
}

impl Normals {
    pub fn draw(&mut self) -> f64 {
        LASTING_SHARE.sqrt() * standard_normal(&mut self.lasting)
            + (1.0 - LASTING_SHARE).sqrt() * standard_normal(&mut self.fresh)
    }
}

fn stream(key: &[u8; 32], part: &str, label: &str) -> ChaCha8Rng {
    ChaCha8Rng::from_seed(Sha256::new().chain_update(key).chain_update(part).chain_update(label).finalize().into())
}

fn first_rows(table: &Table) -> Table {
    table.take(0..table.rows().min(FIRST_ROWS))
}

fn unordered_digest(table: &Table) -> [u8; 32] {
    let mut columns: Vec<(&str, &Column)> = table.columns().collect();
    columns.sort_by_cached_key(|(name, _)| name_key(name));
    digest(columns)
}

/// SHA-256 of some columns' names and cells.
pub fn digest<'a>(columns: impl IntoIterator<Item = (&'a str, &'a Column)>) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for (name, column) in columns {
        hasher.update(format!("{name:?}"));
        match column {
            Column::Numbers(values) | Column::Dates(values) => {
                values.iter().for_each(|&value| hasher.update(value_bits(value).to_le_bytes()));
            }
            Column::Levels(levels) => {
                hasher.update(format!("{:?}", levels.texts()));
                levels.codes().iter().for_each(|code| hasher.update(code.to_le_bytes()));
            }
        }
    }
    hasher.finalize().into()
}

/// The same for all gaps, and for both zeros.
pub fn value_bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}
