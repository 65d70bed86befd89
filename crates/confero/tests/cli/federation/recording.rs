//! Traffic that a release sent and got, which `record.py` beside it recorded, and a hub that plays it.

use std::{
    collections::VecDeque,
    fs,
    io::{BufReader, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use serde_json::Value;

use super::{
    http::{Request, Response, read_message},
    rig::free_port,
};

pub fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

#[derive(Clone)]
pub struct Recording(Value);

impl Recording {
    /// That of protocol 1.
    pub fn load() -> Self {
        let mut recording = Self::named("protocol-1/traffic.json");
        recording.0["model"] = "format-1/north.model".into();
        recording.0["policy"] = "version = 1\nbudget.total = 7".into();
        recording
    }

    pub fn named(name: &str) -> Self {
        Self(serde_json::from_slice(&fs::read(released(name)).unwrap()).unwrap())
    }

    /// Those of every protocol in which only site `north` serves.
    pub fn of_one_site() -> [Self; 3] {
        [Self::load(), Self::named("protocol-2/numbers.json"), Self::named("protocol-2/classes.json")]
    }

    /// The model that `north` served.
    pub fn model(&self) -> PathBuf {
        released(self.0["model"].as_str().unwrap())
    }

    pub fn policy(&self) -> &str {
        self.0["policy"].as_str().unwrap_or("version = 1")
    }

    /// Each run of `confero predict`: its `rows`, `flags`, exit `status` and `stdout`.
    pub fn runs(&self) -> &[Value] {
        self.0["runs"].as_array().unwrap()
    }

    /// The exchanges whose method and path hold `part`, in order.
    pub fn calls(&self, part: &str) -> Vec<Exchange> {
        let all = self.0["exchanges"].as_array().unwrap().iter();
        all.filter(|exchange| exchange["call"].as_str().unwrap().contains(part)).cloned().map(Exchange).collect()
    }

    pub fn last(&self, part: &str) -> Exchange {
        self.calls(part).pop().unwrap()
    }

    /// What clients asked, each of which became one job. `learn` asked last.
    pub fn queries(&self) -> Vec<Exchange> {
        [self.calls("/wire/query"), self.calls("/wire/answers")].concat()
    }

    /// The polls that got jobs.
    pub fn batches(&self) -> Vec<Exchange> {
        let has_jobs = |poll: &Exchange| poll.0["response"]["status"] == 200 && !poll.response_body().is_empty();
        self.calls("/wire/poll").into_iter().filter(has_jobs).collect()
    }

    /// The polls that brought replies.
    pub fn replies(&self) -> Vec<Exchange> {
        self.calls("/wire/poll").into_iter().filter(|poll| !poll.request_body().is_empty()).collect()
    }

    /// The description that the first client got.
    pub fn description(&self) -> Exchange {
        let client = self.last("/wire/query");
        self.calls("/wire/describe").into_iter().find(|it| it.has_caller_of(&client)).unwrap()
    }
}

#[derive(Clone)]
pub struct Exchange(Value);

impl Exchange {
    pub fn request_body(&self) -> Vec<u8> {
        from_hex(&self.0["body"])
    }

    pub fn response_body(&self) -> Vec<u8> {
        from_hex(&self.0["response"]["body"])
    }

    pub fn has_caller_of(&self, other: &Self) -> bool {
        self.0["headers"]["authorization"] == other.0["headers"]["authorization"]
    }

    /// The recorded request, with this credential and session in place of the recorded ones.
    pub fn request(&self, port: u16, credential: &str, session: &Value) -> Request {
        let mut call = self.0["call"].as_str().unwrap().to_owned();
        if let (Some(start), Some(end)) = (call.find("session="), call.find('&')) {
            call.replace_range(start..end, &format!("session={session}"));
        }
        let mut request = Request::new(port, &call);
        for (name, value) in self.0["headers"].as_object().unwrap() {
            request = match name.as_str() {
                "authorization" => request.bearer(credential),
                "content-length" => request,
                _ => request.header(name, value.as_str().unwrap()),
            };
        }
        request
    }

    #[track_caller]
    pub fn assert_same_status_and_protocol(&self, response: &Response) {
        assert_eq!(response.status, self.0["response"]["status"], "{}", String::from_utf8_lossy(&response.body));
        assert!(response.head.contains(&protocol_line(&self.0["response"])), "{}", response.head);
    }

    fn response(&self) -> Vec<u8> {
        let response = &self.0["response"];
        let mut head = format!("HTTP/1.1 {} \r\nconnection: close\r\n", response["status"]);
        for (name, value) in response["headers"].as_object().unwrap() {
            head += &format!("{name}: {}\r\n", value.as_str().unwrap());
        }
        [head.as_bytes(), b"\r\n", &self.response_body()].concat()
    }
}

fn protocol_line(message: &Value) -> String {
    format!("confero-protocol: {}\r\n", message["headers"]["confero-protocol"].as_str().unwrap())
}

fn path_of(head: &str) -> &str {
    head.split([' ', '?']).nth(1).unwrap()
}

fn from_hex(text: &Value) -> Vec<u8> {
    let pairs = text.as_str().unwrap().as_bytes().chunks(2);
    pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap()).collect()
}

/// Answers each call as the released hub did, whatever its body.
pub struct RecordedHub {
    pub url: String,
    /// A longer poll gets 413, as from a proxy.
    pub longest_poll: AtomicUsize,
    port: u16,
    pub recording: Recording,
    /// The responses with jobs, and those to queries, that are still to be given.
    batches: Mutex<VecDeque<Exchange>>,
    queries: Mutex<VecDeque<Exchange>>,
    /// The head and the body of each request.
    heard: Mutex<Vec<(String, Vec<u8>)>>,
    closed: AtomicBool,
}

impl RecordedHub {
    /// Runs `test` against a hub of protocol 1 that gives the recorded responses to queries from number `first_query` on.
    pub fn play(first_query: usize, test: impl FnOnce(&Self)) {
        Self::play_from(Recording::load(), first_query, test);
    }

    pub fn play_from(recording: Recording, first_query: usize, test: impl FnOnce(&Self)) {
        let port = free_port();
        let hub = Arc::new(Self {
            url: format!("http://127.0.0.1:{port}"),
            longest_poll: usize::MAX.into(),
            port,
            batches: Mutex::new(recording.batches().into()),
            queries: Mutex::new(recording.queries().into_iter().skip(first_query).collect()),
            recording,
            heard: Mutex::default(),
            closed: false.into(),
        });
        let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
        let serving = Arc::clone(&hub);
        thread::spawn(move || {
            for caller in listener.incoming().flatten().take_while(|_| !serving.closed.load(SeqCst)) {
                serving.answer(&caller);
            }
        });
        test(&hub);
        hub.closed.store(true, SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", hub.port));
        // A caller starts with the oldest version, and the released hub then refuses any but the one that it agreed to.
        let [oldest, agreed] = ["/wire/join", "/wire/hello"].map(|call| protocol_line(&hub.recording.last(call).0));
        for (head, _) in hub.heard.lock().unwrap().iter() {
            let may_start = ["/wire/join", "/wire/describe"].contains(&path_of(head));
            assert!(head.contains(&agreed) || may_start && head.contains(&oldest), "{head}");
        }
    }

    /// The bodies, where there were any, of the requests whose head holds `part`.
    pub fn bodies(&self, part: &str) -> Vec<Vec<u8>> {
        let heard = self.heard.lock().unwrap();
        heard
            .iter()
            .filter(|(head, body)| head.contains(part) && !body.is_empty())
            .map(|(_, body)| body.clone())
            .collect()
    }

    fn answer(&self, mut caller: &TcpStream) {
        let Some((head, body)) = read_message(&mut BufReader::new(caller)) else { return };
        let path = path_of(&head).to_owned();
        if path == "/wire/poll" && body.len() > self.longest_poll.load(SeqCst) {
            let _ = caller.write_all(b"HTTP/1.1 413 \r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
            return;
        }
        let exchange = match path.as_str() {
            "/wire/query" | "/wire/answers" => self.queries.lock().unwrap().pop_front().unwrap(),
            "/wire/poll" => {
                let batch = head.contains("intent=wait").then(|| self.batches.lock().unwrap().pop_front());
                batch.flatten().unwrap_or_else(|| self.no_jobs())
            }
            "/wire/describe" => self.recording.description(),
            _ => self.recording.calls(&path).swap_remove(0),
        };
        self.heard.lock().unwrap().push((head, body));
        let _ = caller.write_all(&exchange.response());
    }

    fn no_jobs(&self) -> Exchange {
        thread::sleep(Duration::from_millis(50));
        self.recording.last("intent=leave")
    }
}
