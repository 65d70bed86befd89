use std::process::ExitCode;

fn main() -> ExitCode {
    confero::cli::run(std::env::args_os()).into()
}
