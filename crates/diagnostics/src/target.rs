//! What the values of a target give reason to warn of.

use confero_notice::{Notice, Remedy};
use confero_table::Structure;
use confero_task::{Framing, TargetKind, Truths};

/// Zero matters as a bound if this share of the targets lies within half a typical error of it.
const SHARE_NEAR_ZERO: f64 = 0.1;
/// With fewer rows, or groups of them, little more than a class's share can be learned.
const FEW_ROWS: usize = 5;
/// A warning names no more classes than this.
const MOST_NAMED: usize = 5;

/// `framing` is as it was given. `errors` are those of a quantity on held-out rows.
pub fn notice_target(truths: &Truths<'_>, structure: &Structure, framing: &Framing, errors: &[f64]) -> Option<Notice> {
    match truths.outcome.task.kind() {
        TargetKind::Quantity => two_values_or_zero(&truths.filled().collect::<Vec<_>>(), errors, framing),
        TargetKind::Category => rare_classes(truths, structure),
    }
}

/// Of a quantity that has only two values, or that seems to end at zero.
fn two_values_or_zero(targets: &[f64], errors: &[f64], framing: &Framing) -> Option<Notice> {
    let first = *targets.first()?;
    let second = *targets.iter().find(|&&target| target != first)?;
    if targets.iter().all(|&target| target == first || target == second) {
        let cause = format!("the target has only two values, {} and {}", first.min(second), first.max(second));
        return framing.task().is_none().then(|| Notice::new(cause, Remedy::DeclareClasses));
    }
    if framing.bounds().min.is_some() || targets.iter().any(|&target| target < 0.0) {
        return None;
    }
    let typical_error = errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64;
    let near_zero = targets.iter().filter(|&&target| target < typical_error / 2.0).count();
    let cause = "the target is never negative and often near 0, so intervals may reach below 0";
    (near_zero as f64 >= SHARE_NEAR_ZERO * targets.len() as f64).then(|| Notice::new(cause, Remedy::DeclareZeroMinimum))
}

/// Of classes that the site has too few rows or groups of.
fn rare_classes(truths: &Truths<'_>, structure: &Structure) -> Option<Notice> {
    let classes = &truths.outcome.labels;
    if let [only] = &classes[..] {
        return Some(format!("every row has the class {only:?}, so the model alone can only repeat it").into());
    }
    let mut rows = vec![Vec::new(); classes.len()];
    truths.rows.iter().for_each(|&row| rows[truths.values[row] as usize].push(row));
    let counts = rows.iter().map(|rows| structure.count_groups(rows));
    let unit = if structure.groups.is_some() { "groups" } else { "rows" };
    let rare = classes.iter().zip(counts).filter(|(_, count)| (1..FEW_ROWS).contains(count));
    let mut named: Vec<String> =
        rare.clone().take(MOST_NAMED).map(|(name, count)| format!("{name:?} ({count})")).collect();
    named.extend(rare.count().checked_sub(MOST_NAMED + 1).map(|beyond| format!("and {} more", beyond + 1)));
    let cause = format!(
        "a class with fewer than {FEW_ROWS} {unit} is hardly learned, and the profile tells its name and count: {}. If \
         that is another spelling of a class, correct it",
        named.join(", ")
    );
    (!named.is_empty()).then(|| cause.into())
}

#[cfg(test)]
mod tests {
    use confero_task::FramingOptions;

    use super::*;

    #[test]
    fn a_target_is_noticed_for_two_values_or_for_ending_at_zero() {
        let remedy = |targets: &[f64], framing: &Framing| two_values_or_zero(targets, &[1.0, -1.0], framing)?.remedy;
        let bounded = FramingOptions { target_min: Some(0.0), ..Default::default() }.check().unwrap();
        assert_eq!(remedy(&[1.0, 0.0, 1.0], &Framing::NONE), Some(Remedy::DeclareClasses));
        assert_eq!(remedy(&[1.0, 0.0, 1.0], &Framing::REGRESSION), None);
        assert_eq!(remedy(&[0.1, 2.0, 9.0], &Framing::NONE), Some(Remedy::DeclareZeroMinimum));
        assert_eq!(remedy(&[0.1, 2.0, 9.0], &bounded), None);
        assert_eq!(remedy(&[-0.1, 2.0, 9.0], &Framing::NONE), None);
        assert_eq!(remedy(&[5.0, 7.0, 9.0], &Framing::NONE), None);
    }
}
