//! Reads files as people save them.

mod arff;
mod cells;
mod chunks;
mod damage;
mod folders;
mod forms;
mod json_lines;
mod layout;
mod packed;
mod round_trips;
mod support;
