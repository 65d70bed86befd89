//! Sessions under faults.
