use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use tempfile::TempDir;

/// A file that records what a release offered or stored.
pub fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

/// A fresh folder in which the program runs.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `line` is split at spaces; add an argument that holds one with `.arg`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_confero"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    /// Expects exit status 0.
    pub fn run(&self, line: &str) -> Printed {
        Printed::expecting(0, self.command(line).output().unwrap())
    }

    /// Expects exit status 2, and returns standard error.
    pub fn refused(&self, line: &str) -> String {
        Printed::expecting(2, self.command(line).output().unwrap()).stderr
    }
}

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    pub fn expecting(status: i32, output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{stderr}");
        Self { stdout, stderr }
    }
}

/// A CSV table `a,b,colour,y` in which `a` lies within 1 of `centre`, and y is a smooth function of the rest.
pub fn site_csv(rows: usize, centre: f64) -> String {
    let mut csv = String::from("a,b,colour,y\n");
    for row in 0..rows {
        let uniform = |step: f64| 2.0 * ((row as f64 + centre.abs()) * step).fract() - 1.0;
        let (a, b, noise) = (centre + uniform(0.754_877), uniform(0.569_840), 0.1 * uniform(0.414_213));
        let (colour, bonus) = [("red", 0.0), ("green", 1.0), ("blue", -1.0)][row % 3];
        writeln!(csv, "{a:.4},{b:.4},{colour},{:.4}", 2.0 * a + b * b + bonus + noise).unwrap();
    }
    csv
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// The numbers of one column of a CSV table without quotes. An empty cell is NaN.
pub fn column(csv: &str, name: &str) -> Vec<f64> {
    let mut lines = csv.lines().map(|line| line.split(','));
    let position = lines.next().unwrap().position(|own| own == name).unwrap_or_else(|| panic!("no {name} in:\n{csv}"));
    lines.map(|mut cells| cells.nth(position).unwrap().parse().unwrap_or(f64::NAN)).collect()
}
