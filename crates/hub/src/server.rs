//! Listening, serving and draining.

use std::{
    fs::File,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener},
    path::Path,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use axum_server::{
    Handle,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use confero_wire::HubUrl;
use jiff::Timestamp;
use tokio::{net::TcpSocket, time::Instant};

use crate::{
    HubError, Limits, State, admission::Admission, allocator, connections::Connections, hub::Hub, routes,
    upkeep::Upkeep,
};

/// For the TLS handshake, and again for a connection's first request.
const GREETING_TIMEOUT: Duration = Duration::from_secs(5);
/// For responses that are still being sent when the last query has ended.
const LAST_WRITES: Duration = Duration::from_secs(10);
/// Room for every site to come back at once.
const BACKLOG: u32 = 2048;

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// By default the port of the hub's URL: on loopback if its host is, else on every IPv4 address.
    pub listen: Option<SocketAddr>,
    /// Leaves TLS to a reverse proxy on the same machine.
    pub plain_http: bool,
    /// For queries that set none.
    pub deadline: Duration,
    pub limits: Limits,
}

impl Settings {
    pub const DEFAULT: Self =
        Self { listen: None, plain_http: false, deadline: Duration::from_secs(10), limits: Limits::DEFAULT };
}

/// A hub that has its port.
pub struct Server {
    listener: TcpListener,
    upkeep: Upkeep,
    _claim: File,
}

impl Server {
    /// Must be called within a tokio runtime.
    pub fn bind(folder: &Path, settings: Settings) -> Result<Self, HubError> {
        let state = State::open(folder)?;
        let claim = state.claim()?;
        let address = settings.listen.unwrap_or_else(|| default_address(state.url()));
        let tls = if !(settings.plain_http || state.url().is_plain()) {
            let identity = state.fresh_identity(Timestamp::now())?;
            let config = RustlsConfig::from_config(identity.tls(state.url())?);
            Some((identity, config))
        } else if address.ip().is_loopback() {
            None
        } else {
            let advice = format!("--listen 127.0.0.1:{}", address.port());
            return Err(HubError::Input(format!("plain HTTP is for loopback only, not for {address}: use {advice}")));
        };
        // Before the port opens, so that `hub status` never shows what a killed hub left behind.
        state.note_presence(&[])?;
        let listener = listen(address).map_err(|cause| HubError::Listen { address, cause })?;
        let hub = Arc::new(Hub::new(State::open(folder)?, Admission::new(settings.limits), settings.deadline));
        Ok(Self { listener, upkeep: Upkeep { hub, state, tls }, _claim: claim })
    }

    /// Serves until `stop` completes, then finishes the queries in flight.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), HubError> {
        allocator::configure();
        self.announce()?;
        let (hub, tls) = (Arc::clone(&self.upkeep.hub), self.upkeep.tls.as_ref().map(|(_, config)| config.clone()));
        let (keep_going, stopped) = mpsc::channel();
        let upkeep = thread::Builder::new().name("upkeep".into()).spawn(move || self.upkeep.run(&stopped))?;
        let handle = Handle::new();
        let drain = async {
            stop.await;
            tracing::info!(queries = hub.admission.in_flight(), "draining");
            hub.admission.drain().await;
            handle.graceful_shutdown(Some(LAST_WRITES));
            hub.sessions.sweep(Instant::now(), |_, _| false);
            Ok(())
        };
        let outcome = tokio::try_join!(serve(self.listener, &hub, tls, handle.clone()), drain);
        drop(keep_going);
        let _ = upkeep.join();
        tracing::info!("stopped");
        Ok(outcome.map(drop)?)
    }

    fn announce(&self) -> io::Result<()> {
        let (bound, url, tls) = (self.listener.local_addr()?, self.upkeep.state.url(), self.upkeep.tls.is_some());
        tracing::info!(%bound, advertised = %url, tls, "listening");
        if bound.ip().is_loopback() && !url.is_loopback() {
            tracing::warn!(%bound, advertised = %url, "listening on loopback: sites and clients reach it only through a reverse proxy");
        } else if url.is_loopback() && !bound.ip().is_loopback() {
            tracing::warn!(%bound, advertised = %url, "invitations name loopback, which no other machine can reach");
        }
        Ok(())
    }
}

async fn serve(
    listener: TcpListener,
    hub: &Arc<Hub>,
    tls: Option<RustlsConfig>,
    handle: Handle<SocketAddr>,
) -> io::Result<()> {
    let limits = hub.admission.limits;
    let connections = Connections::new(Arc::clone(&hub.admission));
    let greeting = GREETING_TIMEOUT.min(limits.read_timeout);
    let mut server = axum_server::from_tcp(listener)?.http1_only().handle(handle).first_request_timeout(greeting);
    server.http_builder().http1().header_read_timeout(limits.read_timeout).max_buf_size(64 << 10);
    let service = routes::router(Arc::clone(hub)).into_make_service();
    match tls {
        Some(config) => {
            server
                .acceptor(RustlsAcceptor::new(config).handshake_timeout(greeting).acceptor(connections))
                .serve(service)
                .await
        }
        None => server.acceptor(connections).serve(service).await,
    }
}

/// The URL's host is never resolved for this: many machines map their own name to loopback.
fn default_address(url: &HubUrl) -> SocketAddr {
    let ip = match (url.host().parse::<IpAddr>(), url.is_loopback()) {
        (Ok(ip), true) => ip,
        (Err(_), true) => Ipv4Addr::LOCALHOST.into(),
        (Ok(IpAddr::V6(_)), false) => Ipv6Addr::UNSPECIFIED.into(),
        (_, false) => Ipv4Addr::UNSPECIFIED.into(),
    };
    SocketAddr::new(ip, url.port())
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this option would let a second process take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)?.into_std()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loopback_url_listens_on_loopback() {
        let address = |url: &str| default_address(&url.parse().unwrap()).to_string();
        assert_eq!(address("https://hub.example.org"), "0.0.0.0:443");
        assert_eq!(address("https://localhost:8443"), "127.0.0.1:8443");
        assert_eq!(address("http://[::1]:8080"), "[::1]:8080");
    }
}
