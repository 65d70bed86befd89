//! What was public or stored at a release keeps working. `tests/released` is the record of it.

mod rust_signatures;
mod stored;
mod surface;

use std::path::{Path, PathBuf};

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}
