//! Just enough HTTP to send what no client library would.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use serde_json::Value;

use super::rig::PATIENCE;
use crate::support::assert_mentions;

pub fn connect(port: u16) -> TcpStream {
    let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

pub struct Request {
    port: u16,
    head: String,
}

impl Request {
    /// `line` is a method and a path.
    pub fn new(port: u16, line: &str) -> Self {
        Self { port, head: format!("{line} HTTP/1.1\r\nhost: localhost\r\n") }
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.head += &format!("{name}: {}\r\n", value.to_string());
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", format!("Bearer {token}"))
    }

    /// Sends the head alone.
    pub fn begin(self) -> TcpStream {
        let mut stream = connect(self.port);
        stream.write_all(format!("{}\r\n", self.head).as_bytes()).unwrap();
        stream
    }

    pub fn send(self, body: impl AsRef<[u8]>) -> Response {
        let mut stream = self.header("content-length", body.as_ref().len()).begin();
        stream.write_all(body.as_ref()).unwrap();
        Response::read(&stream)
    }
}

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Response {
    pub fn read(stream: &TcpStream) -> Self {
        let (head, body) = read_message(&mut BufReader::new(stream)).expect("a response");
        Self { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    /// Expects status 200.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    pub fn assert_refusal(&self, status: u16, parts: &[&str]) {
        assert_eq!(self.status, status, "{}", self.text());
        assert_mentions(serde_json::from_slice::<Value>(&self.body).unwrap()["error"].as_str().unwrap(), parts);
    }
}

/// The head and the body of the next request or response.
pub fn read_message(reader: &mut impl BufRead) -> Option<(String, Vec<u8>)> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|&length| length > 0)?;
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).map_or(0, |n| n.parse().unwrap());
    let mut body = Vec::new();
    reader.take(length).read_to_end(&mut body).ok()?;
    Some((head, body))
}
