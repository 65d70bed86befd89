//! Text in any encoding, as UTF-8. A byte that does not fit its encoding is reported, and never replaced.

use std::io::{self, BufRead, BufReader, Read};

use confero_notice::Remedy;
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::bytes::{Bytes, peek};
use crate::Fault;

/// How much of a text file shows its format, separator and header.
const SAMPLE_BYTES: u64 = 256 << 10;
const BUFFER_BYTES: usize = 64 << 10;
/// The bytes of UTF-8's byte-order mark.
const LONGEST_MARK: u64 = 3;

/// UTF-8, not yet validated.
pub struct Text {
    /// A copy of the first bytes.
    pub sample: Vec<u8>,
    pub bytes: Box<dyn BufRead>,
}

pub fn encoding_named(label: &str) -> Result<&'static Encoding, Fault> {
    let unknown = || format!("there is no encoding {label:?}; try windows-1252, latin1, shift_jis or utf-16le");
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| Fault::unreadable(unknown(), None))
}

impl Text {
    /// A byte-order mark overrules the encoding that is `named`.
    pub(super) fn decode(bytes: Bytes, named: Option<&'static Encoding>) -> io::Result<Self> {
        let (start, mut bytes) = peek(bytes, LONGEST_MARK)?;
        let (encoding, mark_length) = Encoding::for_bom(&start).unwrap_or((named.unwrap_or(UTF_8), 0));
        bytes.read_exact(&mut vec![0; mark_length])?;
        if encoding != UTF_8 {
            let decoder = Some(encoding.new_decoder_without_bom_handling());
            // The decoder needs room for a whole character, however little is asked for.
            bytes = Box::new(BufReader::new(Decoded { bytes: BufReader::new(bytes), decoder, line: 1 }));
        }
        let (sample, bytes) = peek(bytes, SAMPLE_BYTES)?;
        Ok(Self { sample, bytes: Box::new(BufReader::with_capacity(BUFFER_BYTES, bytes)) })
    }
}

struct Decoded {
    bytes: BufReader<Bytes>,
    /// `None` at the end.
    decoder: Option<Decoder>,
    line: usize,
}

impl Read for Decoded {
    fn read(&mut self, text: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let bytes = self.bytes.fill_buf()?;
            let is_last = bytes.is_empty();
            let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, text, is_last);
            self.bytes.consume(read);
            self.line += memchr::memchr_iter(b'\n', &text[..written]).count();
            match result {
                DecoderResult::Malformed(..) => {
                    let cause = format!("row {} is not {} text", self.line, decoder.encoding().name());
                    return Err(io::Error::other(Fault::unreadable(cause, Remedy::CorrectEncoding)));
                }
                DecoderResult::InputEmpty if is_last => self.decoder = None,
                DecoderResult::InputEmpty | DecoderResult::OutputFull => {}
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}
