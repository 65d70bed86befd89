//! Running measures of predictions against true values. Rows that lack either are skipped.

#[derive(Debug, Clone, Copy, Default)]
pub struct Errors {
    rows: u64,
    absolute: f64,
    squared: f64,
}

impl Errors {
    pub fn of(predictions: &[f64], truths: &[f64]) -> Self {
        let mut errors = Self::default();
        errors.add(predictions, truths);
        errors
    }

    pub fn add(&mut self, predictions: &[f64], truths: &[f64]) {
        for error in predictions.iter().zip(truths).map(|(a, b)| a - b).filter(|error| !error.is_nan()) {
            self.rows += 1;
            self.absolute += error.abs();
            self.squared += error * error;
        }
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn mae(&self) -> f64 {
        self.absolute / self.rows as f64
    }

    pub fn rmse(&self) -> f64 {
        (self.squared / self.rows as f64).sqrt()
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Coverage {
    rows: u64,
    covered: u64,
    width: f64,
}

impl Coverage {
    pub fn add(&mut self, lower: &[f64], upper: &[f64], truths: &[f64]) {
        for ((lower, upper), truth) in lower.iter().zip(upper).zip(truths) {
            if !(lower.is_nan() || truth.is_nan()) {
                self.rows += 1;
                self.covered += u64::from(lower <= truth && truth <= upper);
                self.width += upper - lower;
            }
        }
    }

    /// The share of true values inside their intervals.
    pub fn share(&self) -> f64 {
        self.covered as f64 / self.rows as f64
    }

    pub fn mean_width(&self) -> f64 {
        self.width / self.rows as f64
    }
}
