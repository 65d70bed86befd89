//! Keeps one extreme figure from flattening a plot.

use confero_report::{Dot, DotRow};

/// A plot reaches at most so many times as far as its usual figure.
pub(super) const FAR_FACTOR: f64 = 4.0;

/// The dot and its line end at the `limits`. If the dot lay past them, the label gives its `figure`.
pub(super) fn cut_row(label: &str, dot: Dot, [least, most]: [f64; 2], figure: &str) -> DotRow {
    let within = |value: f64| if value.is_nan() { value } else { value.max(least).min(most) };
    let is_past = dot.value < least || dot.value > most;
    DotRow {
        label: if is_past { format!("{label} (off the scale: {figure})") } else { label.to_owned() },
        dots: vec![Dot { value: within(dot.value), range: dot.range.map(within), ..dot }],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_past_the_limits_stands_at_the_edge_and_says_so() {
        let row = |value: f64| {
            let dot = Dot { series: 0, value, range: [value - 5.0, value + 5.0], tip: String::new() };
            let DotRow { label, dots } = cut_row("north", dot, [-100.0, 100.0], "-900%");
            (label, dots[0].value, dots[0].range)
        };
        assert_eq!(row(-98.0), ("north".into(), -98.0, [-100.0, -93.0]));
        assert_eq!(row(-900.0), ("north (off the scale: -900%)".into(), -100.0, [-100.0; 2]));
    }
}
