//! A real hub on loopback, with real sites where the command line matters and mock models where a fault does.

mod access;
mod by_file;
mod classes;
mod faults;
pub mod http;
mod learning;
mod limits;
mod mock;
mod operating;
mod outages;
mod policy;
mod protection;
mod proxies;
mod relay;
pub mod rig;
mod rounds;
mod routes;
mod serving;
mod survival;
mod traffic;
mod units;
mod validating;
mod versions;
