//! What a site knows of one column of numbers.

use confero_statistics::{
    evenly, mean_and_sd,
    vectors::{count, vectorised},
};
use serde::{Deserialize, Serialize};

/// How many rows settle a column's resolution and its fences.
const SAMPLE_ROWS: usize = 20_000;
/// A cell is an outlier if it lies this many times the range of the middle 98% outside that range, as a code such as
/// 99999 does. One such cell would otherwise set the column's scale.
const OUTLIER: f64 = 20.0;
/// Values that differ by less than this share of their size differ by rounding alone.
const ROUNDING: f64 = 1e-13;
/// In deviations from the centre.
pub const CLIP_LIMIT: f64 = 3.0;
/// Its square is finite.
pub(crate) const LARGEST_CELL: f64 = 1e100;

/// Roughly where a column of numbers lies at a site, by which another unit shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ColumnScale {
    pub column: String,
    /// The mean, rounded to the place of the standard deviation's second digit.
    pub centre: f64,
    /// The standard deviation, to two digits.
    #[serde(rename = "spread")]
    pub sd: f64,
}

/// A column of numbers, or of dates in seconds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NumberColumn {
    pub name: String,
    pub is_date: bool,
    pub has_gaps: bool,
    /// The mean and the standard deviation of all cells, by which the thesis standardises.
    pub(crate) moments: (f64, f64),
    /// Cells beyond these are outliers, and count for none of the fields below.
    pub(crate) fences: [f64; 2],
    pub centre: f64,
    /// The standard deviation, which is 0 for a constant column.
    #[serde(rename = "spread")]
    pub sd: f64,
    /// The usual gap between distinct values; for a constant, the place of its last decimal digit.
    pub resolution: f64,
    /// Cells beyond these are far out.
    pub(crate) bounds: [f64; 2],
}

/// Bounds a number so that its square is finite.
#[inline]
pub(crate) fn moderate(value: f64) -> f64 {
    value.clamp(-LARGEST_CELL, LARGEST_CELL)
}

/// Bounded, so that no activation overflows.
#[inline(always)]
fn deviation(value: f64, (centre, sd): (f64, f64), is_constant: bool) -> f64 {
    let deviation = ((value - centre) / sd).clamp(-1e9, 1e9);
    if value.is_nan() | is_constant { 0.0 } else { deviation }
}

#[inline(always)]
fn soft_clip(value: f64, (centre, sd): (f64, f64), limit: f64) -> f64 {
    let z = deviation(value, (centre, sd), sd == 0.0);
    z / (1.0 + z * z / (limit * limit)).sqrt()
}

impl NumberColumn {
    /// `None` if no cell is filled.
    pub(crate) fn new(name: &str, is_date: bool, values: &[f64], rows: &[usize]) -> Option<Self> {
        let mut cells: Vec<f64> =
            rows.iter().map(|&row| moderate(values[row])).filter(|value| !value.is_nan()).collect();
        let (has_gaps, moments) = (cells.len() < rows.len(), mean_and_sd(cells.iter().copied()));
        let mut sample = evenly(&cells, SAMPLE_ROWS);
        sample.sort_unstable_by(f64::total_cmp);
        let fences = fences(&sample);
        cells.retain(|value| (fences[0]..=fences[1]).contains(value));
        let (lowest, highest) = (cells.iter().copied().reduce(f64::min)?, cells.iter().copied().reduce(f64::max)?);
        let (centre, sd) = mean_and_sd(cells.iter().copied());
        let is_constant = highest - lowest <= ROUNDING * centre.abs();
        let (sd, gap) = if is_constant { (0.0, None) } else { (sd, usual_gap(&sample)) };
        let resolution = gap.unwrap_or_else(|| last_place(centre)).max(1e-100);
        // Whole deviations from the centre, so that a bound does not give away the most extreme row.
        let unit = sd.max(resolution);
        let reach = |extreme: f64| unit * (((extreme - centre).abs() / unit).ceil() + 2.0);
        let bounds = [centre - reach(lowest), centre + reach(highest)];
        Some(Self { name: name.to_owned(), is_date, has_gaps, moments, fences, centre, sd, resolution, bounds })
    }

    /// To two digits of the standard deviation, or of a constant.
    pub(crate) fn scale(&self) -> ColumnScale {
        let size = if self.sd > 0.0 { self.sd } else { self.centre.abs() };
        let place = 10f64.powf(size.max(1e-100).log10().floor() - 1.0);
        let round = |value: f64| (value / place).round() * place;
        ColumnScale { column: self.name.clone(), centre: round(self.centre), sd: round(self.sd) }
    }

    /// In deviations from the mean of all cells; 0 for an empty cell or a constant column.
    #[inline]
    pub fn standardise(&self, value: f64) -> f64 {
        deviation(value, self.moments, self.sd == 0.0)
    }

    /// In deviations from the centre, softly clipped to ±[`CLIP_LIMIT`].
    #[inline]
    pub fn clip(&self, value: f64) -> f64 {
        self.clip_to(value, CLIP_LIMIT)
    }

    /// In deviations from the centre, softly clipped to ±`limit`.
    #[inline(always)]
    pub fn clip_to(&self, value: f64, limit: f64) -> f64 {
        soft_clip(value, (self.centre, self.sd), limit)
    }

    /// [`Self::clip_to`] of each of `values`, less `origin`.
    pub fn clip_all(&self, values: &[f64], limit: f64, origin: f64, clipped: &mut [f32]) {
        // The loop stays scalar unless it owns its constants.
        let scale = (self.centre, self.sd);
        vectorised(
            #[inline(always)]
            move || {
                for (clipped, &value) in clipped.iter_mut().zip(values) {
                    *clipped = (soft_clip(value, scale, limit) - origin) as f32;
                }
            },
        );
    }

    /// The value, or NaN if it is an outlier.
    #[inline]
    pub fn unless_outlier(&self, value: f64) -> f64 {
        if (self.fences[0]..=self.fences[1]).contains(&value) { value } else { f64::NAN }
    }

    /// The places of those of `values` that are far out.
    pub fn far_out(&self, values: &[f64]) -> Vec<u32> {
        // Few are, so most runs are passed over by a count in vectors.
        const RUN: usize = 128;
        let [low, high] = self.bounds;
        let is_far = move |value: f64| (value < low) | (value > high);
        let runs = (0..).step_by(RUN).zip(values.chunks(RUN)).filter(|(_, run)| count(run, is_far) > 0);
        let cells = runs.flat_map(|(start, run)| (start..).zip(run));
        cells.filter(|&(_, &value)| is_far(value)).map(|(place, _)| place).collect()
    }
}

/// A column that is mostly one value has no range to judge by, and so no outlying cells.
fn fences(sorted: &[f64]) -> [f64; 2] {
    let (outer, count) = ((sorted.len() / 100).max(1), sorted.len());
    if count < 20 || sorted[count / 4] == sorted[count - 1 - count / 4] {
        return [f64::MIN, f64::MAX];
    }
    let (low, high) = (sorted[outer], sorted[count - 1 - outer]);
    [low - OUTLIER * (high - low), high + OUTLIER * (high - low)]
}

fn usual_gap(sorted: &[f64]) -> Option<f64> {
    let mut gaps: Vec<f64> = sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).collect();
    let middle = gaps.len() / 2;
    (!gaps.is_empty()).then(|| *gaps.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Digits past the seventh are ignored, since a value that was once an f32 has noise there.
fn last_place(value: f64) -> f64 {
    let is_last = |place: &f64| ((value / place).round() * place - value).abs() <= 1e-7 * value.abs();
    (0..100).map(|digits| 10f64.powi(-digits)).find(is_last).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn far_cells_are_found_in_every_run_and_gaps_are_not() {
        let column = NumberColumn::new("x", false, &[-1.0, 0.0, 1.0], &[0, 1, 2]).unwrap();
        let mut values = vec![0.5; 400];
        for (place, value) in [(0, -9.0), (127, 9.0), (128, 1e100), (300, f64::NAN), (399, 9.0)] {
            values[place] = value;
        }
        assert_eq!(column.far_out(&values), [0, 127, 128, 399]);
    }
}
