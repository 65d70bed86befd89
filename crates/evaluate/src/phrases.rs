//! Gains in words.

use confero_learn::{DecidingRow, Draw, Finding, Gain};
use confero_report::four_digits;

use crate::{approach::Approach, measurements::Measurements};

/// A sentence names no further site once its list has this many characters.
const LONGEST_LIST: usize = 160;

impl Measurements {
    /// By the measure that gains go by.
    pub(crate) fn error(&self, approach: Approach) -> String {
        four_digits(self.of(approach).overall[self.scope.measure().key].mean)
    }

    /// As in "the RMSE".
    pub(crate) fn measure(&self) -> &'static str {
        self.scope.measure().name
    }

    /// As in "31% lower than {base_words} (95% interval: 25% to 37% lower).", and whatever weakens that.
    pub(crate) fn against(&self, approach: Approach, base: Approach, base_words: &str) -> String {
        let comparison = self.comparisons.of(approach, base);
        let gain = comparison.overall;
        let caveat = match gain.deciding_row {
            Some(DecidingRow { row, estimate_without }) => {
                let draw = self.scope.draw();
                let (draw, left_out) = match comparison.deciding_site {
                    Some(site) => (
                        if draw == Draw::Group { draw } else { Draw::Row },
                        format!("site \"{}\", most of whose variance it holds", self.scope.sites[site].name),
                    ),
                    None => (draw, "it".to_owned()),
                };
                format!(
                    " Whether that is clear turns on one {}, {} {} of the table: without {left_out}, the {} is {}.",
                    draw.name(),
                    if draw == Draw::Row { "number" } else { "that of row" },
                    row + 1,
                    self.measure(),
                    lower_or_higher(estimate_without)
                )
            }
            None if gain.finding != Finding::NoClearGain => String::new(),
            None if (gain.lower..=gain.upper).contains(&0.0) => " That may be chance.".to_owned(),
            None => " That is too small to matter.".to_owned(),
        };
        let change = lower_or_higher(gain.estimate);
        format!("{change} than {base_words} ({}: {}).{caveat}", interval_name(), interval_words(&gain))
    }

    /// The sites, from the greatest loss up, at which `approach` does as `is_named` asks against the site alone.
    pub(crate) fn name_sites(&self, approach: Approach, is_named: impl Fn(&Gain) -> bool) -> Option<String> {
        let mut sites = self.comparisons.of(approach, Approach::OWN_SITE).sorted_sites();
        sites.retain(|(_, gain)| is_named(gain));
        let mut names: Vec<String> = Vec::new();
        for (site, gain) in sites.iter().rev() {
            if names.concat().chars().count() >= LONGEST_LIST {
                names.push(format!("and {} more", sites.len() - names.len()));
                break;
            }
            names.push(format!("\"{}\" ({})", self.scope.sites[*site].name, lower_or_higher(gain.estimate)));
        }
        // Names may hold commas.
        (!names.is_empty()).then(|| names.join("; "))
    }
}

pub(crate) fn interval_name() -> String {
    format!("{}% interval", 100.0 * Gain::CONFIDENCE)
}

/// As in `+31%`, `-0.4%` and `0%`.
pub(crate) fn signed_percent(share: f64) -> String {
    match size(share) {
        None => "below -999%".to_owned(),
        Some(size) if size == "0%" => size,
        Some(size) => format!("{}{size}", if share > 0.0 { '+' } else { '-' }),
    }
}

fn lower_or_higher(share: f64) -> String {
    let size = size(share).unwrap_or_else(|| "over 999%".to_owned());
    format!("{size} {}", if share >= 0.0 { "lower" } else { "higher" })
}

fn interval_words(gain: &Gain) -> String {
    match (size(gain.lower), size(gain.upper)) {
        (Some(least), _) if gain.lower >= 0.0 => format!("{least} to {}", lower_or_higher(gain.upper)),
        (_, Some(least)) if gain.upper < 0.0 => format!("{least} to {}", lower_or_higher(gain.lower)),
        _ => format!("{} to {}", lower_or_higher(gain.lower), lower_or_higher(gain.upper)),
    }
}

/// In percent, with a decimal where whole numbers would hide too much. `None` if it would take four digits.
fn size(share: f64) -> Option<String> {
    match 100.0 * share.abs() {
        ..0.05 => Some("0%".to_owned()),
        percent @ ..9.95 => Some(format!("{percent:.1}%")),
        percent @ ..999.5 => Some(format!("{percent:.0}%")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_read_as_words() {
        let shares = [0.2, -0.5, 0.0004, -0.012, -3.23, -1e9];
        assert_eq!(shares.map(signed_percent), ["+20%", "-50%", "0%", "-1.2%", "-323%", "below -999%"]);
        let words = |lower, upper| {
            interval_words(&Gain { estimate: 0.0, lower, upper, finding: Finding::NoClearGain, deciding_row: None })
        };
        assert_eq!(words(0.25, 0.37), "25% to 37% lower");
        assert_eq!(words(-0.37, -0.25), "25% to 37% higher");
        assert_eq!(words(-20.0, 0.031), "over 999% higher to 3.1% lower");
    }
}
