//! Reads the table at the given path, and prints its rows and the seconds that took. For benchmarks/tables.py.

use std::{env, error::Error, time::Instant};

use confero_formats::{ReadOptions, read_table};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("give the path of a table")?;
    let start = Instant::now();
    let reading = read_table(path.as_ref(), &ReadOptions::default())?;
    println!("{} {}", reading.table.rows(), start.elapsed().as_secs_f64());
    Ok(())
}
