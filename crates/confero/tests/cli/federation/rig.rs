//! A hub in a fresh folder, and ways to add sites and clients to it.

use std::{
    fs::{self, File},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::{Child, Command, Output},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use confero_answers::{Answerer, Shared};
use confero_fusion::{FusionOptions, Predictions};
use confero_site::{Control, SiteError};
use confero_table::Table;
use confero_wire::{Client, QueryOptions};
use serde_json::Value;

use super::{
    http::{Request, Response},
    mock::counting,
};
use crate::support::{Folder, Printed, site_csv};

/// Far more than anything needs, so that a loaded machine fails no test.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Below the range of outgoing ports, so that nothing takes it while a hub restarts, and below that of the stored hubs.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = |_| (10_000 + (std::process::id() % 100 * 200 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 19_400) as u16;
    (0..1000).map(next).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

/// A running program, which is killed when this is dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn wait_for_log(&self, text: &str) {
        wait_until(&format!("{} has {text:?}", self.log.display()), || self.log().contains(text));
    }

    pub fn terminate(&self) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]).status().unwrap().success()
        );
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        wait_until("the process ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if thread::panicking() {
            eprintln!("--- {}\n{}", self.log.display(), self.log());
        }
    }
}

/// A site on a thread of the test, which is told to stop when this is dropped.
pub struct Site {
    pub control: Control,
    thread: Option<JoinHandle<Result<(), SiteError>>>,
}

impl Site {
    pub fn outcome(mut self) -> Result<(), SiteError> {
        let thread = self.thread.take().unwrap();
        wait_until("the site ends", || thread.is_finished());
        thread.join().unwrap()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.control.stop();
    }
}

pub struct Rig {
    pub hub: Option<Process>,
    pub folder: Folder,
    /// Where the hub listens.
    pub port: u16,
    /// What its invitations name.
    pub url: String,
    /// Of the client `analyst`.
    pub token: String,
}

impl Rig {
    pub fn tls() -> Self {
        let port = free_port();
        Self::init(port, &format!("https://localhost:{port}"), "").serving("")
    }

    /// Without TLS, so that a test can write and read the bytes.
    pub fn plain(flags: &str) -> Self {
        let port = free_port();
        Self::init(port, &format!("http://127.0.0.1:{port}"), "").serving(flags)
    }

    pub fn init(port: u16, url: &str, flags: &str) -> Self {
        Self::init_in(Folder::new(), port, url, flags)
    }

    pub fn init_in(folder: Folder, port: u16, url: &str, flags: &str) -> Self {
        folder.run(&format!("hub init --state hub --url {url} {flags}"));
        let token = folder.run("hub token analyst --state hub").stdout.trim().to_owned();
        Self { hub: None, folder, port, url: url.to_owned(), token }
    }

    pub fn serving(mut self, flags: &str) -> Self {
        self.hub = None;
        let hub = self.spawn("hub", &format!("hub serve --state hub --listen 127.0.0.1:{} {flags}", self.port));
        hub.wait_for_log("listening");
        self.hub = Some(hub);
        self
    }

    pub fn hub(&self) -> &Process {
        self.hub.as_ref().unwrap()
    }

    /// Runs `confero hub LINE`, and returns what it printed.
    pub fn operate(&self, line: &str) -> String {
        self.folder.run(&format!("hub {line} --state hub")).stdout.trim().to_owned()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.folder.command(line);
        command.env("CONFERO_TOKEN", &self.token).env("NO_PROXY", "localhost,127.0.0.1");
        command
    }

    pub fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    pub fn spawn(&self, name: &str, line: &str) -> Process {
        let log = self.folder.path(&format!("{name}.log"));
        Process { child: self.command(line).stderr(File::create(&log).unwrap()).spawn().unwrap(), log }
    }

    pub fn join(&self, name: &str) {
        let invitation = self.operate(&format!("invite {name}"));
        Printed::expecting(0, self.output(&format!("site join {invitation} --state {name}")));
    }

    /// Writes `NAME.model`, from simulated rows around `centre`.
    pub fn train(&self, name: &str, centre: f64, flags: &str) {
        self.folder.write(&format!("{name}.csv"), site_csv(120, centre));
        self.folder.run(&format!("train {name}.csv --target y --out {name}.model --recipe thesis --epochs 3 {flags}"));
    }

    /// `confero site serve` on `NAME.model`, once it is online.
    pub fn serve_model(&self, name: &str) -> Process {
        let site = self.spawn(name, &format!("site serve --state {name} --model {name}.model"));
        site.wait_for_log("\"serving\"");
        site
    }

    /// Trains a model with these flags, joins, and serves it.
    pub fn trained_site(&self, name: &str, centre: f64, flags: &str) -> Process {
        self.train(name, centre, flags);
        self.join(name);
        self.serve_model(name)
    }

    pub fn audit(&self, site: &str) -> Value {
        serde_json::from_str(&self.folder.run(&format!("site audit --json --state {site}")).stdout).unwrap()
    }

    pub fn start_site(&self, name: &str, model: impl Answerer + 'static) -> Site {
        let (folder, control) = (self.folder.path(name), Control::default());
        let steered = control.clone();
        let thread = thread::spawn(move || confero_site::serve(&folder, shared(model), None, &steered));
        Site { control, thread: Some(thread) }
    }

    /// Joins, serves, and waits until the site is online.
    pub fn site(&self, name: &str, model: impl Answerer + 'static) -> Site {
        self.join(name);
        let site = self.start_site(name, model);
        wait_until("the site is online", || site.control.is_online());
        site
    }

    pub fn client(&self) -> Client {
        self.client_with(&self.token)
    }

    pub fn client_with(&self, token: &str) -> Client {
        Client::connect(&self.url, token, Some(&self.folder.path("hub/ca.pem"))).unwrap()
    }

    pub fn ask(&self, rows: &Table) -> Predictions {
        self.client().predict(rows, &QueryOptions::default()).unwrap()
    }

    /// `confero predict` over the hub.
    pub fn predict(&self, flags: &str) -> Output {
        self.output(&format!("predict {flags} --hub {} --ca hub/ca.pem", self.url))
    }

    /// With the client's token, straight to a hub without TLS.
    pub fn request(&self, line: &str) -> Request {
        Request::new(self.port, line).bearer(&self.token)
    }

    pub fn post(&self, path: &str, body: &Value) -> Response {
        self.request(&format!("POST {path}")).send(body.to_string())
    }

    pub fn connect(&self) -> TcpStream {
        super::http::connect(self.port)
    }
}

pub fn shared(model: impl Answerer + 'static) -> Shared {
    Shared::new(Arc::new(model)).unwrap()
}

/// Asks for each site's part too.
pub fn explaining() -> QueryOptions {
    QueryOptions { fusion: FusionOptions { explain: true, ..FusionOptions::default() }, ..QueryOptions::default() }
}

/// Asks about one row on a thread of its own.
pub fn ask_meanwhile(client: Client) -> JoinHandle<Vec<f64>> {
    thread::spawn(move || client.predict(&counting(1), &QueryOptions::default()).unwrap().forecast.mean)
}
