//! Gzip, with a limit on how far it unpacks.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::bytes::Bytes;
use crate::{Fault, limits};

/// `is_limited` makes it fail once it has unpacked too much.
pub fn unpack(bytes: Bytes, is_limited: bool) -> Bytes {
    Box::new(Unpacked { decoder: MultiGzDecoder::new(bytes.take(u64::MAX)), length: 0, is_limited })
}

struct Unpacked {
    /// `Take` is there to count the packed bytes.
    decoder: MultiGzDecoder<io::Take<Bytes>>,
    length: u64,
    is_limited: bool,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_limited {
            let packed = u64::MAX - self.decoder.get_ref().limit();
            limits::check_unpacked(packed, self.length).map_err(io::Error::other)?;
        }
        let length = self.decoder.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput => io::Error::other(Fault::damaged("gzip", error)),
            _ => error,
        })?;
        self.length += length as u64;
        Ok(length)
    }
}
