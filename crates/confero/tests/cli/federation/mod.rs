//! A real hub on loopback, with real sites where the command line matters and mock models where a fault does.

mod access;
mod faults;
mod http;
mod limits;
mod mock;
mod operating;
mod policy;
mod relay;
mod rig;
mod routes;
mod serving;
mod traffic;
