//! A socket that fails when its place is needed, or when its peer stops reading.

use std::{
    future::{self, Ready},
    io::{self, ErrorKind, IoSlice},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use axum::{Extension, middleware::AddExtension};
use axum_server::accept::Accept;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    sync::oneshot,
};
use tower_layer::Layer;

use super::{Connection, Connections};
use crate::admission::Admission;

pub(crate) struct Stream {
    socket: TcpStream,
    connection: Connection,
    /// Ends when the connection is to be closed.
    closed: Option<oneshot::Receiver<()>>,
    admission: Arc<Admission>,
    /// Runs while a write waits for the peer.
    stall: Option<Pin<Box<dyn Future<Output = ()> + Send>>>,
    /// Once set, every call fails with it.
    fault: Option<ErrorKind>,
}

impl<S> Accept<TcpStream, S> for Connections {
    type Stream = Stream;
    type Service = AddExtension<S, Connection>;
    type Future = Ready<io::Result<(Self::Stream, Self::Service)>>;

    fn accept(&self, socket: TcpStream, service: S) -> Self::Future {
        let added = socket.set_nodelay(true).and_then(|()| self.add(socket.peer_addr()?.ip()));
        future::ready(added.map(|(connection, closed)| {
            let service = Extension(connection.clone()).layer(service);
            let admission = Arc::clone(&self.admission);
            (Stream { socket, connection, closed, admission, stall: None, fault: None }, service)
        }))
    }
}

impl Stream {
    fn check_open(&mut self, context: &mut Context<'_>) -> io::Result<()> {
        if self.fault.is_none()
            && let Some(closed) = &mut self.closed
            && Pin::new(closed).poll(context).is_ready()
        {
            self.fault = Some(ErrorKind::ConnectionAborted);
        }
        self.fault.map_or(Ok(()), |fault| Err(fault.into()))
    }

    fn wait_for_stall(&mut self, context: &mut Context<'_>) -> Poll<io::Result<usize>> {
        let admission = Arc::clone(&self.admission);
        let stall = async move { admission.give_up_after(admission.limits.write_timeout).await };
        ready!(self.stall.get_or_insert_with(|| Box::pin(stall)).as_mut().poll(context));
        tracing::warn!("closed a connection whose peer does not read its response");
        self.fault = Some(ErrorKind::TimedOut);
        // Otherwise the kernel would go on holding what is unsent.
        self.socket.set_zero_linger()?;
        Poll::Ready(Err(ErrorKind::TimedOut.into()))
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.check_open(context)?;
        Pin::new(&mut self.socket).poll_read(context, buffer)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.check_open(context)?;
        let written = Pin::new(&mut self.socket).poll_write_vectored(context, slices);
        if written.is_pending() {
            return self.wait_for_stall(context);
        }
        self.stall = None;
        written
    }

    /// Otherwise hyper would copy each response into a buffer of its own, which no limit counts.
    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.connection.remove();
    }
}
