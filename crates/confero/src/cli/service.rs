//! What `hub` and `site` have in common: a state folder, a log, signals and plain tables.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use comfy_table::{Table, presets::NOTHING};

#[derive(clap::Args)]
pub struct StateFlag {
    /// The folder that holds the state
    #[arg(long, value_name = "DIR")]
    pub state: PathBuf,
}

/// One JSON object a line, on standard error.
pub fn start_log() {
    let log = tracing_subscriber::fmt().json().flatten_event(true).with_target(false).with_writer(io::stderr);
    // A closed standard error must not end the service, and a program that embeds us may have a log already.
    let _ = log.log_internal_errors(false).try_init();
}

/// Starts to listen for SIGTERM and Ctrl-C. Must be called within a tokio runtime.
#[cfg(unix)]
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// Cells may come from other organisations, so control characters are shown and not obeyed.
pub fn print_table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(header).add_rows(rows.into_iter().map(|row| row.map(|cell| printable(&cell))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    writeln!(io::stdout(), "{}", table.trim_fmt())
}

pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}
