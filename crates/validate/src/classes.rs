//! Which class is the event, and which classes may be named.

use confero_sites::rarer_of_two;
use confero_task::{TargetKind, label_positions, with_labels};

use crate::{ValidateError, cases::Cases, panel::Panel};

/// The class whose probability calibration judges: the one that is `given` or that a dictionary names, or else the
/// rarer of two in training.
pub(crate) fn positive(panel: &Panel<'_>, given: Option<&String>) -> Result<Option<usize>, ValidateError> {
    let labels = &panel.outcome.labels;
    if panel.outcome.task.kind() == TargetKind::Duration {
        return Ok(None);
    }
    let position = |class: &String| label_positions(std::slice::from_ref(class), labels)[0];
    if let Some(class) = given {
        let unknown = || ValidateError::NoSuchClass { class: class.clone(), classes: labels.clone() };
        return position(class).map(Some).ok_or_else(unknown);
    }
    let count = |class: usize| -> u64 {
        let summaries = panel.sites.iter().map(|site| &site.summary);
        summaries.map(|it| with_labels(it.counts(), it.labels(), labels, 0)[class]).sum()
    };
    let counts: Vec<u64> = (0..labels.len()).map(count).collect();
    Ok(panel.positive_class().and_then(position).or(rarer_of_two(labels, &counts)))
}

/// `[classes]`: each one's name, or a placeholder unless enough persons are known to have it, here or at a site.
pub(crate) fn shown_names(panel: &Panel<'_>, cases: &Cases) -> Vec<String> {
    let labels = &panel.outcome.labels;
    let at_sites = panel.sites.iter().flat_map(|site| label_positions(&site.common_classes, labels));
    let at_sites: Vec<usize> = at_sites.flatten().collect();
    let is_common_here = |class: usize| {
        let rows =
            cases.truths.iter().flat_map(|it| it.rows.iter().filter(move |&&row| it.values[row] as usize == class));
        cases.persons.are_enough(rows.copied())
    };
    let mut hidden = 0;
    let name = |(class, label): (usize, &String)| {
        if cases.horizons.is_some() || at_sites.contains(&class) || is_common_here(class) {
            return label.clone();
        }
        hidden += 1;
        format!("(rare class {hidden})")
    };
    labels.iter().enumerate().map(name).collect()
}
