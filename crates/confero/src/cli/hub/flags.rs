//! The groups of flags of `confero hub`.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use clap::builder::RangedU64ValueParser;
use confero_hub::{HubError, Limits, SchemaChange, Settings, Supplied, schema_of};
use confero_table::{Feature, Kind};
use confero_task::Task;
use confero_wire::Schema;
use jiff::{Span, SpanRelativeTo};

use crate::cli::{dictionary_flags::dictionary, remote::parse_deadline};

#[derive(clap::Args)]
#[command(next_help_heading = "A certificate from elsewhere, in place of the hub's own")]
pub struct CertificateFlags {
    /// The certificate and its chain, in PEM form
    #[arg(long, value_name = "FILE", requires = "key")]
    certificate: Option<PathBuf>,
    /// Its private key, in PEM form
    #[arg(long, value_name = "FILE", requires = "certificate")]
    key: Option<PathBuf>,
    /// Its authority, for invitations to pin; a public one needs none
    #[arg(long, value_name = "FILE", requires = "certificate")]
    ca: Option<PathBuf>,
}

impl CertificateFlags {
    pub fn read(self) -> Result<Option<Supplied>, HubError> {
        self.certificate.zip(self.key).map(|(chain, key)| Supplied::read(&chain, &key, self.ca.as_deref())).transpose()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "The schema, which is otherwise that of the first model")]
#[command(group = clap::ArgGroup::new("columns").args(["dictionary", "column"]))]
pub struct SchemaFlags {
    /// The consortium's data dictionary, as a Table Schema or from REDCap; it gives the columns
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,
    /// What the sites predict [default: the dictionary's target]
    #[arg(long, value_name = "COL", requires = "columns")]
    target: Option<String>,
    /// A column that models may use, and its kind: number, date, or level, which fits any
    #[arg(long, value_name = "COL:KIND", requires = "target", value_parser = parse_column)]
    column: Vec<Feature>,
    /// regression, classification or survival [default: as before for the same target, else that of the next model]
    #[arg(long)]
    task: Option<Task>,
}

impl SchemaFlags {
    pub fn change(self) -> Result<SchemaChange, HubError> {
        let schema = match self.dictionary {
            Some(path) => {
                let dictionary = dictionary(&path).map_err(|fault| HubError::Input(fault.cause))?;
                Some(schema_of(&dictionary, self.target.as_deref())?)
            }
            None => self.target.map(|target| Schema { target, task: None, columns: self.column, dictionary: None }),
        };
        schema.iter().try_for_each(Schema::check)?;
        Ok(SchemaChange { replace: schema, task: self.task, ..SchemaChange::default() })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Changes to the schema")]
pub struct SchemaChangeFlags {
    /// Add a column, and keep the others (repeatable)
    #[arg(long, value_name = "COL:KIND", value_parser = parse_column)]
    add: Vec<Feature>,
    /// Let queries lack this column: sites then get it with empty cells (repeatable)
    #[arg(long, value_name = "COL")]
    optional: Vec<String>,
    /// Undo --optional: a site that needs this column sits out queries that lack it (repeatable)
    #[arg(long, value_name = "COL")]
    required: Vec<String>,
    /// Let clients send this column, although only one site has it (repeatable)
    #[arg(long, value_name = "COL")]
    confirm: Vec<String>,
}

impl SchemaChangeFlags {
    pub fn after(self, first: SchemaChange) -> SchemaChange {
        let Self { add, optional, required, confirm } = self;
        SchemaChange { add, optional, required, confirm, ..first }
    }
}

fn parse_column(text: &str) -> Result<Feature, &'static str> {
    let parse = |(name, kind): (&str, &str)| {
        let kind = [Kind::Number, Kind::Level, Kind::Date].into_iter().find(|known| known.to_string() == kind)?;
        Some(Feature { name: name.to_owned(), kind })
    };
    text.rsplit_once(':').and_then(parse).ok_or("must be a name followed by :number, :level or :date")
}

#[derive(clap::Args)]
pub struct ServeFlags {
    /// Such as 0.0.0.0:8443 [default: the URL's port, on all IPv4 addresses unless the URL is on loopback]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// Leave TLS to a reverse proxy on this machine; only on loopback
    #[arg(long)]
    plain_http: bool,
    /// How long to wait for sites, unless a query says
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::DEFAULT.deadline.as_secs_f64(), value_parser = parse_deadline)]
    deadline: f64,

    /// Of a client's request
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.body_bytes, help_heading = "Limits")]
    #[arg(value_parser = up_to(Limits::MOST_BODY_BYTES))]
    max_body_bytes: usize,
    /// Of one query
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.rows, help_heading = "Limits")]
    #[arg(value_parser = up_to(Limits::MOST_ROWS))]
    max_rows: usize,
    /// Queries in flight
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.requests, help_heading = "Limits")]
    #[arg(value_parser = up_to(1 << 20))]
    max_requests: usize,
    /// What queries and their unsent responses may hold together
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.memory_bytes, help_heading = "Limits")]
    #[arg(value_parser = up_to(usize::MAX))]
    max_memory_bytes: usize,
    /// Of sites and clients together; keep it below the limit on open files
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.connections, help_heading = "Limits")]
    #[arg(value_parser = up_to(1 << 20))]
    max_connections: usize,
    /// For a request's head to arrive, and again for its body
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::DEFAULT.read_timeout.as_secs(), help_heading = "Limits")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    read_timeout: u64,
    /// For a caller to take more of a response
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::DEFAULT.write_timeout.as_secs(), help_heading = "Limits")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    write_timeout: u64,
}

impl ServeFlags {
    pub fn settings(&self) -> Settings {
        let limits = Limits {
            body_bytes: self.max_body_bytes,
            rows: self.max_rows,
            requests: self.max_requests,
            memory_bytes: self.max_memory_bytes,
            connections: self.max_connections,
            read_timeout: Duration::from_secs(self.read_timeout),
            write_timeout: Duration::from_secs(self.write_timeout),
        };
        let deadline = Duration::from_secs_f64(self.deadline);
        Settings { listen: self.listen, plain_http: self.plain_http, deadline, limits }
    }
}

fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    (1..=most as u64).into()
}

pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let duration = text.parse().and_then(|span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let duration = duration.and_then(Duration::try_from).ok();
    duration.filter(|duration| (Duration::from_secs(1)..=YEAR).contains(duration)).ok_or("must be from 1s to 365d")
}
