//! What was public or stored at a release keeps working. `tests/released` is the record of it.

mod format_1;
mod format_2;
mod format_3;
mod rust_signatures;
mod state_3;
mod stored;
mod surface;

use crate::support::released;
