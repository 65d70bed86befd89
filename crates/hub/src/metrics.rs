//! Counters for Prometheus, and each site's recent health.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use parking_lot::Mutex;
use prometheus_client::{
    encoding::text,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use crate::admission::Admission;

/// How many of a site's latest replies its median latency is taken over.
const RECENT: usize = 101;

/// What became of a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum JobOutcome {
    Answered,
    Abstained,
    Late,
    Malformed,
    /// The site went away before it replied.
    Lost,
}

impl JobOutcome {
    pub const ALL: [Self; 5] = [Self::Answered, Self::Abstained, Self::Late, Self::Malformed, Self::Lost];

    pub fn name(self) -> &'static str {
        ["answered", "abstained", "late", "malformed", "lost"][self as usize]
    }
}

/// Each label's name and value.
type Labels<const N: usize> = [(&'static str, String); N];

fn job_labels(site: &str, outcome: JobOutcome) -> Labels<2> {
    [("site", site.into()), ("outcome", outcome.name().into())]
}

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    rows: Counter,
    query_seconds: Histogram,
    in_flight: Gauge,
    reserved_bytes: Gauge,
    jobs: Family<Labels<2>, Counter>,
    site_seconds: Family<Labels<1>, Histogram, fn() -> Histogram>,
    site_online: Family<Labels<1>, Gauge>,
    recent: Mutex<HashMap<String, VecDeque<Duration>>>,
}

impl Metrics {
    pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

    pub fn new() -> Self {
        let seconds: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 9));
        let mut metrics = Self {
            registry: Registry::with_prefix("confero"),
            requests: Family::default(),
            rows: Counter::default(),
            query_seconds: seconds(),
            in_flight: Gauge::default(),
            reserved_bytes: Gauge::default(),
            jobs: Family::default(),
            site_seconds: Family::new_with_constructor(seconds),
            site_online: Family::default(),
            recent: Mutex::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("requests", "HTTP requests by route and status", metrics.requests.clone());
        registry.register("rows", "Query rows that were sent to sites", metrics.rows.clone());
        registry.register("query_seconds", "Time from fanning out to fused", metrics.query_seconds.clone());
        registry.register("queries_in_flight", "Queries that are being served", metrics.in_flight.clone());
        registry.register("reserved_bytes", "Memory held by queries and responses", metrics.reserved_bytes.clone());
        registry.register("site_jobs", "Jobs by site and outcome", metrics.jobs.clone());
        registry.register("site_reply_seconds", "Time that a site took to reply", metrics.site_seconds.clone());
        registry.register("site_online", "1 if the site is connected", metrics.site_online.clone());
        metrics
    }

    pub fn count_request(&self, route: &str, status: u16) {
        self.requests.get_or_create(&[("route", route.into()), ("status", status.to_string())]).inc();
    }

    pub fn count_query(&self, rows: usize, took: Duration) {
        self.rows.inc_by(rows as u64);
        self.query_seconds.observe(took.as_secs_f64());
    }

    pub fn count_job(&self, site: &str, outcome: JobOutcome) {
        self.jobs.get_or_create(&job_labels(site, outcome)).inc();
    }

    pub fn time_reply(&self, site: &str, took: Duration) {
        self.site_seconds.get_or_create(&[("site", site.into())]).observe(took.as_secs_f64());
        let mut recent = self.recent.lock();
        let times = recent.entry(site.to_owned()).or_default();
        times.truncate(RECENT - 1);
        times.push_front(took);
    }

    pub fn jobs(&self, site: &str, outcome: JobOutcome) -> u64 {
        self.jobs.get(&job_labels(site, outcome)).map_or(0, |count| count.get())
    }

    pub fn median_latency(&self, site: &str) -> Option<Duration> {
        let mut times = Vec::from(self.recent.lock().get(site)?.clone());
        times.sort();
        times.get(times.len() / 2).copied()
    }

    /// `sites` says of each whether it is online.
    pub fn render(&self, sites: impl Iterator<Item = (String, bool)>, admission: &Admission) -> String {
        // Held so that two scrapes do not see each other's half-filled gauges.
        let _scraping = self.recent.lock();
        self.site_online.clear();
        sites.for_each(|(site, online)| _ = self.site_online.get_or_create(&[("site", site)]).set(online.into()));
        self.in_flight.set(admission.in_flight() as i64);
        self.reserved_bytes.set(admission.memory_bytes() as i64);
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("writing to a string cannot fail");
        page
    }
}
