//! A real hub on loopback, with real sites where the command line matters and mock models where a fault does.

mod access;
mod faults;
pub mod http;
mod limits;
mod mock;
mod operating;
mod policy;
mod relay;
pub mod rig;
mod routes;
mod serving;
mod traffic;
