//! Inputs as small whole numbers, among which trees look for their questions.

use confero_net::Inputs;

/// So that a bin's number fits a byte.
const MOST_BINS: usize = 256;
/// So that no edge sets one or two rows apart.
const FEWEST_ROWS_PER_BIN: usize = 3;

/// `[inputs][edges]`, ascending. Each edge lies between two values that an input takes.
pub struct Edges(Vec<Vec<f32>>);

impl Edges {
    /// Bins that hold about equal shares of `rows`.
    pub fn new(inputs: &dyn Inputs, rows: &[usize]) -> Self {
        Self(by_input(inputs, rows, |_, value| value).into_iter().map(edges_of).collect())
    }

    pub(crate) fn of_input(&self, input: usize) -> &[f32] {
        &self.0[input]
    }

    /// The inputs that a question can be about.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&input| !self.0[input].is_empty()).collect()
    }

    /// How many of an input's edges lie below `value`.
    pub(crate) fn bin(&self, input: usize, value: f32) -> u8 {
        self.0[input].partition_point(|&edge| edge < value) as u8
    }

    /// `[inputs][rows]`.
    pub(crate) fn bins(&self, inputs: &dyn Inputs, rows: &[usize]) -> Vec<Vec<u8>> {
        by_input(inputs, rows, |input, value| self.bin(input, value))
    }
}

/// `[inputs][rows]`.
fn by_input<T>(inputs: &dyn Inputs, rows: &[usize], convert: impl Fn(usize, f32) -> T) -> Vec<Vec<T>> {
    let mut columns: Vec<Vec<T>> = (0..inputs.width()).map(|_| Vec::with_capacity(rows.len())).collect();
    let mut values = vec![0.0; inputs.width()];
    for &row in rows {
        inputs.write_row(row, &mut values);
        for (input, (column, &value)) in columns.iter_mut().zip(&values).enumerate() {
            column.push(convert(input, value));
        }
    }
    columns
}

fn edges_of(mut values: Vec<f32>) -> Vec<f32> {
    values.sort_unstable_by(f32::total_cmp);
    let mut edges = Vec::new();
    let mut start = 0;
    for end in 1..=values.len().saturating_sub(FEWEST_ROWS_PER_BIN) {
        // The rows that are left share the bins that are left, so a value that most rows have uses up only one.
        let due = (values.len() - start).div_ceil(MOST_BINS - edges.len()).max(FEWEST_ROWS_PER_BIN);
        let (below, above) = (values[end - 1], values[end]);
        let starts_long_run = values.get(end + due - 1) == Some(&above) && end - start >= FEWEST_ROWS_PER_BIN;
        if below < above && (end - start >= due || starts_long_run) && edges.len() + 1 < MOST_BINS {
            edges.push(below.midpoint(above).min(above.next_down()));
            start = end;
        }
    }
    edges
}
