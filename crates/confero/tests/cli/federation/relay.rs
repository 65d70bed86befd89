//! A mock proxy in front of a hub: it records what callers send, and can cut or refuse them.

use std::{
    io::{BufReader, ErrorKind, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    http::read_message,
    rig::{Rig, free_port},
};

#[derive(Default)]
pub struct Conduct {
    /// Cuts a link over which nothing has passed for this long.
    pub idle_limit: Mutex<Option<Duration>>,
    /// Answers so many of the next connections with a 502 of its own.
    pub bad_gateways: AtomicUsize,
    /// Cuts the link in place of passing on the next bytes that hold this text.
    pub swallow: Mutex<Option<&'static str>>,
    pub cuts: AtomicUsize,
    /// What callers have sent, by connection.
    sent: Mutex<Vec<Vec<u8>>>,
    closed: AtomicBool,
}

pub struct Relay {
    pub conduct: Arc<Conduct>,
    port: u16,
}

impl Relay {
    /// A hub whose URL, with this scheme, leads through a relay.
    pub fn before_hub(scheme: &str) -> (Rig, Self) {
        let (port, hub_port, conduct) = (free_port(), free_port(), Arc::<Conduct>::default());
        let (listener, shared) = (TcpListener::bind(("127.0.0.1", port)).unwrap(), Arc::clone(&conduct));
        thread::spawn(move || {
            for caller in listener.incoming().flatten().take_while(|_| !shared.closed.load(SeqCst)) {
                let conduct = Arc::clone(&shared);
                thread::spawn(move || conduct.carry(&caller, hub_port));
            }
        });
        (Rig::init(hub_port, &format!("{scheme}://127.0.0.1:{port}"), "").serving(""), Self { conduct, port })
    }

    /// The head and the body of every request so far.
    pub fn requests(&self) -> Vec<(String, Vec<u8>)> {
        let sent = self.conduct.sent.lock().unwrap();
        sent.iter()
            .flat_map(|bytes| {
                let mut rest = bytes.as_slice();
                std::iter::from_fn(move || read_message(&mut rest))
            })
            .collect()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.conduct.closed.store(true, SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

impl Conduct {
    fn carry(&self, mut caller: &TcpStream, hub_port: u16) {
        if self.bad_gateways.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
            read_message(&mut BufReader::new(caller));
            let _ =
                caller.write_all(b"HTTP/1.1 502 Bad Gateway\r\nconnection: close\r\ncontent-length: 6\r\n\r\n<html>");
            return;
        }
        let Ok(hub) = TcpStream::connect(("127.0.0.1", hub_port)) else { return };
        let record = {
            let mut sent = self.sent.lock().unwrap();
            sent.push(Vec::new());
            sent.len() - 1
        };
        let last_active = Mutex::new(Instant::now());
        thread::scope(|scope| {
            scope.spawn(|| self.pump(&hub, caller, &last_active, None));
            self.pump(caller, &hub, &last_active, Some(record));
        });
    }

    fn pump(&self, mut from: &TcpStream, mut to: &TcpStream, last_active: &Mutex<Instant>, record: Option<usize>) {
        let _ = (from.set_read_timeout(Some(Duration::from_millis(50))), to.set_nodelay(true));
        let mut buffer = [0; 1 << 14];
        let is_cut = loop {
            let bytes = match from.read(&mut buffer) {
                Ok(length @ 1..) => &buffer[..length],
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    let idle = last_active.lock().unwrap().elapsed();
                    if self.idle_limit.lock().unwrap().is_some_and(|limit| idle > limit) {
                        break true;
                    }
                    continue;
                }
                _ => break false,
            };
            if self.swallow.lock().unwrap().take_if(|text| find(bytes, text).is_some()).is_some() {
                break true;
            }
            if let Some(record) = record {
                self.sent.lock().unwrap()[record].extend_from_slice(bytes);
            }
            *last_active.lock().unwrap() = Instant::now();
            if to.write_all(bytes).is_err() {
                break false;
            }
        };
        let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
        self.cuts.fetch_add(is_cut.into(), SeqCst);
    }
}

pub fn find(bytes: &[u8], part: impl AsRef<[u8]>) -> Option<usize> {
    bytes.windows(part.as_ref().len()).position(|window| window == part.as_ref())
}
