//! Where one quantity lies at one site, and whether two such scales can be in one unit.
//!
//! docs/method.md gives the reasons for the constants.

use serde::{Deserialize, Serialize};

/// Two targets are in different units if their sizes differ by this factor, and their standard deviations follow.
const TARGET_FACTOR: f64 = 2.0;
const SD_FOLLOWS: f64 = 1.25;
/// Hazards and follow-up differ much between sites, and the nearest units of time differ by 4 and 7.
const DURATION_FACTOR: f64 = 4.0;
/// Or if their centres lie this many standard deviations apart, as Celsius and Kelvin do, and their sizes differ by
/// `LEAST_FACTOR`.
const TARGET_GAP: f64 = 5.0;
/// Sizes that differ by less are never doubted. Celsius and Fahrenheit differ by 1.8 or more.
pub const LEAST_FACTOR: f64 = 1.5;
/// Two columns differ if their sizes do by `LEAST_FACTOR`, and their centres lie this many standard deviations apart.
const COLUMN_GAP: f64 = 1.5;
/// A column with a long tail overlaps itself in any unit. Then size and standard deviation must both differ by this
/// factor.
const LARGE_FACTOR: f64 = 8.0;
/// A column sets two sites apart if their centres lie this many standard deviations apart.
const APART_GAP: f64 = 2.0;
/// The factor and the offset from Celsius to Fahrenheit and to Kelvin, the common units that differ by an offset.
const FROM_CELSIUS: [(f64, f64); 2] = [(1.8, 32.0), (1.0, 273.15)];

/// A mean and a standard deviation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub centre: f64,
    #[serde(rename = "spread")]
    pub sd: f64,
}

impl Scale {
    /// The middle centre and the middle standard deviation of one scale or more. Of two middles, the larger.
    pub fn typical(scales: impl Iterator<Item = Self>) -> Self {
        let (mut centres, mut sds): (Vec<f64>, Vec<f64>) = scales.map(|scale| (scale.centre, scale.sd)).unzip();
        centres.sort_by(|a, b| a.abs().total_cmp(&b.abs()).then(a.total_cmp(b)));
        sds.sort_by(f64::total_cmp);
        Self { centre: centres[centres.len() / 2], sd: sds[sds.len() / 2] }
    }

    /// The root mean square, which a change of unit multiplies even where the centre is 0.
    pub fn size(self) -> f64 {
        self.centre.hypot(self.sd)
    }

    pub fn is_constant(self) -> bool {
        self.sd == 0.0
    }

    /// Whether a column of 0 and 1 would have this scale, to the digits that a profile tells.
    pub fn is_yes_or_no(self) -> bool {
        let variance = self.sd.powi(2);
        (0.0..=1.0).contains(&self.centre) && (variance - self.centre * (1.0 - self.centre)).abs() <= 0.25 * variance
    }

    /// The log-density of a normal distribution, up to a constant.
    pub fn log_density(self, value: f64) -> f64 {
        -self.sd.ln() - ((value - self.centre) / self.sd).powi(2) / 2.0
    }

    /// The centre in standard deviations, which no factor changes.
    fn shape(self) -> f64 {
        self.centre / self.sd
    }
}

/// Two scales of one quantity, in the order of their sizes.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    small: Scale,
    large: Scale,
}

impl Pair {
    pub fn new(a: Scale, b: Scale) -> Self {
        if a.size() <= b.size() { Self { small: a, large: b } } else { Self { small: b, large: a } }
    }

    pub fn differs_as_targets(self) -> bool {
        self.is_scaled_by(TARGET_FACTOR) && !self.is_piled_at_zero() || self.is_shifted()
    }

    pub fn differs_as_durations(self) -> bool {
        self.factor() >= DURATION_FACTOR
    }

    /// Sites differ in their columns more than in anything else, so [`Self::is_conversion`] must confirm this.
    pub fn differs_as_columns(self) -> bool {
        let is_clear_of_other = self.factor() >= LEAST_FACTOR && self.gap() >= COLUMN_GAP;
        is_clear_of_other || self.factor().min(self.sd_factor()) >= LARGE_FACTOR
    }

    /// For two models of one site, whose rows should be much alike.
    pub fn is_jump(self) -> bool {
        self.is_scaled_by(LEAST_FACTOR) || self.is_shifted()
    }

    /// Whether a factor, or a change between units of temperature, turns one scale into about the other.
    pub fn is_conversion(self) -> bool {
        let shapes = self.small.shape() / self.large.shape();
        let keeps_shape = (0.5..=2.0).contains(&shapes) || (self.small.shape() - self.large.shape()).abs() <= 0.2;
        keeps_shape && self.sd_factor() >= SD_FOLLOWS || FROM_CELSIUS.into_iter().any(|to| self.fits(to))
    }

    /// Whether a row's cell tells at which of the two sites the row belongs.
    pub fn sets_apart(self) -> bool {
        self.gap() >= APART_GAP && !(self.small.is_yes_or_no() && self.large.is_yes_or_no())
    }

    /// Whether the two sites mostly hold different values.
    pub fn is_apart(self) -> bool {
        self.gap() >= COLUMN_GAP
    }

    fn is_scaled_by(self, factor: f64) -> bool {
        self.factor() >= factor && self.sd_factor() >= SD_FOLLOWS
    }

    fn is_shifted(self) -> bool {
        self.factor() >= LEAST_FACTOR && self.gap() >= TARGET_GAP
    }

    /// Whether the small one is the low end of the large one's range, as at a site where the target is mostly 0. A
    /// shrunken copy would have kept the large one's shape.
    fn is_piled_at_zero(self) -> bool {
        let large_shape = self.large.shape().abs();
        let small_shape = self.small.shape() * self.large.centre.signum();
        self.gap() < 1.0 && self.factor() < LARGE_FACTOR && large_shape >= 0.8 && small_shape < large_shape / 2.0
    }

    fn fits(self, (factor, offset): (f64, f64)) -> bool {
        let centre = factor * self.small.centre + offset;
        (centre - self.large.centre).abs() <= self.large.sd && (0.8..=1.5).contains(&(self.sd_factor() / factor))
    }

    fn factor(self) -> f64 {
        self.large.size() / self.small.size()
    }

    fn sd_factor(self) -> f64 {
        self.large.sd / self.small.sd
    }

    /// The distance between the centres, in the wider standard deviation. NaN for two equal constants.
    fn gap(self) -> f64 {
        (self.large.centre - self.small.centre).abs() / self.large.sd.max(self.small.sd)
    }
}
