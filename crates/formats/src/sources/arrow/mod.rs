//! Parquet and Arrow IPC, which both come as batches of typed arrays.

mod batches;
mod cells;
pub mod hive;
pub mod ipc;
mod pandas;
pub mod parquet;
