//! Reads files as people save them.

mod arff;
mod cells;
mod chunks;
mod damage;
mod forms;
mod layout;
mod round_trips;
mod support;
