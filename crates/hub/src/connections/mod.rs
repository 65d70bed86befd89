//! Keeps the connections within their limit.
//!
//! When the limit is reached, a new connection takes the place of an idle one, from the address that has the most. So
//! no address can shut others out, and yet any may use the whole limit, as a reverse proxy must.

mod stream;

use std::{
    collections::HashMap,
    io,
    net::{IpAddr, Ipv6Addr},
    sync::Arc,
    time::Instant,
};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::admission::Admission;

/// Connections past the limit that are let in just to be told so. Any more are closed without a word.
const OVERFLOW: usize = 16;
/// So many idle connections are left alone: they may be just about to send a request.
const SPARED: usize = 16;

#[derive(Clone)]
pub(crate) struct Connections {
    admission: Arc<Admission>,
    open: Arc<Mutex<Open>>,
}

#[derive(Default)]
struct Open {
    next_id: u64,
    within_limit: HashMap<u64, Entry>,
    overflow: usize,
}

struct Entry {
    address: IpAddr,
    /// How many [`InUse`] it has. With none, it is idle.
    uses: usize,
    last_used: Instant,
    /// Dropping it closes the connection.
    _keep_open: oneshot::Sender<()>,
}

/// Comes with each request.
#[derive(Clone)]
pub(crate) struct Connection {
    open: Arc<Mutex<Open>>,
    /// `None` if it is past the limit.
    id: Option<u64>,
}

/// Keeps a connection from being taken as idle, while it carries a client's query or a site's poll.
pub(crate) struct InUse(Connection);

impl Connections {
    pub fn new(admission: Arc<Admission>) -> Self {
        Self { admission, open: Arc::default() }
    }

    /// The receiver, if any, ends when the connection is to be closed.
    fn add(&self, address: IpAddr) -> io::Result<(Connection, Option<oneshot::Receiver<()>>)> {
        let mut open = self.open.lock();
        let connection = |id| Connection { open: Arc::clone(&self.open), id };
        if open.within_limit.len() >= self.admission.limits.connections {
            match open.idlest() {
                Some(id) => drop(open.within_limit.remove(&id)),
                None if open.overflow < OVERFLOW => {
                    open.overflow += 1;
                    return Ok((connection(None), None));
                }
                None => return Err(io::Error::other("too many connections")),
            }
        }
        let (_keep_open, closed) = oneshot::channel();
        let id = open.next_id;
        open.next_id += 1;
        open.within_limit
            .insert(id, Entry { address: holder(address), uses: 0, last_used: Instant::now(), _keep_open });
        Ok((connection(Some(id)), Some(closed)))
    }
}

impl Open {
    /// The connection that has been idle longest, of the address with the most idle ones.
    fn idlest(&self) -> Option<u64> {
        let idle: Vec<_> = self.within_limit.iter().filter(|(_, entry)| entry.uses == 0).collect();
        if idle.len() <= SPARED {
            return None;
        }
        let mut counts: HashMap<IpAddr, usize> = HashMap::new();
        idle.iter().for_each(|(_, entry)| *counts.entry(entry.address).or_default() += 1);
        let rank = |entry: &Entry| (counts[&entry.address], std::cmp::Reverse(entry.last_used));
        idle.into_iter().max_by_key(|(_, entry)| rank(entry)).map(|(&id, _)| id)
    }
}

/// One host commonly has a whole /64 of IPv6 addresses.
fn holder(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl Connection {
    pub fn is_past_limit(&self) -> bool {
        self.id.is_none()
    }

    pub fn mark_in_use(&self) -> InUse {
        self.with_entry(|entry| entry.uses += 1);
        InUse(self.clone())
    }

    fn with_entry(&self, change: impl FnOnce(&mut Entry)) {
        let mut open = self.open.lock();
        if let Some(entry) = self.id.and_then(|id| open.within_limit.get_mut(&id)) {
            change(entry);
        }
    }

    /// Call once, when the socket closes.
    fn remove(&self) {
        let mut open = self.open.lock();
        match self.id {
            Some(id) => drop(open.within_limit.remove(&id)),
            None => open.overflow -= 1,
        }
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.with_entry(|entry| {
            entry.uses -= 1;
            entry.last_used = Instant::now();
        });
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;
    use crate::Limits;

    #[test]
    fn the_address_with_the_most_idle_connections_gives_up_its_oldest() {
        let connections = Connections::new(Admission::new(Limits { connections: 20, ..Limits::DEFAULT }));
        let add = |address: String| connections.add(address.parse().unwrap()).unwrap();
        let mut all = vec![add("192.0.2.1".into())];
        all.extend((0..19).map(|host| add(format!("2001:db8::{host}"))));
        let _in_use = all[1].0.mark_in_use();

        assert!(!add("192.0.2.2".into()).0.is_past_limit());
        let is_closed =
            all.iter_mut().map(|(_, closed)| closed.as_mut().unwrap().try_recv() == Err(TryRecvError::Closed));
        assert_eq!(is_closed.enumerate().filter(|(_, is_closed)| *is_closed).collect::<Vec<_>>(), [(2, true)]);

        let _all_in_use: Vec<InUse> = all.iter().map(|(connection, _)| connection.mark_in_use()).collect();
        assert!(add("192.0.2.2".into()).0.is_past_limit());
    }
}
