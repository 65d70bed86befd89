//! JSON as clients really write it.

use std::borrow::Cow;

use confero_wire::Refusal;
use serde::de::DeserializeOwned;

use super::bad_request;
use crate::admission::Ticket;

/// What one value costs once parsed, with room for the vector that holds it to grow.
const VALUE_BYTES: usize = 160;

/// Parses a request, after reserving the memory that this takes.
pub fn parse<T: DeserializeOwned>(text: &[u8], ticket: &mut Ticket) -> Result<T, Refusal> {
    ticket.reserve(VALUE_BYTES * text.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count())?;
    serde_json::from_slice(&null_for_non_finite(text))
        .map_err(|error| bad_request(format!("the JSON is wrong: {error}")))
}

/// Python, and so tritonclient, writes bare `NaN` and `Infinity`, which JSON does not have.
fn null_for_non_finite(text: &[u8]) -> Cow<'_, [u8]> {
    let (mut clean, mut copied) = (Vec::new(), 0);
    let (mut position, mut in_string) = (0, false);
    while let Some(&byte) = text.get(position) {
        let words = [b"NaN".as_slice(), b"Infinity", b"-Infinity"];
        let mut step = 1;
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => step = 2,
            b'N' | b'I' | b'-' if !in_string => {
                if let Some(word) = words.into_iter().find(|word| text[position..].starts_with(word)) {
                    clean.extend_from_slice(&text[copied..position]);
                    clean.extend_from_slice(b"null");
                    (step, copied) = (word.len(), position + word.len());
                }
            }
            _ => {}
        }
        position += step;
    }
    if copied == 0 { text.into() } else { [&clean, &text[copied..]].concat().into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_words_become_null() {
        let text = br#"[1,NaN,-Infinity,-2,"NaN","\"NaN\\",Infinity]"#;
        assert_eq!(&*null_for_non_finite(text), br#"[1,null,null,-2,"NaN","\"NaN\\",null]"#);
    }
}
