//! Damage to a valid message, for fuzzing decoders here and in the hub.

use proptest::{collection::vec, prelude::*, sample::Index};

/// What lengths, counts and numbers in JSON go wrong with.
const TOKENS: [&str; 12] =
    ["0", "1", "-1", "7", "4294967295", "18446744073709551615", "1e308", "1e-320", "null", "[]", "\"\"", "NaN"];

#[derive(Debug, Clone)]
pub enum Mutation {
    Cut(Index),
    Remove(Index),
    Insert(Index, u8),
    Overwrite(Index, Vec<u8>),
    /// Replaces a run of digits, and mends the lengths of the sections around it so that the change gets past them.
    Number(Index, &'static str),
}

/// Lists of mutations, each to be applied to the original.
pub fn mutations() -> impl Strategy<Value = Vec<Vec<Mutation>>> {
    let bytes = prop_oneof![vec(any::<u8>(), 1..3), Just(vec![0xFF; 4]), Just(f64::INFINITY.to_le_bytes().to_vec())];
    let mutation = prop_oneof![
        1 => any::<Index>().prop_map(Mutation::Cut),
        1 => any::<Index>().prop_map(Mutation::Remove),
        1 => any::<(Index, u8)>().prop_map(|(at, byte)| Mutation::Insert(at, byte)),
        3 => (any::<Index>(), bytes).prop_map(|(at, bytes)| Mutation::Overwrite(at, bytes)),
        4 => (any::<Index>(), proptest::sample::select(&TOKENS[..])).prop_map(|(at, token)| Mutation::Number(at, token)),
    ];
    vec(vec(mutation, 1..3), 16)
}

impl Mutation {
    pub fn variants<'a>(lists: &'a [Vec<Self>], original: &'a [u8]) -> impl Iterator<Item = Vec<u8>> + 'a {
        lists.iter().map(|list| list.iter().fold(original.to_vec(), |bytes, mutation| mutation.apply(bytes)))
    }

    fn apply(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let length = bytes.len();
        match self {
            _ if length == 0 => {}
            Self::Cut(at) => bytes.truncate(at.index(length)),
            Self::Remove(at) => _ = bytes.remove(at.index(length)),
            Self::Insert(at, byte) => bytes.insert(at.index(length), *byte),
            Self::Overwrite(at, new) => {
                bytes[at.index(length)..].iter_mut().zip(new).for_each(|(old, new)| *old = *new)
            }
            Self::Number(at, token) => {
                let starts: Vec<_> =
                    (1..length).filter(|&i| bytes[i].is_ascii_digit() && !bytes[i - 1].is_ascii_digit()).collect();
                if !starts.is_empty() {
                    let start = *at.get(&starts);
                    let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                    mend_lengths(&mut bytes, start, token.len() as i32 - digits as i32);
                    bytes.splice(start..start + digits, token.bytes());
                }
            }
        }
        bytes
    }
}

/// Adds `growth` to the length of each section that holds `position`, at any depth.
fn mend_lengths(bytes: &mut [u8], position: usize, growth: i32) {
    let Some((prefix, rest)) = bytes.split_first_chunk_mut().filter(|_| position >= 4) else { return };
    let length = u32::from_le_bytes(*prefix);
    match rest.split_at_mut_checked(length as usize) {
        Some((section, _)) if position - 4 < section.len() => {
            *prefix = length.wrapping_add_signed(growth).to_le_bytes();
            mend_lengths(section, position - 4, growth);
        }
        Some((section, rest)) => mend_lengths(rest, position - 4 - section.len(), growth),
        None => {}
    }
}
